import type { Member } from '../argocd/member';
import { isOutage } from '../argocd/outage';
import type { AppSet } from '../argocd/set';
import { isSameRevision } from '../argocd/sources';
import { formatDuration } from '../config/duration';
import type { Plan } from '../plan/plan';
import { DEFAULT_TIMEOUT } from '../plan/settings';
import type { Agenda } from './agenda';
import { examineOthers, findAhead } from './await-others';
import { placeCandidates } from './candidates';
import { after, isPast, timerOf } from './deadline';
import { freeze, repeats } from './freeze';
import { takeHydratedPins } from './hydration';
import { basesOf, setSincePins } from './inheritance';
import { isSkippedBy } from './legacy';
import { isUnfinished } from './notice';
import { generatorObstacle, obstacleOf, outcomeOf, type HoldUp } from './obstacle';
import { pauseOf } from './pause';
import { takePins, type Pinners, type Pinning } from './pin';
import { reason } from './reasons';
import { ended, messageOn, type FrozenRollout, type Pin, type Request, type Rollout } from './record';
import { awaitSets } from './regroup';
import { explainRepins, movePins, pinAnew, reviewPins } from './repin';
import { explainWait } from './scratch';
import { settle, unsettle } from './settle';
import { deferralOf, placeable, type Mandate, type Situation } from './situation';

/** Takes an open rollout from Preparing to its frozen plan. */
export function prepare(
  agenda: Agenda,
  situation: Situation,
  mandate: Extract<Mandate, { is: 'given' }>,
  open: Rollout,
): Rollout {
  const rollout = workTowardsPlan(agenda, situation, mandate, open);
  const wait = rollout.plan ? rollout.reason : explainRepins(agenda, situation, rollout.reason);
  return wait === rollout.reason ? rollout : { ...rollout, phase: 'Waiting', reason: wait };
}

function workTowardsPlan(
  agenda: Agenda,
  situation: Situation,
  mandate: Extract<Mandate, { is: 'given' }>,
  rollout: Rollout,
): Rollout {
  const { now, members, basis } = situation;
  const { plan } = mandate;
  const { request, next } = rollout;
  if (next) return ended(rollout, 'Superseded', reason('Requested', next.by, next.action), now);
  if (situation.paused) {
    unsettle(agenda);
    return { ...rollout, phase: 'Paused', reason: pauseOf(situation) };
  }
  const returned = request?.samePins ? setSincePins(situation) : undefined;
  if (returned !== undefined) return ended(rollout, 'Superseded', reason('Regrouped', returned), now);

  // A revision that has to be the head is held against it now, not after a wait for other sets.
  const mayWait = mandate.policy.group !== undefined || situation.dependencies.length > 0;
  // But a dry commit cannot be pinned once the head has left it.
  const isDry = ({ hydration, streams }: Member): boolean =>
    hydration !== undefined && streams[0]?.key === request?.pin?.key;
  const unverified = mayWait && request?.pin?.headOnly && ![...members.values()].some(isDry) ? request.pin : undefined;
  const ahead = unverified ? undefined : (awaitSets(agenda, situation) ?? findAhead(situation));
  if (ahead) {
    // Whatever is pinned during a wait would be old by its end.
    unsettle(agenda);
    agenda.scratch.repins = undefined;
    return { ...rollout, phase: 'Waiting', reason: ahead };
  }

  const settled = settle(agenda, situation.sets, members);
  if ('awaited' in settled) return awaitSet(agenda, situation, plan, rollout, settled.awaited);

  const placed = placeable(plan, members);
  const autoSynced = placed.flat().find(({ autoSync }) => autoSync);
  if (autoSynced) return { ...rollout, phase: 'Preparing', reason: reason('AutoSync', autoSynced.name) };
  if (placed.every((wave) => wave.length === 0)) return ended(rollout, 'Aborted', reason('NoApplications'), now);
  const { pins } = agenda.scratch;
  for (const pin of requestedPins(request, basis, placed.flat())) pins.set(pin.key, pin);
  const ask = (): Pinning => {
    const pinners = askedForPins(situation, plan, request, pins);
    const hydrating = takeHydratedPins(agenda, pinners);
    return hydrating.is === 'done' ? takePins(agenda, situation, pinners) : hydrating;
  };
  // A pin can show that a skip no longer covers its member, whose other streams then need pins too.
  const first = ask();
  const pinning = first.is === 'done' ? ask() : first;
  if (pinning.is !== 'done') return heldUp(situation, rollout, pinning);

  const head = pins.get(request?.pin?.key ?? '');
  if (request?.pin?.headOnly && !isSameRevision(request.pin.revision, head?.dry ?? head?.revision)) {
    return ended(rollout, 'Failed', reason('NotTheHead', request.pin.revision), now);
  }

  if (request && unverified) {
    agenda.stepAgain();
    return { ...rollout, request: { ...request, pin: { ...unverified, headOnly: false } } };
  }

  const freezeAs = (layout: Plan): ReturnType<typeof freeze> =>
    freeze(situation, { ...mandate, plan: layout }, settled.members, [...pins.values()], request);
  const placing = placeCandidates(agenda, situation, plan, (draft) => ({ ...rollout, ...freezeAs(draft) }));
  if (placing.is === 'outrun') return pinAnew(agenda, rollout);
  if (placing.is !== 'done') return heldUp(situation, rollout, placing);

  const frozen = freezeAs(placing.plan);
  const mayRepeat = request !== undefined || ['Returned', 'Recovered'].includes(rollout.trigger.code);
  if (!mayRepeat && !basesOf(situation).some(isUnfinished) && repeats(frozen.plan, situation)) {
    agenda.scratch.dismissed = new Map(placed.flat().map((member) => [member.uid, outcomeOf(member)]));
    return ended(rollout, 'Superseded', reason('NothingNew'), now);
  }
  const unseen = examineOthers(agenda, situation);
  if (unseen) return { ...rollout, phase: 'Waiting', reason: unseen };
  const review = request?.pin || request?.samePins ? 'stand' : reviewPins(agenda, situation);
  if (review !== 'stand') {
    agenda.scratch.repins = (agenda.scratch.repins ?? 0) + 1;
    return review === 'outrun' ? pinAnew(agenda, rollout) : movePins(agenda, rollout, review);
  }
  agenda.scratch.dismissed.clear();
  return { ...rollout, ...frozen, phase: 'Running', frozenAt: now };
}

