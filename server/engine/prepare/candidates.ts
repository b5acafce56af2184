import { mayHideJobChange, type Member } from '../../argocd/application/member';
import { isRunning } from '../../argocd/application/operation';
import { formatDuration } from '../../config/duration';
import { reason, type Reason } from '../../contract/reasons';
import type { Plan, Prospect, WaveSettings } from '../../plan/placement/plan';
import { planScope } from '../../plan/plan-waves';
import { basesOf, basisOf, memoryIn } from '../memory/inheritance';
import { isPast } from '../model/deadline';
import { hasEnded, isCatchUp, isPromotion, isSetAside, type FrozenRollout } from '../model/rollout';
import { placeable, type Snapshot } from '../model/snapshot';
import type { StepOutput } from '../model/step-output';
import { inLane, isWavePaused } from '../model/stops';
import { explainWait } from '../model/transient';
import { isComparedAtPins } from '../sync/evidence';
import { runsByWave, update, type MemberRun } from '../sync/member-run';
import { make } from '../sync/moves';
import { assess, observe } from '../sync/observe';
import { track } from '../sync/track';
import type { HoldUp } from './obstacle';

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
  output: StepOutput,
  snapshot: Snapshot,
  plan: Plan,
  draftOf: (plan: Plan) => FrozenRollout,
): { is: 'done'; plan: Plan } | { is: 'outrun' } | HoldUp {
  const { parsed, members, setting } = snapshot;
  const isCandidate = ({ member }: { member: Member }): boolean => plan.candidates.has(member.uid);
  const wave = plan.waves.find(({ placements }) => placements.some(isCandidate));
  if (!wave) return { is: 'done', plan };

  const placements = [...plan.waves.flatMap((each) => each.placements), ...plan.leftOut].filter(isCandidate);
  const draft = draftOf({ ...plan, waves: [{ ...wave, waitFor: 'synced', placements }], leftOut: [] });
  const findings = new Map<string, Outcome>();
  // Those that are likely to change go first, while the head is still at the pins.
  const isSynced = ({ member }: MemberRun): number => Number(member.comparison.status === 'Synced');
  for (const run of runsByWave(draft, members)
    .flat()
    .sort((a, b) => isSynced(a) - isSynced(b))) {
    findings.set(run.member.uid, examineCandidate(output, snapshot, run, draft.name));
  }
  for (const finding of findings.values()) {
    if (typeof finding === 'string' || finding.is !== 'waiting') continue;
    const patience = { at: (finding.askedAt ?? Infinity) + PATIENCE };
    output.wake(patience);
    if (!isPast(output, patience)) return finding;
  }

  const floorOf = floorsIn(snapshot, plan, wave.weight);
  const prospectOf = (member: Member): Prospect => {
    const finding = findings.get(member.uid);
    return { is: typeof finding === 'string' && finding !== 'presumed' ? finding : 'doubtful', floor: floorOf(member) };
  };
  const whole = planScope(parsed, [...members.values()], { ...setting, prospectOf });
  const placed = whole?.lanes?.get(snapshot.lane) ?? whole ?? plan;
  for (const member of placed.undecided) {
    const doubt = findings.get(member.uid);
    if (doubt === 'doubtful' && !draft.request?.pin && !draft.request?.samePins) return { is: 'outrun' };
    if (typeof doubt !== 'object') continue;
    if (doubt.is === 'held') return doubt;
    const timeout = { at: (doubt.askedAt ?? output.now) + wave.timeout };
    output.wake(timeout);
    if (!isPast(output, timeout)) return doubt;
    const failure = reason('TimedOut', member.name, formatDuration(wave.timeout), doubt.reason.message);
    return { is: 'failed', reason: failure, culprits: [member] };
  }
  return { is: 'done', plan: placed };
}

