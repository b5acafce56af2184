import { join } from 'node:path';
import { REFRESH } from '../../../server/argocd/objects';
import { eventually } from '../../support/eventually';
import { type ArgocdOptions, startArgocd } from '../../support/real/argocd';
import { startKubelet } from '../../support/real/kubelet';
import { createGitRepository } from '../../support/real/repositories';
import { createWatches } from '../../support/real/watch';
import { WORKLOADS } from './fleet';
import { record } from './recorder';
import { createTimeline } from './timeline';

const STARTUP_MS = 1000;
const QUIET_MS = 3000;
const PATIENCE_SECONDS = 900;

export type Stage = Awaited<ReturnType<typeof createStage>>;

/** Gives the work an Argo CD and a control plane that nothing has used, and ends them afterwards. */
export async function onStage<T>(options: ArgocdOptions, work: (stage: Stage) => Promise<T>): Promise<T> {
  const argocd = await startArgocd(options);
  const cleanUps = [argocd.stop];
  try {
    return await work(await createStage(argocd, (cleanUp) => cleanUps.unshift(cleanUp)));
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
  }
}

async function createStage(argocd: Awaited<ReturnType<typeof startArgocd>>, atEnd: (cleanUp) => void) {
  const { controlPlane, programs } = argocd;
  const failures: string[] = [];
  const fail = (error: Error) => void failures.push(error.message);
  const timeline = createTimeline();

  await controlPlane.createNamespace(WORKLOADS);
  const watches = createWatches(controlPlane, fail, { resumes: true });
  const kubelet = await startKubelet(controlPlane, watches, WORKLOADS, fail, { startupMs: STARTUP_MS });
  atEnd(() => watches.close().then(kubelet.stop));
  const seen = await record(watches, timeline);

  /** The condition should read `seen` or the timeline, so that waiting sends no request. */
  async function until(what: string, condition: () => unknown): Promise<void> {
    const troubles = () => [...failures, ...argocd.deaths()];
    await eventually(what, () => troubles().length > 0 || condition(), PATIENCE_SECONDS);
    if (troubles().length > 0) throw new Error(troubles().join('\n'));
  }

  const isQuiet = () => performance.now() - timeline.moments.at(-1).at > QUIET_MS;
  const isAtRest = ({ metadata, operation, status }) =>
    !operation &&
    !metadata.annotations?.[REFRESH] &&
    status?.sync?.status === 'Synced' &&
    status.health?.status === 'Healthy';

  return {
    must: controlPlane.must,
    backend: argocd.backend,
    repository: await createGitRepository(programs.git, join(controlPlane.folder, 'repository')),
    timeline,
    seen,
    atEnd,
    fail,
    until,
    /** Waits until every Application is Synced and Healthy, the condition holds, and nothing has happened for a while. */
    settle: (what: string, condition: () => unknown) =>
      until(what, () => isQuiet() && [...seen.applications.values()].every(isAtRest) && condition()),
  };
}
