import { register } from '../scenarios/scenario';
import { upgrades } from '../scenarios/upgrade';
import { type Argocd, startArgocd } from '../support/real/argocd';
import { createArgocdWorld } from '../support/real/world';
import { releasedProgram } from '../support/released';

const released = releasedProgram();
let argocd: Argocd;
beforeAll(async () => void (argocd = await startArgocd()));
afterAll(() => argocd?.stop());

register({ 'a rollout of the released program is taken over': upgrades(released) }, () => createArgocdWorld(argocd));