function examineCandidate(output: StepOutput, snapshot: Snapshot, run: MemberRun, rollout: string): Outcome {
  const { member, frozen } = run;
  if (isSetAside(run.progress)) return 'setAside';
  if (frozen.unproved) return frozen.unproved === 'failed' ? 'failed' : 'unproved';
  update(run, { differed: false });
  track(run);
  if (run.progress.touched || run.progress.mustSync || frozen.forced) return 'changing';

  const assessment = assess(output, snapshot, run, () => ({ is: 'nothing' }));
  if (assessment.is === 'passed') return assessment.presumed ? 'presumed' : 'unchanged';
  if (!isRunning(member.operation) && observe(output, run).is === 'doubtful') {
    if (!isComparedAtPins(run)) return 'doubtful';
    if (mayHideJobChange(member)) return 'presumed';
  }
  if (run.progress.differed || (assessment.is !== 'held' && assessment.is !== 'working')) return 'changing';
  const isAsked = !assessment.move || make(output, run, assessment.move, rollout);
  const topic = `candidate ${member.uid}`;
  if (assessment.is === 'held') {
    output.stopTimer(topic);
    return { is: 'held', reason: assessment.reason };
  }
  const askedAt = isAsked || output.transient.timers.has(topic) ? output.startTimer(topic).since : undefined;
  return { is: 'waiting', reason: explainWait(output.transient, member, assessment.reason), askedAt };
}

/**
 * Returns the function that gives the lowest weight to which a cap may move a member. Making a member the canary must
 * not get a change past whatever stopped it last time. So:
 * - no member moves ahead of an approval, a `before` check or a wave's pause that the last rollout did not pass;
 * - nor does one that is behind, new or only caught up move ahead of any: what it lacks is no news for a canary to try;
 * - none moves forward at all while a candidate, or a member that it would overtake, is unproved;
 * - none moves into a pinned wave, or ahead of it.
 * Waves before the first cap do not count, since they stop every candidate alike.
 */
function floorsIn(snapshot: Snapshot, plan: Plan, firstCap: number): (member: Member) => number | undefined {
  const memoryOf = memoryIn(snapshot);
  const unpassed = basesOf(snapshot).flatMap((basis): WaveSettings[] =>
    isPromotion(basis) ? plan.waves : basis.plan.waves.slice(basis.wave),
  );
  const weightsOfGates = (waves: readonly WaveSettings[]): number[] =>
    waves
      .filter((wave) => wave.approval || wave.before.length > 0 || isWavePaused(snapshot, wave))
      .map(({ weight }) => weight)
      .sort((a, b) => a - b);
  const gates = weightsOfGates(unpassed);
  const allGates = weightsOfGates(plan.waves);
  const known = [...snapshot.members.values()].filter(
    (member) => plan.candidates.has(member.uid) && memoryOf(member).offered,
  );
  const installed = new Set(known.map(({ set }) => set));
  const stops = placeable(plan, snapshot.members)
    .flat()
    .flatMap((member) => {
      const { unproved, weight = firstCap } = memoryOf(member);
      // What a catch-up has given it was released long ago.
      return unproved && !isCatchUp(basisOf(snapshot, member))
        ? [plan.candidates.has(member.uid) ? firstCap : weight]
        : [];
    });
  const [firstStop] = stops.filter((weight) => weight >= firstCap).sort((a, b) => a - b);
  const floorOf = (member: Member): number | undefined => {
    const { unproved, weight, ...memory } = memoryOf(member);
    const basis = basisOf(snapshot, member);
    const behind = memory.behind === true || (!memory.released && !unproved) || isCatchUp(basis);
    // One that an open rollout is syncing has not been left unproved, and has no claim to go first.
    const isLeftUnproved = basis === undefined || hasEnded(basis);
    if (isLeftUnproved && (unproved === 'failed' || (unproved && !behind))) return undefined;
    if (weight === undefined) return installed.has(member.set) ? allGates.at(-1) : undefined;
    if (firstStop !== undefined && firstStop <= weight) return weight;
    return [...gates, ...(behind ? allGates : [])].sort((a, b) => a - b).findLast((gate) => gate <= weight);
  };
  const pinned = inLane(snapshot.stops.pinnedWaves, snapshot.lane).flatMap(({ weight }) =>
    weight >= firstCap ? weight : [],
  );
  return (member) => {
    const { weight } = memoryOf(member);
    const before = pinned.filter((each) => each < (weight ?? Infinity));
    if (before.length === 0) return floorOf(member);
    // The last rule of one that was left out may be the pinned one.
    return weight === Infinity ? Infinity : Math.max(floorOf(member) ?? -Infinity, Math.max(...before) + 1);
  };
}
