import { faults } from '../scenarios/faults';
import { register } from '../scenarios/scenario';
import { THEMES } from '../scenarios/themes';
import { createSimulatedWorld } from '../support/simulated/world';

register({ ...THEMES, faults }, () => createSimulatedWorld());
