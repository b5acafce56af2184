import { HYDRATE, REFRESH, type Application, type SourceHydrator } from '../../argocd/objects';
import { sleep } from '../../runtime/clock';
import { isSame, mergePatchBetween } from '../memory/json';
import { timestamp } from '../time';
import type { Subject } from './operation';

type Status = NonNullable<NonNullable<Application['status']>['sourceHydrator']>;

const FAILURE_COOLDOWN = 120_000;

/**
 * What the source hydrator does after each change to an Application. Each Application is hydrated alone, as it is when
 * it has a branch of its own.
 */
export async function hydrateIfNeeded(subject: Subject): Promise<void> {
  const { context } = subject;
  await sleep(context.clock, context.delay('queue'));
  const { metadata, spec } = subject.application;
  const hydrator = spec?.sourceHydrator;
  if (!hydrator) return;
  const request = metadata.annotations?.[HYDRATE];
  const { isNeeded, lastComparedDryRevision } = examine(subject, hydrator, request);
  // The request is taken away before the status shows that anything is under way.
  if (request !== undefined) {
    const status = lastComparedDryRevision && { sourceHydrator: { lastComparedDryRevision } };
    await subject.write({ metadata: { annotations: { [HYDRATE]: null } }, status });
  } else if (lastComparedDryRevision) await report(subject, { lastComparedDryRevision });
  if (isNeeded) await hydrate(subject, hydrator);
}

function examine(
  { application, context }: Subject,
  hydrator: SourceHydrator,
  request: string | undefined,
): { isNeeded: boolean; lastComparedDryRevision?: string } {
  const { currentOperation: last, lastComparedDryRevision } = application.status?.sourceHydrator ?? {};
  if (!last || request === 'hard' || !isSame(last.sourceHydrator, hydrator)) return { isNeeded: true };
  if (last.phase === 'Failed') {
    const isDue = request !== undefined || context.now() - Date.parse(last.finishedAt ?? '') > FAILURE_COOLDOWN;
    if (isDue || !lastComparedDryRevision) return { isNeeded: isDue };
  }
  const { repoURL = '', targetRevision } = hydrator.drySource ?? {};
  if (context.repoServer.outage) return { isNeeded: false };
  const head = context.repoServer.resolve(repoURL, targetRevision, request === undefined ? 'use' : 'bypass');
  return { isNeeded: head !== lastComparedDryRevision, lastComparedDryRevision: head };
}

async function hydrate(subject: Subject, sourceHydrator: SourceHydrator): Promise<void> {
  const { context } = subject;
  await sleep(context.clock, context.delay('queue'));
  const begun = { startedAt: timestamp(context.now()), sourceHydrator };
  await report(subject, { currentOperation: { ...begun, phase: 'Hydrating', message: '' } });
  const { drySource = {}, syncSource = {}, hydrateTo } = sourceHydrator;
  const target = context.repoServer.target(subject.application.metadata.name, [drySource], [], 'bypass');
  await sleep(context.clock, context.delay('hydrate'));

  const ended = { ...begun, finishedAt: timestamp(context.now()) };
  if ('error' in target) {
    const cause = target.error.replace(
      'Failed to load target state',
      'failed to get manifests: failed to get repo objects',
    );
    return report(subject, { currentOperation: { ...ended, phase: 'Failed', message: `Failed to hydrate: ${cause}` } });
  }
  const [drySHA = ''] = target.revisions;
  const { repoURL = '', path = '' } = drySource;
  const { git } = context;
  const [destination, branch] = [syncSource.repoURL || repoURL, (hydrateTo ?? syncSource).targetBranch ?? ''];
  const content = git.tree(repoURL, drySHA)?.directories.get(path) ?? null;
  const head = git.refs(destination).get(branch) ?? '';
  const isUnchanged = isSame(git.tree(destination, head)?.directories.get(syncSource.path ?? ''), content);
  const hydratedSHA = isUnchanged
    ? head
    : git.commit(destination, { directories: { [syncSource.path ?? '']: content } }, branch);
  await report(subject, {
    currentOperation: { ...ended, phase: 'Hydrated', message: '', drySHA, hydratedSHA },
    lastSuccessfulOperation: { drySHA, hydratedSHA, sourceHydrator },
    lastComparedDryRevision: drySHA,
  });
  await subject.write({ metadata: { annotations: { [REFRESH]: 'normal' } } });
}

async function report(subject: Subject, changes: Status): Promise<void> {
  const before = subject.application.status?.sourceHydrator ?? {};
  const sourceHydrator = mergePatchBetween(before, { ...before, ...changes });
  if (Object.keys(sourceHydrator).length > 0) await subject.write({ status: { sourceHydrator } });
}