/** A generator that fails is waited for as long as a member of the first wave would be. An outage has no timeout. */
function awaitSet(agenda: Agenda, { members, now }: Situation, plan: Plan, rollout: Rollout, set: AppSet): Rollout {
  const { uid, name, error } = set;
  const wait = explainWait(
    agenda.scratch,
    set,
    error === undefined ? reason('Settling', name) : reason('GeneratorError', name, error),
  );
  const topic = `generator ${uid}`;
  if (error === undefined || isOutage(error)) {
    agenda.stopTimer(topic);
    return { ...rollout, phase: error === undefined ? 'Preparing' : 'Waiting', reason: wait };
  }
  const { timeout = DEFAULT_TIMEOUT } = plan.waves[0] ?? {};
  const deadline = after(timerOf(agenda, topic), timeout);
  agenda.wake(deadline);
  if (!isPast(agenda, deadline)) return { ...rollout, phase: 'Preparing', reason: wait };
  const failure = reason('GeneratorTimedOut', name, formatDuration(timeout), error);
  return { ...ended(rollout, 'Failed', failure, now), obstacle: generatorObstacle(set, members) };
}

function heldUp({ members, now }: Situation, rollout: Rollout, holdUp: HoldUp): Rollout {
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
  situation: Situation,
  plan: Plan,
  request: Request | undefined,
  pins: ReadonlyMap<string, Pin>,
): Pinners[] {
  const { members, held } = situation;
  const isDeferred = deferralOf(situation);
  const isSetAside = (member: Member): boolean =>
    held.has(member.name) ||
    isDeferred(member) ||
    isSkippedBy(
      request,
      member,
      member.streams.map(({ key }) => pins.get(key)?.revision ?? ''),
    );
  const skippedBefore = new Set(
    basesOf(situation).flatMap((basis) =>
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
function requestedPins(request: Request | undefined, basis: FrozenRollout | undefined, members: Member[]): Pin[] {
  if (!request) return [];
  const streams = new Map(members.flatMap((member) => member.streams.map((stream) => [stream.key, stream])));
  if (request.samePins) return (basis?.plan.pins ?? []).filter(({ key }) => streams.has(key));
  const { pin } = request;
  const stream = pin && !pin.headOnly && streams.get(pin.key);
  return stream ? [{ ...stream, revision: pin.revision }] : [];
}
