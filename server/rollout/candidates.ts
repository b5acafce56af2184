import type { Member } from '../argocd/member';
import { isRunning } from '../argocd/operation';
import { formatDuration } from '../config/duration';
import type { Plan, Prospect } from '../plan/plan';
import { planScope } from '../plan/plan-waves';
import type { Agenda } from './agenda';
import { isPast } from './deadline';
import { isComparedAtPins } from './evidence';
import { basesOf, memoryIn } from './inheritance';
import { make } from './moves';
import { assess, observe } from './observe';
import type { HoldUp } from './obstacle';
import { reason, type Reason } from './reasons';
import { isSetAside, type FrozenRollout } from './record';
import { explainWait } from './scratch';
import { seatsByWave, update, type Seat } from './seat';
import { placeable, type Situation } from './situation';
import { track } from './track';

/** A candidate that takes longer to answer is passed over, if the cap has another that is known to change. */
const PATIENCE = 15_000;

/** One that is `presumed` unchanged may be synced after all, so it gets no free place in a capped wave. */
type Outcome = Prospect['is'] | 'presumed' | Doubt;

/** `askedAt` is absent while it queues behind other examinations. */
type Doubt = { is: 'held'; reason: Reason } | { is: 'waiting'; reason: Reason; askedAt?: number };

/**
 * A canary that does not change proves nothing. So the candidates of capped rules are examined at the pins, and the
 * plan is made again with what was found. `draftOf` freezes a plan without storing it. `outrun`: the head moved on before
 * enough of them were seen at the pins, so those are to be taken anew.
 */
export function placeCandidates(
  agenda: Agenda,
  situation: Situation,
  plan: Plan,
  draftOf: (plan: Plan) => FrozenRollout,
): { is: 'done'; plan: Plan } | { is: 'outrun' } | HoldUp {
  const { parsed, members, setting } = situation;
  const isCandidate = ({ member }: { member: Member }): boolean => plan.candidates.has(member.uid);
  const wave = plan.waves.find(({ placements }) => placements.some(isCandidate));
  if (!wave) return { is: 'done', plan };

  const placements = [...plan.waves.flatMap((each) => each.placements), ...plan.leftOut].filter(isCandidate);
  const draft = draftOf({ ...plan, waves: [{ ...wave, waitFor: 'synced', placements }], leftOut: [] });
  const findings = new Map<string, Outcome>();
  // Those that are likely to change go first, while the head is still at the pins.
  const isSynced = ({ member }: Seat): number => Number(member.comparison.status === 'Synced');
  for (const seat of seatsByWave(draft, members)
    .flat()
    .sort((a, b) => isSynced(a) - isSynced(b))) {
    findings.set(seat.member.uid, examineCandidate(agenda, situation, seat, draft.name));
  }
  for (const finding of findings.values()) {
    if (typeof finding === 'string' || finding.is !== 'waiting') continue;
    const patience = { at: (finding.askedAt ?? Infinity) + PATIENCE };
    agenda.wake(patience);
    if (!isPast(agenda, patience)) return finding;
  }

  const floorOf = floorsIn(situation, plan, wave.weight);
  const prospectOf = (member: Member): Prospect => {
    const finding = findings.get(member.uid);
    return { is: typeof finding === 'string' && finding !== 'presumed' ? finding : 'doubtful', floor: floorOf(member) };
  };
  const placed = planScope(parsed, [...members.values()], { ...setting, prospectOf }) ?? plan;
  for (const member of placed.undecided) {
    const doubt = findings.get(member.uid);
    if (doubt === 'doubtful' && !draft.request?.pin && !draft.request?.samePins) return { is: 'outrun' };
    if (typeof doubt !== 'object') continue;
    if (doubt.is === 'held') return doubt;
    const timeout = { at: (doubt.askedAt ?? agenda.now) + wave.timeout };
    agenda.wake(timeout);
    if (!isPast(agenda, timeout)) return doubt;
    const failure = reason('TimedOut', member.name, formatDuration(wave.timeout), doubt.reason.message);
    return { is: 'failed', reason: failure, culprits: [member] };
  }
  return { is: 'done', plan: placed };
}

function examineCandidate(agenda: Agenda, situation: Situation, seat: Seat, rollout: string): Outcome {
  const { member, frozen } = seat;
  if (isSetAside(seat.progress)) return 'setAside';
  if (frozen.unproved) return frozen.unproved === 'failed' ? 'failed' : 'unproved';
  update(seat, { differed: false });
  track(seat);
  if (seat.progress.touched || seat.progress.mustSync || frozen.forced) return 'changing';

  const stand = assess(agenda, situation, seat, () => ({ is: 'nothing' }));
  if (stand.is === 'passed') return stand.presumed ? 'presumed' : 'unchanged';
  if (!isRunning(member.operation) && !isComparedAtPins(seat) && observe(agenda, seat).is === 'doubtful')
    return 'doubtful';
  if (seat.progress.differed || (stand.is !== 'held' && stand.is !== 'working')) return 'changing';
  const isAsked = !stand.move || make(agenda, seat, stand.move, rollout);
  const topic = `candidate ${member.uid}`;
  if (stand.is === 'held') {
    agenda.stopTimer(topic);
    return { is: 'held', reason: stand.reason };
  }
  const askedAt = isAsked || agenda.scratch.timers.has(topic) ? agenda.startTimer(topic).since : undefined;
  return { is: 'waiting', reason: explainWait(agenda.scratch, member, stand.reason), askedAt };
}

/**
 * A new canary must not carry a change round whatever stopped it. So no member moves ahead of a gate that the last rollout
 * did not pass, and none moves forward at all while a candidate, or a member that it would overtake, is unproved. What
 * stands before the first cap stops every candidate alike, and must not keep the cap from finding one that changes.
 */
function floorsIn(situation: Situation, plan: Plan, firstCap: number): (member: Member) => number | undefined {
  const memoryOf = memoryIn(situation);
  const unpassed = basesOf(situation).flatMap((basis) => basis.plan.waves.slice(basis.wave));
  const gates = unpassed
    .filter(({ approval, before }) => approval || before.length > 0)
    .map(({ weight }) => weight)
    .sort((a, b) => a - b);
  const stops = placeable(plan, situation.members)
    .flat()
    .flatMap((member) => {
      const { unproved, weight = firstCap } = memoryOf(member);
      return unproved ? [plan.candidates.has(member.uid) ? firstCap : weight] : [];
    });
  const [firstStop] = stops.filter((weight) => weight >= firstCap).sort((a, b) => a - b);
  return (member) => {
    const { unproved, weight } = memoryOf(member);
    if (unproved || weight === undefined) return undefined;
    return firstStop !== undefined && firstStop <= weight ? weight : gates.findLast((gate) => gate <= weight);
  };
}
