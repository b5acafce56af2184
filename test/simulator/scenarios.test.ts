import { withoutClusterSecrets } from '../scenarios/caps';
import { faults } from '../scenarios/faults';
import { register, sampled } from '../scenarios/scenario';
import { SIMULATOR_THEMES } from '../scenarios/themes';
import { createSimulatedWorld } from '../support/simulated/world';

const everyOther = sampled({ ...SIMULATOR_THEMES, faults }, (index) => index % 2 === 0);

register(everyOther, () => createSimulatedWorld());
register({ 'without cluster Secrets': withoutClusterSecrets }, () => createSimulatedWorld({ readsClusters: false }));
