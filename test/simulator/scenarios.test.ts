import { withoutClusterSecrets } from '../scenarios/caps';
import { faults } from '../scenarios/faults';
import { register } from '../scenarios/scenario';
import { SIMULATOR_THEMES } from '../scenarios/themes';
import { createSimulatedWorld } from '../support/simulated/world';

register({ ...SIMULATOR_THEMES, faults }, () => createSimulatedWorld());
register({ 'without cluster Secrets': withoutClusterSecrets }, () => createSimulatedWorld({ readsClusters: false }));
