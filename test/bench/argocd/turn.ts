import pLimit from 'p-limit';
import { REFRESH } from '../../../server/argocd/objects';
import { ARGO } from '../../support/real/argocd';
import { readDeployment } from '../../support/real/kubelet';
import { type Commit, syncInWaves } from './bare-script';
import type { Contender } from './contenders';
import { filesOf, type Fleet, setOf } from './fleet';
import { DEPLOYMENTS, WEBHOOK } from './recorder';
import { onStage, type Stage } from './stage';
import { formatMoments, isOutOfSync, type Moment } from './timeline';

/** As many as argocd-server has. */
const WEBHOOK_WORKERS = 20;

/** Has one contender deploy one commit. Returns what happened from the commit until all was quiet again. */
export function takeTurn(contender: Contender, fleet: Fleet): Promise<Moment[]> {
  return onStage({ progressiveSyncs: contender.progressiveSyncs, polling: fleet.polling }, async (stage) => {
    const { timeline } = stage;
    const isDone = () => contender.isDone(stage, fleet);
    await install(stage, fleet);
    await contender.adopt?.(stage, fleet);
    await stage.settle(`${contender.name} to take the fleet over`, isDone);

    const first = timeline.moments.length;
    const noticed = timeline.next(isOutOfSync);
    const change = await commit(stage, fleet, 'v2');
    noticed.then(() => contender.deploy?.(stage, fleet, change)).catch(stage.fail);
    try {
      if (!fleet.polling) await refreshAll(stage, fleet);
      await stage.settle(`${contender.name} to deploy`, () => isDone() && isComparedWith(stage, change));
    } finally {
      if (process.env.WAVES_TIMELINE) console.log(`${contender.name}\n${formatMoments(timeline.moments.slice(first))}`);
    }
    await verify(stage, fleet, change);
    return timeline.moments.slice(first);
  });
}

async function commit({ repository }: Stage, fleet: Fleet, version: string): Promise<Commit> {
  return { version, revision: await repository.commit(filesOf(fleet, version)) };
}

async function install(stage: Stage, fleet: Fleet): Promise<void> {
  const names = fleet.waves.flat();
  const first = await commit(stage, fleet, 'v1');
  await stage.must('POST', `${ARGO}/applicationsets`, setOf(fleet, stage.repository.url));
  await stage.until(
    'the Applications to be generated',
    () => stage.seen.applications.size === names.length && isComparedWith(stage, first),
  );
  syncInWaves(stage, { waves: [names] }, first).catch(stage.fail);
  await stage.settle('the fleet to be installed', () => true);
}

function isComparedWith({ seen }: Stage, { revision }: Commit): boolean {
  return [...seen.applications.values()].every(({ status }) => status?.sync?.revision === revision);
}

/** What argocd-server does for a webhook, which cannot name a repository on disk. */
function refreshAll({ must }: Stage, { waves }: Fleet) {
  const patch = { metadata: { annotations: { [REFRESH]: 'normal' } } };
  return pLimit(WEBHOOK_WORKERS).map(waves.flat(), (name) =>
    must('PATCH', `${ARGO}/applications/${name}?fieldManager=${WEBHOOK}`, patch),
  );
}

/** Asks the API server, and believes neither Argo CD nor the watches. */
async function verify({ must }: Stage, { waves }: Fleet, change: Commit): Promise<void> {
  const deployments = (await must('GET', DEPLOYMENTS)).items.map(readDeployment);
  const ready = deployments.filter(({ version, health }) => version === change.version && health === 'Healthy');
  if (ready.length !== waves.flat().length) {
    throw new Error(`Only ${ready.length} of ${waves.flat().length} Deployments are ready with the new version.`);
  }
}
