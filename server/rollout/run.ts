import { advance, type Front } from './advance';
import type { Agenda } from './agenda';
import { setAside, takeBackClaims } from './aside';
import { awaitLastSyncs, findEnding, findFix, findLoss } from './ending';
import { Gates } from './gates';
import { lookAhead } from './observe';
import { pauseOf } from './pause';
import { statusOf } from './phase';
import type { Reason } from './reasons';
import { ended, isRollback, type FrozenRollout } from './record';
import { rollsOf, type Roll } from './roll';
import { seatsByWave, type Note } from './seat';
import { deferralOf, type Situation } from './situation';
import { findNewerChange } from './supersede';
import { enterProgress } from './tally';
import { Timeouts } from './timeouts';
import { checkBefore, driveWave } from './wave';
import type { Bench } from './wave-context';

/** What a step found besides the record. */
export interface Report {
  /** By UID. */
  notes: ReadonlyMap<string, Note>;
  newerChange: boolean;
}

/** One step of a frozen rollout: judge its members, decide whether it goes on, act, and say where it stands. */
export function run(agenda: Agenda, situation: Situation, before: FrozenRollout): { rollout: FrozenRollout } & Report {
  const bench = contextOf(agenda, situation, before);
  const rolls = gatherWaves(bench, before);
  const seats = rolls.flatMap((roll) => roll.seats);
  const lost = findLoss(before, rolls, situation.members);
  const front = advance(bench, before, rolls, lost !== undefined);
  const record = (): FrozenRollout => enterProgress(before, { rolls, gates: bench.gates }, front.wave, agenda.now);

  const fix = findFix(bench, before, front, seats);
  const ending = findEnding(bench, record(), { rolls, front, lost, fix });
  if (ending) agenda.inquiries.clear();
  const pause = situation.paused ? pauseOf(situation) : undefined;
  const checking = act(bench, rolls, front, pause ?? ending?.reason ?? front.doubt?.reason);

  const rollout = record();
  const notes = new Map<string, Note>();
  for (const { member, note } of seats) if (note) notes.set(member.uid, note);
  const report = { notes, newerChange: !isRollback(before) && (fix ?? findNewerChange(agenda, seats)) !== undefined };
  const awaited = ending
    ? awaitLastSyncs(bench, before, ending, [...front.stands.keys(), ...rolls.flatMap(({ aside }) => aside)])
    : [];
  if (ending && awaited.length === 0)
    return { ...report, rollout: ended(rollout, ending.phase, ending.reason, agenda.now) };

  const status = statusOf(before, { pause, ending, awaited, checking, front, seats: rolls[front.wave]?.seats ?? [] });
  const askedApproval = status.reason.code === 'AwaitingApproval' ? front.wave : rollout.askedApproval;
  return { ...report, rollout: { ...rollout, ...status, askedApproval } };
}

function contextOf(agenda: Agenda, situation: Situation, rollout: FrozenRollout): Bench {
  return {
    agenda,
    situation,
    timeouts: new Timeouts(agenda, rollout.startedAt, situation.watchingSince),
    gates: new Gates(rollout),
    isDeferred: deferralOf(situation),
    rolloutName: rollout.name,
    givesWay: rollout.plan.onNewChange !== 'ignore',
  };
}

/** Who is in each wave, once those that are held or deferred have been set aside. */
function gatherWaves(bench: Bench, rollout: FrozenRollout): Roll[] {
  const { members } = bench.situation;
  const everyone = seatsByWave(rollout, members);
  for (const seats of everyone.slice(rollout.wave)) setAside(bench, seats);
  const rolls = rollsOf(rollout, everyone, members);
  for (const { aside } of rolls) takeBackClaims(bench.agenda, aside);
  return rolls;
}

/** With a reason to `stop`, nothing new starts. Returns the `before` check that is waited for, if there is one. */
function act(
  bench: Bench,
  rolls: readonly Roll[],
  { wave, stands }: Front,
  stop: Reason | undefined,
): Reason | undefined {
  const [present, ...later] = rolls.slice(wave);
  if (!present) return undefined;
  const checking = stop ? undefined : checkBefore(bench, present, stands);
  driveWave(bench, present, stands, stop ?? checking);
  if (!stop) for (const { seats } of later) for (const seat of seats) lookAhead(bench.agenda, seat);
  return checking;
}
