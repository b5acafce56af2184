import { register } from '../scenarios/scenario';
import { THEMES } from '../scenarios/themes';
import { type ControlPlane, startControlPlane } from '../support/control-plane';
import { createClusterWorld } from '../support/simulated/cluster-world';

let controlPlane: ControlPlane;
beforeAll(async () => {
  controlPlane = await startControlPlane();
});
afterAll(() => controlPlane?.stop());

register(THEMES, () => createClusterWorld(controlPlane));
