import { isLaterVersion } from '../../argocd/chart-version';
import { isSameRevision, streamOf } from '../../argocd/sources';
import type { Start } from '../../contract/commands';
import type { HistoryView, PastRolloutView } from '../../contract/history';
import type { StreamView } from '../../contract/set-view';
import { rolloutBefore } from './asked';

/**
 * What the history says of "this revision or a later one". A revision holds another if it is that one or comes after it.
 * The backend and the command line both judge by these rules. Only the command line can also ask Git.
 */

export type PinView = PastRolloutView['pins'][number];

/** Argo CD resolves anything else, such as a tag, and its result would then never equal the pin. */
export function takes({ repoURL, chart }: StreamView, revision: string): boolean {
  if (repoURL.startsWith('oci://')) return revision.startsWith('sha256:');
  return chart === undefined ? /^[0-9a-f]+$/.test(revision) : revision.includes('.');
}

/** Whether the stream has all that `wanted` gives of one. */
export function isMeant({ repoURL, chart, targetRevision }: StreamView, wanted: Start['stream']): boolean {
  const meant = {
    repoURL: wanted?.repoURL ?? repoURL,
    chart: wanted?.chart ?? chart,
    targetRevision: wanted?.targetRevision ?? targetRevision,
  };
  return streamOf(meant).key === streamOf({ repoURL, chart, targetRevision }).key;
}

/** Chart versions have an order of their own. Commits and digests are in the order in which they were pinned as heads. */
export function holdsByRecord(history: HistoryView, pin: PinView, revision: string): boolean {
  if (isSameRevision(revision, pin.revision)) return true;
  if (pin.chart !== undefined) return isLaterVersion(pin.revision, revision);
  const [earlier, later] = [revision, pin.revision].map((each) => firstAsHead(history, pin, each));
  return earlier !== undefined && later !== undefined && earlier < later;
}

/** The number of the first rollout that pinned the revision, unless that may have been anything but the head. */
export function firstAsHead(history: HistoryView, stream: StreamView, revision: string): number | undefined {
  const { rollouts } = history;
  const first = rollouts.findLast(
    ({ undoes, catchesUp, keptFor, pins }) =>
      !undoes &&
      !catchesUp &&
      !keptFor &&
      pins.some((pin) => isSameRevision(revision, pin.revision) && isMeant(pin, stream)),
  );
  if (!first || isChosen(first, history)) return undefined;
  // A start that had to wait, and what a retry took its pins from, are on record in the rollout before.
  const isAccountedFor =
    first.trigger.code !== 'Requested' || first.number === 1 || rolloutBefore(first.name, history) !== undefined;
  return isAccountedFor ? first.number : undefined;
}

/** Someone with override has pinned a revision that was not the head. */
export function isChosen({ name, promotes }: PastRolloutView, { deeds }: HistoryView): boolean {
  return promotes !== undefined || deeds.some(({ start }) => start?.rollout === name && start.override);
}

/**
 * The rollout that says whether a revision has arrived: a success that still stands, or else the oldest open one that
 * holds it, or else the last to end, or the rollback of that. Behind newer pins that lack it, only an open one counts.
 */
export function decisiveRollout(
  { rollouts }: HistoryView,
  holds: (rollout: PastRolloutView) => boolean,
): PastRolloutView | undefined {
  let decisive: PastRolloutView | undefined;
  let isReplaced = false;
  for (const rollout of pinnedForward(rollouts)) {
    if (isReplaced && rollout.endedAt !== undefined) continue;
    if (!holds(rollout)) {
      isReplaced = true;
      continue;
    }
    const rollback = rollouts.find(({ undoes }) => undoes === rollout.name);
    if (rollout.phase === 'Succeeded' && !rollback) return rollout;
    if (!decisive || (!rollback && outlasts(rollout, decisive))) decisive = rollback ?? rollout;
  }
  // One that has no pins yet may still bring what the last one did not.
  const isAnotherComing = rollouts.some(({ endedAt, frozenAt }) => (endedAt ?? frozenAt) === undefined);
  return isAnotherComing && decisive?.endedAt !== undefined ? undefined : decisive;
}

function outlasts({ endedAt, phase }: PastRolloutView, newer: PastRolloutView): boolean {
  return endedAt === undefined || (phase !== 'Superseded' && endedAt > (newer.endedAt ?? endedAt));
}

/** Those that have pins and are neither rollbacks nor catch-ups. What came after one that is only `keptFor` a wave is unknown. */
export function pinnedForward(rollouts: readonly PastRolloutView[]): PastRolloutView[] {
  return rollouts.filter(
    ({ frozenAt, undoes, catchesUp, keptFor }) =>
      frozenAt !== undefined && undoes === undefined && !catchesUp && !keptFor,
  );
}

/** The rollout that carries on the change of one that was superseded. One that had ended by then carries nothing on. */
export function rolloutAfter(
  { number, endedAt = '' }: PastRolloutView,
  { rollouts }: HistoryView,
): PastRolloutView | undefined {
  const later = rollouts.filter((other) => other.number > number).reverse();
  const isWhole = later[0]?.number === number + 1;
  const heirs = isWhole ? later.filter(({ catchesUp }) => !catchesUp) : [];
  return heirs.find((other) => (other.endedAt ?? endedAt) >= endedAt);
}

/** A promotion may, and leaves the other waves behind in any case. */
export function goesBack({ undoes, promotes, phase }: PastRolloutView): boolean {
  return undoes !== undefined || promotes !== undefined || phase === 'RollingBack';
}
