import { SYNCSET_ANNOTATION } from '../../../server/config/config';
import { startBackendProcess } from '../../support/backend-process';
import { ARGO } from '../../support/real/argocd';
import { type Commit, syncInWaves } from './bare-script';
import { type Fleet, SET } from './fleet';
import type { Stage } from './stage';

const SET_PATH = `${ARGO}/applicationsets/${SET}`;

export interface Contender {
  name: string;
  /** Whether the ApplicationSet controller runs with `--enable-progressive-syncs`. */
  progressiveSyncs?: boolean;
  /** Takes charge of a fleet that is installed. */
  adopt?(stage: Stage, fleet: Fleet): Promise<void>;
  /** For one that does not notice a commit by itself. Called when the first Application turns OutOfSync. */
  deploy?(stage: Stage, fleet: Fleet, commit: Commit): Promise<void>;
  /** Whether its own records say that it has nothing left to do. */
  isDone(stage: Stage, fleet: Fleet): boolean;
}

export const PEER: Contender = {
  name: 'RollingSync',
  progressiveSyncs: true,
  async adopt({ must }, { waves, maxParallel }) {
    const steps = waves.map((_, wave) => ({
      matchExpressions: [{ key: 'wave', operator: 'In', values: [String(wave)] }],
      maxUpdate: maxParallel,
    }));
    await must('PATCH', SET_PATH, { spec: { strategy: { type: 'RollingSync', rollingSync: { steps } } } });
  },
  isDone({ seen }, { waves }) {
    const entries = seen.sets.get(SET).status?.applicationStatus ?? [];
    return entries.filter(({ status }) => status === 'Healthy').length === waves.flat().length;
  },
};

export const PRODUCT: Contender = {
  name: 'argocd-waves',
  async adopt({ must, backend, atEnd }, { waves, maxParallel }) {
    atEnd((await startBackendProcess(backend)).kill);
    const rules = waves.map((_, wave) => ({ selector: `wave=${wave}`, maxParallel }));
    await must('PATCH', SET_PATH, { metadata: { annotations: { [SYNCSET_ANNOTATION]: JSON.stringify(rules) } } });
  },
  isDone({ seen, fail }) {
    const { phase, message } = [...seen.rollouts.values()].at(-1)?.status ?? {};
    if (phase === 'Failed') fail(new Error(`The rollout failed: ${message}`));
    return phase === 'Succeeded';
  },
};

export const FLOOR: Contender = { name: 'floor', deploy: syncInWaves, isDone: () => true };
