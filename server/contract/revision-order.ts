import { isLaterVersion } from './chart-version';
import type { Start } from './commands';
import type { HistoryView, PastRolloutView } from './history';
import type { StreamView } from './set-view';

/**
 * What the history says of "this revision or a later one". A revision holds another if it is that one or comes after it.
 * The backend, the tab and the command line all judge by these rules. Only the command line can also ask Git.
 */

const COMMIT = /^[0-9a-f]{7,64}$/;
const VERSION = /^v?\d+\.\d+\.\d+([-+][0-9A-Za-z.+-]{1,100})?$/;

export const NOT_A_REVISION = 'It must be four or more digits of a commit SHA or a digest, or an exact chart version.';

/** What someone has typed to name a revision, or the start of one. Undefined if it names none. */
export function revisionIn(typed: string): string | undefined {
  const text = typed.trim();
  if (/^(sha256:)?[0-9a-f]{4,64}$/i.test(text)) return text.toLowerCase();
  return VERSION.test(text) ? text : undefined;
}

export function withoutCredentials(repoURL: string): string {
  return repoURL.trim().replace(/^(https?:\/\/)[^/]*@/i, '$1');
}

/** Equal for two URLs that Argo CD takes for one repository. */
export function repositoryOf(repoURL: string): string {
  return withoutCredentials(repoURL)
    .toLowerCase()
    .replace(/(\.git)?\/?$/, '');
}

/** Argo CD leaves an abbreviated SHA short in some places and expands it in others. */
export function isSameRevision(a: string, b: string | undefined): boolean {
  if (a === b) return true;
  if (b === undefined || Math.max(a.length, b.length) < 40) return false;
  return (a.startsWith(b) || b.startsWith(a)) && COMMIT.test(a) && COMMIT.test(b);
}

export type PinView = PastRolloutView['pins'][number];

/** Argo CD resolves anything else, such as a tag, and its result would then never equal the pin. */
export function takes({ repoURL, chart }: StreamView, revision: string): boolean {
  if (repoURL.startsWith('oci://')) return revision.startsWith('sha256:');
  return chart === undefined ? /^[0-9a-f]+$/.test(revision) : revision.includes('.');
}

/** Whether the stream has all that `wanted` gives of one. */
export function isMeant({ repoURL, chart = '', targetRevision }: StreamView, wanted: Start['stream']): boolean {
  return (
    repositoryOf(wanted?.repoURL ?? repoURL) === repositoryOf(repoURL) &&
    (wanted?.chart ?? chart) === chart &&
    ((wanted?.targetRevision ?? targetRevision) || 'HEAD') === (targetRevision || 'HEAD')
  );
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

/** A catch-up, and a rollout that found nothing new, take a number but leave the one before them standing. */
export function standsForLane({ catchesUp, reason }: PastRolloutView): boolean {
  return !catchesUp && reason.code !== 'NothingNew';
}

/** The one that was the latest when this name was given out, unless the history has a gap there. */
export function rolloutBefore(name: string, history: HistoryView): PastRolloutView | undefined {
  const before = history.rollouts.find((other) => nameAfter(other) === name);
  return before && !standsForLane(before) ? rolloutBefore(before.name, history) : before;
}

export function nameAfter({ name, number }: Pick<PastRolloutView, 'name' | 'number'>): string {
  return name.replace(/\d+$/, String(number + 1));
}
