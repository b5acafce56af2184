import { registerConcurrently, sampled } from '../scenarios/scenario';
import { THEMES } from '../scenarios/themes';
import { type ControlPlane, startControlPlane } from '../support/control-plane';
import { createClusterWorld } from '../support/simulated/cluster-world';

let controlPlane: ControlPlane;
beforeAll(async () => {
  controlPlane = await startControlPlane();
});
afterAll(() => controlPlane?.stop());

const firstOfEachTheme = sampled(THEMES, (index) => index === 0);

// In a block, so that the worlds are closed before the control plane stops.
describe('on a real API server', () => registerConcurrently(firstOfEachTheme, () => createClusterWorld(controlPlane)));
