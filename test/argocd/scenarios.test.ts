import { register } from '../scenarios/scenario';
import { THEMES } from '../scenarios/themes';
import { type Argocd, startArgocd } from '../support/real/argocd';
import { createArgocdWorld } from '../support/real/world';

let argocd: Argocd;
beforeAll(async () => {
  argocd = await startArgocd();
});
afterAll(() => argocd?.stop());

register(THEMES, () => createArgocdWorld(argocd));
