import type { AppSet } from '../../argocd/application-set/set';
import type { Member } from '../../argocd/application/member';
import { isOutage } from '../../argocd/outage';
import { isSameRevision } from '../../argocd/sources';
import { formatDuration } from '../../config/duration';
import { reason, type Reason } from '../../contract/reasons';
import type { Plan } from '../../plan/placement/plan';
import { DEFAULT_TIMEOUT } from '../../plan/placement/settings';
import { basesOf, memoryIn, setSincePins } from '../memory/inheritance';
import { after, isPast, timerOf } from '../model/deadline';
import type { ManagementState } from '../model/management';
import { pauseOf } from '../model/pause';
import { ended, messageOn, type Basis, type Pin, type Request, type Rollout } from '../model/rollout';
import { deferralOf, placeable, type Snapshot } from '../model/snapshot';
import type { StepOutput } from '../model/step-output';
import { explainWait } from '../model/transient';
import { awaitSets } from '../relations/groups';
import { examineOthers, findAhead } from './await-dependencies';
import { placeCandidates } from './candidates';
import { isSkippedBy } from './carried-over';
import { freeze, repeats } from './freeze';
import { takeHydratedPins } from './hydration';
import { isUnfinished } from './notice';
import { generatorObstacle, obstacleOf, outcomeOf, type HoldUp } from './obstacle';
import { takePins, type Pinners, type Pinning } from './pin';
import { explainRepins, movePins, pinAnew, reviewPins } from './repin';
import { settle, unsettle } from './settle';

/** Takes an open rollout from Preparing to its frozen plan. */
export function prepare(
  output: StepOutput,
  snapshot: Snapshot,
  management: Extract<ManagementState, { is: 'managed' }>,
  open: Rollout,
): Rollout {
  const rollout = workTowardsPlan(output, snapshot, management, open);
  const wait = rollout.plan ? rollout.reason : explainRepins(output, snapshot, rollout.reason);
  return wait === rollout.reason ? rollout : { ...rollout, phase: 'Waiting', reason: wait };
}

function workTowardsPlan(
  output: StepOutput,
  snapshot: Snapshot,
  management: Extract<ManagementState, { is: 'managed' }>,
  rollout: Rollout,
): Rollout {
  const { now, members, basis } = snapshot;
  const { plan } = management;
  const { request, next } = rollout;
  if (next) return ended(rollout, 'Superseded', reason('Requested', next.by, next.action), now);
  if (snapshot.paused) {
    unsettle(output);
    return { ...rollout, phase: 'Paused', reason: pauseOf(snapshot) };
  }
  const returned = request?.samePins ? setSincePins(snapshot) : undefined;
  if (returned !== undefined) return ended(rollout, 'Superseded', reason('Regrouped', returned), now);

  // If the request's revision has to be the head, that is checked now, before any wait for other sets.
  const mayWait = management.policy.group !== undefined || snapshot.dependencies.length > 0;
  // But a dry commit cannot be pinned once the head has left it.
  const isDry = ({ hydration, streams }: Member): boolean =>
    hydration !== undefined && streams[0]?.key === request?.pin?.key;
  const unverified = mayWait && request?.pin?.headOnly && ![...members.values()].some(isDry) ? request.pin : undefined;
  const ahead =
    findUnmatched(snapshot, plan) ?? (unverified ? undefined : (awaitSets(output, snapshot) ?? findAhead(snapshot)));
  if (ahead) {
    // Whatever is pinned during a wait would be old by its end.
    unsettle(output);
    output.transient.repins = undefined;
    return { ...rollout, phase: 'Waiting', reason: ahead };
  }

  const settled = settle(output, snapshot.sets, members);
  if ('awaited' in settled) return awaitSet(output, snapshot, plan, rollout, settled.awaited);

  const placed = placeable(plan, members);
  const autoSynced = placed.flat().find(({ autoSync }) => autoSync);
  if (autoSynced) return { ...rollout, phase: 'Preparing', reason: reason('AutoSync', autoSynced.name) };
  if (placed.every((wave) => wave.length === 0)) return ended(rollout, 'Aborted', reason('NoApplications'), now);
  const { pins } = output.transient;
  for (const pin of requestedPins(request, basis, placed.flat())) pins.set(pin.key, pin);
  const ask = (): Pinning => {
    const pinners = askedForPins(snapshot, plan, request, pins);
    const hydrating = takeHydratedPins(output, pinners);
    return hydrating.is === 'done' ? takePins(output, snapshot, pinners) : hydrating;
  };
  // A pin can show that a skip no longer covers its member, whose other streams then need pins too.
  const first = ask();
  const pinning = first.is === 'done' ? ask() : first;
  if (pinning.is !== 'done') return heldUp(snapshot, rollout, pinning);

  const head = pins.get(request?.pin?.key ?? '');
  if (request?.pin?.headOnly && !isSameRevision(request.pin.revision, head?.dry ?? head?.revision)) {
    return ended(rollout, 'Failed', reason('NotTheHead', request.pin.revision), now);
  }

  if (request && unverified) {
    output.stepAgain();
    return { ...rollout, request: { ...request, pin: { ...unverified, headOnly: false } } };
  }

  const freezeAs = (layout: Plan): ReturnType<typeof freeze> =>
    freeze(snapshot, { ...management, plan: layout }, settled.members, [...pins.values()], rollout);
  const placing = placeCandidates(output, snapshot, plan, (draft) => ({ ...rollout, ...freezeAs(draft) }));
  if (placing.is === 'outrun') return pinAnew(output, rollout);
  if (placing.is !== 'done') return heldUp(snapshot, rollout, placing);

  const frozen = freezeAs(placing.plan);
  const mayRepeat = request !== undefined || ['Returned', 'Recovered'].includes(rollout.trigger.code);
  if (!mayRepeat && !basesOf(snapshot).some(isUnfinished) && repeats(frozen.plan, snapshot)) {
    output.transient.dismissed = new Map(placed.flat().map((member) => [member.uid, outcomeOf(member)]));
    return ended(rollout, 'Superseded', reason('NothingNew'), now);
  }
  const unseen = examineOthers(output, snapshot);
  if (unseen) return { ...rollout, phase: 'Waiting', reason: unseen };
  const review = request?.pin || request?.samePins ? 'stand' : reviewPins(output, snapshot);
  if (review !== 'stand') {
    output.transient.repins = (output.transient.repins ?? 0) + 1;
    return review === 'outrun' ? pinAnew(output, rollout) : movePins(output, rollout, review);
  }
  output.transient.dismissed.clear();
  return { ...rollout, ...frozen, phase: 'Running', frozenAt: now };
}

