import { register } from '../scenarios/scenario';
import { THEMES } from '../scenarios/themes';
import { type Argocd, startArgocd } from '../support/real/argocd';
import { isBefore } from '../support/real/version';
import { createArgocdWorld } from '../support/real/world';

let argocd: Argocd;
beforeAll(async () => {
  argocd = await startArgocd();
});
afterAll(() => argocd?.stop());

const themes = Object.entries(THEMES).map(([theme, scenarios]) => [
  theme,
  scenarios.map((each) => ({ ...each, isSkipped: each.since && isBefore(each.since) })),
]);
register(Object.fromEntries(themes), () => createArgocdWorld(argocd));
