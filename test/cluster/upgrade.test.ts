import { registerConcurrently } from '../scenarios/scenario';
import { upgrades } from '../scenarios/upgrade';
import { type ControlPlane, startControlPlane } from '../support/control-plane';
import { releasedProgram } from '../support/released';
import { createClusterWorld } from '../support/simulated/cluster-world';

const released = releasedProgram();
let controlPlane: ControlPlane;
beforeAll(async () => void (controlPlane = await startControlPlane()));
afterAll(() => controlPlane?.stop());

async function createWorld() {
  const world = await createClusterWorld(controlPlane);
  // The checker reads only today's format, so the scenarios count the syncs themselves.
  world.stage.checker.observe = () => undefined;
  return world;
}

describe('a rollout of the released program', () =>
  registerConcurrently({ 'is taken over': upgrades(released) }, createWorld));