/** Weight 0 is only a default. It must not take an Application out of its wave when a rule is mistyped or lost. */
function findUnmatched(snapshot: Snapshot, { waves }: Plan): Reason | undefined {
  const memoryOf = memoryIn(snapshot);
  const moved = waves
    .find(({ weight }) => weight === 0)
    ?.placements.find(({ member, isDefault }) => isDefault && (memoryOf(member).weight ?? 0) > 0);
  return moved && reason('Unmatched', moved.member.name);
}

/** A generator that fails is waited for as long as a member of the first wave would be. An outage has no timeout. */
function awaitSet(output: StepOutput, { members, now }: Snapshot, plan: Plan, rollout: Rollout, set: AppSet): Rollout {
  const { uid, name, error } = set;
  const wait = explainWait(
    output.transient,
    set,
    error === undefined ? reason('Settling', name) : reason('GeneratorError', name, error),
  );
  const topic = `generator ${uid}`;
  if (error === undefined || isOutage(error)) {
    output.stopTimer(topic);
    return { ...rollout, phase: error === undefined ? 'Preparing' : 'Waiting', reason: wait };
  }
  const { timeout = DEFAULT_TIMEOUT } = plan.waves[0] ?? {};
  const deadline = after(timerOf(output, topic), timeout);
  output.wake(deadline);
  if (!isPast(output, deadline)) return { ...rollout, phase: 'Preparing', reason: wait };
  const failure = reason('GeneratorTimedOut', name, formatDuration(timeout), error);
  return { ...ended(rollout, 'Failed', failure, now), obstacle: generatorObstacle(set, members) };
}

function heldUp({ members, now }: Snapshot, rollout: Rollout, holdUp: HoldUp): Rollout {
  if (holdUp.is !== 'failed')
    return { ...rollout, phase: holdUp.is === 'held' ? 'Waiting' : 'Preparing', reason: holdUp.reason };
  return {
    ...ended(rollout, 'Failed', holdUp.reason, now),
    obstacle: obstacleOf(holdUp.culprits, members),
    messages: [messageOn(holdUp.culprits[0].name, holdUp.reason)],
  };
}

/** A member is often set aside because it cannot be compared. So it is not asked, or only if no other can be. */
function askedForPins(
  snapshot: Snapshot,
  plan: Plan,
  request: Request | undefined,
  pins: ReadonlyMap<string, Pin>,
): Pinners[] {
  const { members, held } = snapshot;
  const isDeferred = deferralOf(snapshot);
  const isSetAside = (member: Member): boolean =>
    held.has(member.name) ||
    isDeferred(member) ||
    isSkippedBy(
      request,
      member,
      member.streams.map(({ key }) => pins.get(key)?.revision ?? ''),
    );
  const skippedBefore = new Set(
    basesOf(snapshot).flatMap((basis) =>
      basis.plan.members.filter((_, index) => basis.progress[index]?.state === 'skipped').map(({ uid }) => uid),
    ),
  );
  const placed = placeable(plan, members);
  return [false, true].flatMap((wasSkipped) =>
    plan.waves.map(({ timeout }, wave) => ({
      timeout,
      members: (placed[wave] ?? []).filter(
        (member) => skippedBefore.has(member.uid) === wasSkipped && !isSetAside(member),
      ),
    })),
  );
}

/** The pins that a request fixes without asking Argo CD. */
function requestedPins(request: Request | undefined, basis: Basis | undefined, members: Member[]): Pin[] {
  if (!request) return [];
  const streams = new Map(members.flatMap((member) => member.streams.map((stream) => [stream.key, stream])));
  if (request.samePins) return (basis?.plan.pins ?? []).filter(({ key }) => streams.has(key));
  const { pin } = request;
  const stream = pin && !pin.headOnly && streams.get(pin.key);
  return stream ? [{ ...stream, revision: pin.revision }] : [];
}
