import type { Member } from '../../argocd/application/member';
import type { Stream } from '../../argocd/sources';
import { listed } from '../../common/text';
import { formatDuration } from '../../config/duration';
import { reason, type Reason } from '../../contract/reasons';
import { after, isPast, timerOf, type Moment } from '../model/deadline';
import type { Basis, Pin, Request } from '../model/rollout';
import type { Snapshot } from '../model/snapshot';
import { SOON, type StepOutput } from '../model/step-output';
import { explainWait } from '../model/transient';
import { awaitingComparison, isFresh, recheckOutage, requestRefresh } from '../sync/refresh';
import type { HoldUp } from './obstacle';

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
 * Takes each stream's pin from one confirmed refresh on a member of the earliest wave that follows it, into the transient state. Members
 * are never waited for to agree: in a busy repository they never would.
 */
export function takePins(output: StepOutput, { closedWindow }: Snapshot, waves: readonly Pinners[]): Pinning {
  const awaited = new Set<Member>();
  let held: Reason | undefined;
  let done = true;
  for (const { stream, timeout, members } of followersOf(waves)) {
    if (output.transient.pins.has(stream.key)) continue;
    const topic = `pin ${stream.key}`;
    const askedAt = output.transient.timers.get(topic)?.since ?? output.now;
    const count = Math.min(MOST_ASKED, 1 + Math.floor((output.now - askedAt) / SOON));
    const willing = members.filter((member) => !member.skipReconcile && !closedWindow(member)?.isIgnored);
    const asked = (willing.length > 0 ? willing : members).slice(0, count);

    const answered = asked.find((member) => isFresh(output, member) && !member.comparison.error?.isOutage);
    const wait = answered ? undefined : awaitSource(output, asked, closedWindow);
    if (wait) {
      held ??= wait;
      output.stopTimer(topic);
      continue;
    }
    if (answered) {
      const { error, revisions } = answered.comparison;
      const revision = revisions[answered.streams.findIndex(({ key }) => key === stream.key)];
      if (error || !revision) {
        const cause = error?.message ?? `it resolved no revision for ${stream.repoURL}`;
        return { is: 'failed', reason: reason('ComparisonFailed', answered.name, cause), culprits: [answered] };
      }
      output.transient.pins.set(stream.key, { ...stream, revision });
      continue;
    }

    done = false;
    const [first, ...others] = asked.filter(
      (member) => awaited.has(member) || requestRefresh(output, member, 'queued'),
    );
    if (!first) continue;
    for (const member of [first, ...others]) awaited.add(member);
    const deadline = after(timerOf(output, topic), timeout);
    output.wake(deadline);
    if (isPast(output, deadline)) {
      const wait = explainWait(output.transient, first, awaitingComparison(first)).message;
      const failure = reason('TimedOut', first.name, formatDuration(timeout), wait);
      return { is: 'failed', reason: failure, culprits: [first, ...others] };
    }
    if (count < Math.min(MOST_ASKED, willing.length)) output.wake({ at: askedAt + count * SOON });
  }
  if (held) return { is: 'held', reason: held };
  return done ? { is: 'done' } : { is: 'waiting', reason: awaitingPins(output, [...awaited]) };
}

/** Why no answer can be expected for now, if that is so. No timeout counts then, and the other pins grow old. */
function awaitSource(
  output: StepOutput,
  asked: readonly Member[],
  closedWindow: Snapshot['closedWindow'],
): Reason | undefined {
  for (const member of asked) {
    const { name, uid, comparison } = member;
    const window = closedWindow(member);
    // An error from before we asked may be long past.
    const wasAsked = isFresh(output, member) || output.transient.timers.has(`outage ${uid}`);
    const outage = comparison.error?.isOutage && wasAsked ? comparison.error.message : undefined;
    if (!window?.isIgnored && outage === undefined) continue;
    output.transient.pinsAreOld = true;
    if (window?.isIgnored) return reason('SyncWindow', name, window.description);
    recheckOutage(output, member);
    return reason('SourceUnavailable', name, outage ?? '');
  }
  return undefined;
}

function awaitingPins({ transient }: Moment, awaited: readonly Member[]): Reason {
  const [first] = awaited;
  if (first?.skipReconcile) return awaitingComparison(first);
  const wait = reason('Pinning', listed(awaited.map(({ name }) => name)) || 'more Applications');
  return first ? explainWait(transient, first, wait) : wait;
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

/** The pins that a request fixes without asking Argo CD. */
export function requestedPins(request: Request | undefined, basis: Basis | undefined, members: Member[]): Pin[] {
  if (!request) return [];
  const streams = new Map(members.flatMap((member) => member.streams.map((stream) => [stream.key, stream])));
  if (request.samePins) return (basis?.plan.pins ?? []).filter(({ key }) => streams.has(key));
  const { pin } = request;
  const stream = pin && !pin.headOnly && streams.get(pin.key);
  return stream ? [{ ...stream, revision: pin.revision }] : [];
}
