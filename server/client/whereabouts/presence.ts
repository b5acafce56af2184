import { isMeant, isSameRevision, type PinView } from '../../contract/revision-order';
import type { ApplicationView, StreamView, WaveView } from '../../contract/set-view';
import { pinsOf, type Facts } from './identify';
import { sourceOf, type Holds } from './order';

/**
 * has: it runs the revision or a later one. unchanged: it runs an earlier one, which renders the same. syncing, failed:
 * its sync of one that holds it is under way, or has not passed.
 */
export type Presence = 'has' | 'unchanged' | 'syncing' | 'failed' | 'lacks' | 'unknown';

export interface Inquiry extends Facts {
  revision: string;
  holds: Holds;
  /** Those that the revision may be of, by `sourceOf`. */
  sources: ReadonlySet<string>;
  /** The revisions on record of all other sources. */
  ofOthers: ReadonlySet<string>;
}

/** Argo CD's comparison of these is not among the heads, and their wave's release does not speak for them. */
const APART: ApplicationView['state'][] = ['held', 'deferred'];

/** True if any does, and false only if all are known not to. */
export function anyHolds({ holds, sources }: Inquiry, pins: readonly PinView[]): boolean | undefined {
  const verdicts = pins.filter((pin) => sources.has(sourceOf(pin))).map(holds);
  return verdicts.includes(true) || (verdicts.includes(undefined) ? undefined : false);
}

export function follows(inquiry: Inquiry, application: ApplicationView): boolean {
  return application.state !== 'dropped' && streamsOf(inquiry, application).length > 0;
}

export function presenceOf(inquiry: Inquiry, application: ApplicationView, wave?: WaveView): Presence {
  const { runs, runsInPart, to, state } = application;
  const running = anyHolds(inquiry, pinsOf(inquiry.view, application, runs));
  const isSent = anyHolds(inquiry, pinsOf(inquiry.view, application, to)) === true;
  // The failure or the sync of a later revision does not take away one that had arrived before it.
  const hadIt = anyHolds(inquiry, pinsOf(inquiry.view, application, application.from)) === true;
  if (running && hadIt) return 'has';
  if (state === 'failed' && (isSent || running)) return 'failed';
  if (state === 'syncing' && isSent) return 'syncing';
  if (running) return runsInPart ? 'failed' : 'has';
  if (isUnchanged(inquiry, application, isSent, wave)) return 'unchanged';
  return running === false || isYetToGetIt(inquiry, application, wave) ? 'lacks' : 'unknown';
}

/** What it runs may be older than the history. If only rollouts have synced it, that is no later than what they sent. */
function isYetToGetIt(inquiry: Inquiry, application: ApplicationView, wave?: WaveView): boolean {
  const { to, synced, unproved, reason } = application;
  if (unproved || wave?.pinned || reason?.code === 'SyncedByHand') return false;
  if (!synced && to.some((revision) => isSameRevision(inquiry.revision, revision))) return true;
  const streams = streamsOf(inquiry, application);
  const released = streams.flatMap((stream) => releasedIn(inquiry, wave).map((revision) => ({ ...stream, revision })));
  return [pinsOf(inquiry.view, application, to), released].some(
    (pins) => pins.length > 0 && anyHolds(inquiry, pins) === false,
  );
}

function streamsOf({ view, sources }: Inquiry, { streams }: ApplicationView): StreamView[] {
  return streams.flatMap((index) => view.streams[index] ?? []).filter((stream) => sources.has(sourceOf(stream)));
}

/** A wave does not say which source each of its revisions is of. */
function releasedIn({ ofOthers }: Inquiry, wave?: WaveView): string[] {
  return wave?.released.filter((revision) => !ofOthers.has(revision)) ?? [];
}

/** An Application that a commit does not change is not synced, so it goes on naming an earlier one. */
function isUnchanged(inquiry: Inquiry, application: ApplicationView, isSent: boolean, wave?: WaveView): boolean {
  const { compared, holds } = inquiry;
  const { state, sync, synced, held, behind, unproved, runs, reason } = application;
  if (unproved || held || APART.includes(state)) return false;
  const streams = streamsOf(inquiry, application);
  const allHold = (stream: StreamView, revisions: readonly string[]): boolean =>
    revisions.length > 0 && revisions.every((revision) => holds({ ...stream, revision }));

  const isSyncedWithIt = streams.some((stream) =>
    allHold(
      stream,
      compared.filter((each) => isMeant(each, stream)).flatMap((each) => each.compared),
    ),
  );
  if (sync === 'Synced' && isSyncedWithIt) return true;
  if (reason?.code === 'SyncedByHand' || behind || runs.length === 0) return false;
  if (state === 'passed' && !synced && isSent) return true;
  return !wave?.pinned && streams.some((stream) => allHold(stream, releasedIn(inquiry, wave)));
}
