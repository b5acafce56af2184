import pLimit from 'p-limit';
import { ARGO } from '../../support/real/argocd';
import type { Fleet } from './fleet';
import type { Stage } from './stage';
import { isReady } from './timeline';

export interface Commit {
  revision: string;
  /** The tag of the image that it gives every Deployment. */
  version: string;
}

/** Syncs the waves in turn. It waits for the Deployments themselves, and asks Argo CD nothing. */
export async function syncInWaves({ must, timeline }: Stage, { waves, maxParallel = Infinity }: Fleet, commit: Commit) {
  const operation = { sync: { revision: commit.revision }, initiatedBy: { username: 'script', automated: true } };
  const sync = (name: string) =>
    Promise.all([
      timeline.next(isReady(name, commit.version)),
      must('PATCH', `${ARGO}/applications/${name}`, { operation, status: { operationState: null } }),
    ]);
  for (const wave of waves) await pLimit(maxParallel).map(wave, sync);
}
