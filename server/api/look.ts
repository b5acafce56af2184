import { setTimeout as delay } from 'node:timers/promises';
import pLimit from 'p-limit';
import { hydrationOf } from '../argocd/hydration';
import { trimApplication, type Member } from '../argocd/member';
import { HYDRATE, REFRESH, SET_REFRESH, type Application } from '../argocd/objects';
import { isRunning } from '../argocd/operation';
import { ClusterError, isOutdated, type Cluster, type Objects, type Ref } from '../cluster/cluster';
import { followedBy } from '../steering/followed';
import type { Look } from '../steering/start';
import type { SetView } from '../view/view';

/** Less than the ten seconds that Kargo gives a request by default. */
const PATIENCE = 8000;
const LOOK_EVERY = 100;
const WATCH_LAG = 1000;
/** Argo CD gives times in seconds, so a hydration can look like the one before. */
const HYDRATE_AGAIN_AFTER = 1500;
const ASKED_AT_ONCE = 5;

const ASKS = {
  Application: { annotation: REFRESH, value: 'normal' },
  ApplicationSet: { annotation: SET_REFRESH, value: 'true' },
} as const;

type Access = Pick<Cluster, 'get' | 'list' | 'patch'>;

export interface Subject {
  namespace: string;
  sets: readonly string[];
  /** The members whose streams matter. */
  placed: readonly Member[];
  /** All members, as the controller knows them at the moment. */
  known: () => readonly Member[];
  /** Asked before each refresh. */
  maySend: () => boolean;
}

/** A set that is not managed gets no write. No start is offered while one is queued, but another may join that one. */
export function mayLookAt({ offers, phase }: SetView): boolean {
  return offers.includes('start') || phase === 'Preparing' || phase === 'Running';
}

export function subjectOf(
  { namespace, name, group, waves, leftOut }: SetView,
  known: Subject['known'],
): Omit<Subject, 'maySend'> {
  const placeable = waves
    .flatMap(({ applications }) => applications)
    .concat(leftOut.filter(({ reason }) => reason?.code === 'OverCap'));
  const names = new Set(placeable.filter(({ held, state }) => !held && state !== 'deferred').map((each) => each.name));
  const sets = group?.sets.filter(({ state }) => state !== 'joining').map((set) => set.name) ?? [name];
  return { namespace, sets, placed: known().filter((member) => names.has(member.name)), known };
}

/**
 * A pipeline asks for a start long before Argo CD would notice its commit, which may be to a source or to a generator's
 * files. So the sets and one member of each stream are refreshed. What fails or takes too long stays unknown.
 */
export async function lookAfresh(cluster: Access, subject: Subject, patience = PATIENCE): Promise<Look> {
  const signal = AbortSignal.timeout(patience);
  const heads = new Map<string, string>();
  let settled = false;
  const comparing = pLimit(ASKED_AT_ONCE).map(speakers(subject.placed), async ({ namespace, name, hydration }) => {
    if (hydration) {
      const head = await dryHead(cluster, { namespace, name }, signal, subject.maySend);
      if (head !== undefined) heads.set(hydration.drySource.key, head);
      return;
    }
    const application = await refreshed(cluster, 'Application', { namespace, name }, signal, subject.maySend);
    for (const [stream, head] of application ? headsOf(application) : []) heads.set(stream, head);
  });
  const settling = settles(cluster, subject, signal).then((isSo) => (settled = isSo));
  const timeIsUp = new Promise((resolve) => signal.addEventListener('abort', resolve));
  await Promise.race([Promise.all([comparing, settling]), timeIsUp]);
  return { heads: new Map(heads), settled };
}

/** After a comparison that has failed, the revisions may be the old ones. */
function headsOf(application: Application): [string, string][] {
  const { streams, comparison } = trimApplication(application);
  if (!comparison.current || comparison.error) return [];
  return streams.flatMap(({ key }, source) => {
    const revision = comparison.revisions[source];
    return revision ? [[key, revision]] : [];
  });
}

