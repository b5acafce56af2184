import type { Member } from '../argocd/member';
import { isSameRevision } from '../argocd/sources';
import type { Plan } from '../plan/plan';
import type { Agenda } from './agenda';
import { freeze, repeats } from './freeze';
import { isSkippedBy } from './legacy';
import { isUnfinished } from './notice';
import { obstacleOf, outcomeOf } from './obstacle';
import { takePins, type Pinning } from './pin';
import { reason } from './reasons';
import { ended, messageOn, type FrozenRollout, type Pin, type Request, type Rollout } from './record';
import { settle, unsettle } from './settle';
import { membersByWave, type Mandate, type Situation } from './situation';

/** Takes an open rollout from Preparing to its frozen plan. */
export function prepare(
  agenda: Agenda,
  situation: Situation,
  mandate: Extract<Mandate, { is: 'given' }>,
  rollout: Rollout,
): Rollout {
  const { now, members, basis } = situation;
  const { set, plan } = mandate;
  const { request, next } = rollout;
  if (next) return ended(rollout, 'Superseded', reason('Requested', next.by, next.action), now);
  if (situation.paused) {
    unsettle(agenda);
    return { ...rollout, phase: 'Paused', reason: reason('Paused', situation.scope) };
  }

  const settled = settle(agenda, set, members);
  if (!settled) {
    const wait = set.error === undefined ? reason('Settling', set.name) : reason('GeneratorError', set.name, set.error);
    return { ...rollout, phase: 'Preparing', reason: agenda.explain(set, wait) };
  }

  const placed = membersByWave(plan, members);
  if (placed.every((wave) => wave.length === 0)) return ended(rollout, 'Aborted', reason('NoApplications'), now);
  const { pins } = agenda.scratch;
  for (const pin of requestedPins(request, basis, placed.flat())) pins.set(pin.key, pin);
  const ask = (): Pinning => takePins(agenda, askedForPins(situation, plan, request, pins));
  // A pin can show that a skip no longer covers its member, whose other streams then need pins too.
  const first = ask();
  const pinning = first.is === 'done' ? ask() : first;
  if (pinning.is === 'waiting') return { ...rollout, phase: 'Preparing', reason: pinning.reason };
  if (pinning.is === 'failed') {
    return {
      ...ended(rollout, 'Failed', pinning.reason, now),
      obstacle: obstacleOf(pinning.culprits, members),
      messages: [messageOn(pinning.culprits[0].name, pinning.reason)],
    };
  }

  if (request?.pin?.headOnly && !isSameRevision(request.pin.revision, pins.get(request.pin.key)?.revision)) {
    return ended(rollout, 'Failed', reason('NotTheHead', request.pin.revision), now);
  }

  const frozen = freeze(situation, mandate, settled, [...pins.values()], request);
  const mayRepeat = request !== undefined || rollout.trigger.code === 'Returned';
  if (basis && !mayRepeat && !isUnfinished(basis) && repeats(frozen.plan, basis)) {
    agenda.scratch.dismissed = new Map(placed.flat().map((member) => [member.uid, outcomeOf(member)]));
    return ended(rollout, 'Superseded', reason('NothingNew'), now);
  }
  agenda.scratch.dismissed.clear();
  return { ...rollout, ...frozen, phase: 'Running', frozenAt: now };
}

/** A member is often set aside because it cannot be compared. So it is not asked, or only if no other can be. */
function askedForPins(
  { members, held, basis }: Situation,
  plan: Plan,
  request: Request | undefined,
  pins: ReadonlyMap<string, Pin>,
): { timeout: number; members: Member[] }[] {
  const isSetAside = (member: Member): boolean =>
    held.has(member.name) ||
    isSkippedBy(
      request,
      member,
      member.streams.map(({ key }) => pins.get(key)?.revision ?? ''),
    );
  const skippedBefore = new Set(
    basis?.plan.members.filter((_, index) => basis.progress[index]?.state === 'skipped').map(({ uid }) => uid),
  );
  const placed = membersByWave(plan, members);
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
