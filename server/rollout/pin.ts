import { listed } from '../argocd/excerpt';
import type { Member } from '../argocd/member';
import { isSameRevision, type Stream } from '../argocd/sources';
import { formatDuration } from '../config/duration';
import { SOON, type Agenda } from './agenda';
import { awaitingComparison, isFresh, recheckOutage, requestBarrier } from './barrier';
import { after, isPast, timerOf, type Moment } from './deadline';
import type { HoldUp } from './obstacle';
import { reason, type Reason } from './reasons';
import type { Pin } from './record';
import { explainWait } from './scratch';
import type { Situation } from './situation';

const MOST_ASKED = 10;

export type Pinning = { is: 'done' } | HoldUp;

/** The members of one wave that may be asked for a pin. */
export interface Pinners {
  timeout: number;
  members: Member[];
}

interface Followers {
  stream: Stream;
  timeout: number;
  members: Member[];
}

/**
 * Takes each stream's pin from one barrier on a member of the earliest wave that follows it, into the scratch. Members
 * are never waited for to agree: in a busy repository they never would.
 */
export function takePins(agenda: Agenda, { closedWindow }: Situation, waves: readonly Pinners[]): Pinning {
  const awaited = new Set<Member>();
  let held: Reason | undefined;
  let done = true;
  for (const { stream, timeout, members } of followersOf(waves)) {
    if (agenda.scratch.pins.has(stream.key)) continue;
    const topic = `pin ${stream.key}`;
    const askedAt = agenda.scratch.timers.get(topic)?.since ?? agenda.now;
    const count = Math.min(MOST_ASKED, 1 + Math.floor((agenda.now - askedAt) / SOON));
    const willing = members.filter((member) => !member.skipReconcile && !closedWindow(member)?.isIgnored);
    const asked = (willing.length > 0 ? willing : members).slice(0, count);

    const answered = asked.find((member) => isFresh(agenda, member) && !member.comparison.error?.isOutage);
    const wait = answered ? undefined : awaitSource(agenda, asked, closedWindow);
    if (wait) {
      held ??= wait;
      agenda.stopTimer(topic);
      continue;
    }
    if (answered) {
      const { error, revisions } = answered.comparison;
      const revision = revisions[answered.streams.findIndex(({ key }) => key === stream.key)];
      if (error || !revision) {
        const cause = error?.message ?? `it resolved no revision for ${stream.repoURL}`;
        return { is: 'failed', reason: reason('ComparisonFailed', answered.name, cause), culprits: [answered] };
      }
      agenda.scratch.pins.set(stream.key, { ...stream, revision });
      continue;
    }

    done = false;
    const [first, ...others] = asked.filter(
      (member) => awaited.has(member) || requestBarrier(agenda, member, 'queued'),
    );
    if (!first) continue;
    for (const member of [first, ...others]) awaited.add(member);
    const deadline = after(timerOf(agenda, topic), timeout);
    agenda.wake(deadline);
    if (isPast(agenda, deadline)) {
      const wait = explainWait(agenda.scratch, first, awaitingComparison(first)).message;
      const failure = reason('TimedOut', first.name, formatDuration(timeout), wait);
      return { is: 'failed', reason: failure, culprits: [first, ...others] };
    }
    if (count < Math.min(MOST_ASKED, willing.length)) agenda.wake({ at: askedAt + count * SOON });
  }
  if (held) return { is: 'held', reason: held };
  return done ? { is: 'done' } : { is: 'waiting', reason: awaitingPins(agenda, [...awaited]) };
}

/** Why no answer can be expected for now, if that is so. No timeout counts then, and the other pins grow old. */
function awaitSource(
  agenda: Agenda,
  asked: readonly Member[],
  closedWindow: Situation['closedWindow'],
): Reason | undefined {
  for (const member of asked) {
    const { name, uid, comparison } = member;
    const window = closedWindow(member);
    // An error from before we asked may be long past.
    const wasAsked = isFresh(agenda, member) || agenda.scratch.timers.has(`outage ${uid}`);
    const outage = comparison.error?.isOutage && wasAsked ? comparison.error.message : undefined;
    if (!window?.isIgnored && outage === undefined) continue;
    agenda.scratch.pinsAreOld = true;
    if (window?.isIgnored) return reason('SyncWindow', name, window.description);
    recheckOutage(agenda, member);
    return reason('SourceUnavailable', name, outage ?? '');
  }
  return undefined;
}

/** Whether an Application follows a pinned stream, and was last compared with another revision of it. */
export function showsOtherThan(
  pins: ReadonlyMap<string, Pin>,
  { streams, comparison }: Member,
  revisions: readonly string[] = comparison.revisions,
): boolean {
  return streams.some(({ key }, source) => {
    const pin = pins.get(key);
    return pin !== undefined && !isSameRevision(pin.revision, revisions[source]);
  });
}

function awaitingPins({ scratch }: Moment, awaited: readonly Member[]): Reason {
  const [first] = awaited;
  if (first?.skipReconcile) return awaitingComparison(first);
  const wait = reason('Pinning', listed(awaited.map(({ name }) => name)) || 'more Applications');
  return first ? explainWait(scratch, first, wait) : wait;
}

/** Each stream's members in the order in which to ask them: by wave, and within it those that rendered last time. */
function followersOf(waves: readonly Pinners[]): Followers[] {
  const streams = new Map<string, Followers>();
  const failed = (member: Member): number => Number(member.comparison.error !== undefined);
  for (const { timeout, members } of waves) {
    for (const member of members.toSorted((a, b) => failed(a) - failed(b))) {
      for (const stream of member.streams) {
        const followers = streams.get(stream.key) ?? { stream, timeout, members: [] };
        if (followers.members.at(-1) !== member) followers.members.push(member);
        streams.set(stream.key, followers);
      }
    }
  }
  return [...streams.values()];
}