/** Few members that follow every stream between them, the likeliest to answer first. */
function speakers(members: readonly Member[]): Member[] {
  const doubt = ({ comparison, operation }: Member): number => (comparison.error ? 2 : Number(isRunning(operation)));
  const covered = new Set<string>();
  return members
    .filter(({ skipReconcile }) => !skipReconcile)
    .sort((a, b) => doubt(a) - doubt(b))
    .filter((member) => {
      const before = covered.size;
      for (const { stream } of followedBy(member)) covered.add(stream.key);
      return covered.size > before;
    });
}

/** Whether each set has been generated again, and the controller's watch has caught up with what came of that. */
async function settles(cluster: Access, subject: Subject, signal: AbortSignal): Promise<boolean> {
  const { namespace, sets, known, maySend } = subject;
  const passes = await pLimit(ASKED_AT_ONCE).map(sets, (name) =>
    refreshed(cluster, 'ApplicationSet', { namespace, name }, signal, maySend),
  );
  if (!passes.every(Boolean)) return false;
  const listing = await cluster.list('Application', namespace, trimApplication).catch(unknownIfRefused);
  if (!listing) return false;
  const readingOf = (members: readonly Member[]): string =>
    members
      .filter(({ set = '', deleting }) => sets.includes(set) && !deleting)
      .map(({ uid, spec }) => `${uid} ${spec}`)
      .sort()
      .join();
  const present = readingOf(listing.items);
  for (let waited = 0; readingOf(known()) !== present; waited += LOOK_EVERY) {
    if (waited >= WATCH_LAG) return false;
    await delay(LOOK_EVERY);
  }
  return true;
}

/** A barrier: a refresh that is already asked for may have read Git before the commit. */
async function refreshed<K extends keyof typeof ASKS>(
  cluster: Access,
  kind: K,
  ref: Ref,
  signal: AbortSignal,
  maySend: Subject['maySend'],
): Promise<Objects[K] | undefined> {
  const { annotation, value } = ASKS[kind];
  let isAsked = false;
  while (!signal.aborted) {
    try {
      const object = await cluster.get(kind, ref);
      if (!object) return undefined;
      const { resourceVersion, annotations } = object.metadata;
      if (annotations?.[annotation] === undefined) {
        if (isAsked) return object;
        if (maySend()) {
          await cluster.patch(kind, ref, { metadata: { resourceVersion, annotations: { [annotation]: value } } });
          isAsked = true;
        }
      }
    } catch (error) {
      if (!(error instanceof ClusterError)) throw error;
      if (!isOutdated(error)) return undefined;
    }
    await delay(LOOK_EVERY);
  }
  return undefined;
}

/**
 * The head of a hydrated branch says nothing of a commit that has yet to be hydrated. Only a hard request shows it if Git
 * cannot be read, and Argo CD drops one that comes during a hydration.
 */
async function dryHead(
  cluster: Access,
  ref: Ref,
  signal: AbortSignal,
  maySend: Subject['maySend'],
): Promise<string | undefined> {
  let asked: { mark: string; idleFor: number } | undefined;
  while (!signal.aborted) {
    try {
      const application = await cluster.get('Application', ref);
      const hydration = application && hydrationOf(application);
      if (!hydration) return undefined;
      const { isPending, isBusy, mark, error, commits } = hydration;
      if (!isPending && !isBusy) {
        if (asked && asked.mark !== mark) return error ? undefined : commits?.dry;
        if (asked && asked.idleFor < HYDRATE_AGAIN_AFTER) asked.idleFor += LOOK_EVERY;
        else if (maySend()) {
          const { resourceVersion } = application.metadata;
          await cluster.patch('Application', ref, {
            metadata: { resourceVersion, annotations: { [HYDRATE]: 'hard' } },
          });
          asked = { mark, idleFor: 0 };
        }
      }
    } catch (error) {
      if (!(error instanceof ClusterError)) throw error;
      if (!isOutdated(error)) return undefined;
    }
    await delay(LOOK_EVERY);
  }
  return undefined;
}

function unknownIfRefused(error: unknown): undefined {
  if (!(error instanceof ClusterError)) throw error;
  return undefined;
}
