import { isMeant, type PinView } from '../../contract/revision-order';
import type { ApplicationView, WaveView } from '../../contract/set-view';
import { pinsOf, type Facts } from './identify';
import { sourceOf, type Holds } from './order';

/**
 * has: it runs the revision or a later one. unchanged: it runs an earlier one, which renders the same. syncing, failed:
 * its sync of one that holds it is under way, or has not passed.
 */
export type Presence = 'has' | 'unchanged' | 'syncing' | 'failed' | 'lacks' | 'unknown';

export interface Inquiry extends Facts {
  holds: Holds;
  /** Those that the revision may be of, by `sourceOf`. */
  sources: ReadonlySet<string>;
}

/** Argo CD's comparison of these is not among the heads, and their wave's release does not speak for them. */
const APART: ApplicationView['state'][] = ['held', 'deferred'];

/** True if any does, and false only if all are known not to. */
export function anyHolds({ holds, sources }: Inquiry, pins: readonly PinView[]): boolean | undefined {
  const verdicts = pins.filter((pin) => sources.has(sourceOf(pin))).map(holds);
  return verdicts.includes(true) || (verdicts.includes(undefined) ? undefined : false);
}

export function follows({ view, sources }: Inquiry, { streams, state }: ApplicationView): boolean {
  return (
    state !== 'dropped' && streams.some((index) => view.streams[index] && sources.has(sourceOf(view.streams[index])))
  );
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
  return running === undefined ? 'unknown' : 'lacks';
}

/** An Application that a commit does not change is not synced, so it goes on naming an earlier one. */
function isUnchanged(inquiry: Inquiry, application: ApplicationView, isSent: boolean, wave?: WaveView): boolean {
  const { view, compared, holds, sources } = inquiry;
  const { state, sync, synced, held, behind, unproved, runs, reason } = application;
  if (unproved || held || APART.includes(state)) return false;
  const streams = application.streams
    .flatMap((index) => view.streams[index] ?? [])
    .filter((each) => sources.has(sourceOf(each)));
  const allHold = (stream: (typeof streams)[number], revisions: readonly string[]): boolean =>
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
  const ofOthers = inquiry.history.rollouts.flatMap(({ pins }) => pins).filter((pin) => !sources.has(sourceOf(pin)));
  const released = wave?.released.filter((revision) => !ofOthers.some((pin) => pin.revision === revision)) ?? [];
  return !wave?.pinned && streams.some((stream) => allHold(stream, released));
}
