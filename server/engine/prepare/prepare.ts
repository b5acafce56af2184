import type { Member } from '../../argocd/application/member';
import { isSameRevision } from '../../argocd/sources';
import { reason, type Reason } from '../../contract/reasons';
import type { Plan } from '../../plan/placement/plan';
import { basesOf, findMoveSinceBasis, memoryIn } from '../memory/inheritance';
import type { ManagementState } from '../model/management';
import { pauseOf } from '../model/pause';
import { ended, type Pin, type Request, type Rollout } from '../model/rollout';
import { deferralOf, placeable, type Snapshot } from '../model/snapshot';
import type { StepOutput } from '../model/step-output';
import { awaitSets } from '../relations/groups';
import { examineOthers, findAhead } from './await-dependencies';
import { placeCandidates } from './candidates';
import { isSkippedBy } from './carried-over';
import { freeze, repeats } from './freeze';
import { awaitSet, heldUp } from './hold-ups';
import { takeHydratedPins } from './hydration';
import { isUnfinished } from './notice';
import { outcomeOf } from './obstacle';
import { requestedPins, takePins, type Pinners, type Pinning } from './pin';
import { preparePromotion } from './promotion';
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
  const moved = request?.samePins ? findMoveSinceBasis(snapshot, false) : undefined;
  if (moved) return ended(rollout, 'Superseded', moved, now);
  if (request?.wave !== undefined)
    return preparePromotion(output, snapshot, management, { ...rollout, request }, request.wave);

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

  const settled = settle(output, snapshot);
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
    // A comparison that has changed meanwhile may be of a commit that came after the pins.
    const isAsBefore = (member: Member): boolean =>
      outcomeOf(member) === outcomeOf(settled.members.get(member.uid) ?? member);
    output.transient.dismissed = new Map(
      placed
        .flat()
        .filter(isAsBefore)
        .map((member) => [member.uid, outcomeOf(member)]),
    );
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
