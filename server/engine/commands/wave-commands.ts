import type { Promote } from '../../contract/commands';
import type { HistoryView } from '../../contract/history';
import type { Placement, Wave } from '../../plan/placement/plan';
import { asCapped } from '../memory/caps';
import { hasEnded, isFrozen, isRollback, type AuditEntry, type Request } from '../model/rollout';
import type { Snapshot } from '../model/snapshot';
import { inLane, isWave, pinOfWave, type StoppedWave } from '../model/stops';
import { changing, refuseIf, unchanged, type Decision } from './decision';
import { objectionToOpening, objectionToRepeating, objectionToSteering } from './objections';
import { CommandRefused } from './refusal';
import { requestedTarget } from './revision';
import { ask, nextName } from './rollout-commands';

/** The commands for one wave. It is that wave of every lane, unless the audit entry names one. */

/** Wave names have 63 characters, and the scope must stay under 256 KiB. */
const MOST_STOPS = 200;

export function pauseWave(snapshot: Snapshot, weight: number, entry: AuditEntry): Decision {
  const { pausedWaves } = snapshot.stops;
  const wave = waveOf(snapshot, weight);
  if (pausedWaves.some((stop) => isWave(stop, wave) && (stop.lane ?? entry.lane) === entry.lane))
    return unchanged(entry.rollout);
  refuseIf(objectionToSteering(snapshot));
  return changing({ pausedWaves: withStop(pausedWaves, { name: wave.name, weight, lane: entry.lane }) }, entry);
}

export function resumeWave(snapshot: Snapshot, weight: number, entry: AuditEntry): Decision {
  const pausedWaves = without(snapshot, snapshot.stops.pausedWaves, weight, entry);
  return pausedWaves ? changing({ pausedWaves }, entry) : unchanged(entry.rollout);
}

export function releaseWave(snapshot: Snapshot, weight: number, entry: AuditEntry): Decision {
  const pinnedWaves = without(snapshot, snapshot.stops.pinnedWaves, weight, entry);
  return pinnedWaves ? changing({ pinnedWaves }, entry) : unchanged(entry.rollout);
}

export function promote(snapshot: Snapshot, command: Promote, entry: AuditEntry, history?: HistoryView): Decision {
  const { latest, stops, paused, members } = snapshot;
  const { wave: weight, revision } = command;
  const wave = waveOf(snapshot, weight);
  const own = wave.placements.flatMap(({ member }) => members.get(member.uid) ?? []);
  const terms = {
    action: 'promote',
    by: entry.by,
    after: latest?.name,
    wave: weight,
    despitePause: paused || undefined,
  } as const;
  const pinned = pinOfWave(snapshot, wave);
  if (revision === undefined) {
    refuseIf(command.stream && 'A source was given, but no revision for it.');
    refuseIf(objectionToPromotion(snapshot, wave) ?? objectionToRepeating(snapshot, 'promotion'));
    refuseIf(pinned && `${wave.name} is pinned. Release it first, or name a revision.`);
    const hasPins = isFrozen(latest) && !isRollback(latest);
    refuseIf(hasPins ? undefined : `${latest?.name ?? 'It'} has no revisions to promote. Name a revision.`);
    return ask(snapshot, { ...terms, samePins: true }, entry);
  }

  const isSame = (request: Request | undefined): boolean =>
    request?.wave === weight && request.pin?.revision === revision;
  if (pinned && isSame(latest?.next)) return unchanged(nextName(snapshot));
  const stands = latest && !latest.next && (!hasEnded(latest) || latest.phase === 'Promoted');
  if (pinned && stands && isSame(latest.request)) return unchanged(latest.name);
  refuseIf(objectionToPromotion(snapshot, wave));
  const target = requestedTarget(own, { ...command, exact: true }, undefined, history ?? { rollouts: [], deeds: [] });
  if (!target || target.isDry)
    throw new CommandRefused('not-applicable', 'Argo CD hydrates only the newest dry commit. Promote a rollout.');
  const others = stops.pinnedWaves.filter((stop) => !isWave(stop, wave) || stop.lane !== entry.lane);
  return {
    ...ask(snapshot, { ...terms, pin: { key: target.key, revision, headOnly: false } }, entry),
    scope: { pinnedWaves: withStop(others, { name: wave.name, weight, lane: entry.lane, revision }) },
  };
}

export function objectionToPromotion(snapshot: Snapshot, { name, placements }: Wave): string | undefined {
  const isFree = ({ member }: Placement): boolean => !snapshot.held.has(member.name);
  return (
    objectionToOpening(snapshot, 'promotion') ??
    (placements.some(isFree) ? undefined : `${name} has no Application that is not held.`)
  );
}

/** The waves as people see them. */
export function wavesOf({ plan, basis }: Snapshot): Wave[] {
  return (plan && basis ? asCapped(plan, basis) : plan)?.waves ?? [];
}

/** While the annotations have an error, an open rollout goes on with waves that only its plan knows. */
function waveOf(snapshot: Snapshot, weight: number): Wave {
  const frozen = snapshot.basis?.plan.waves.map((wave) => ({ ...wave, placements: [] })) ?? [];
  const wave = [...wavesOf(snapshot), ...frozen].find((each) => each.weight === weight);
  if (!wave) throw new CommandRefused('not-applicable', `There is no wave of weight ${weight}.`);
  return wave;
}

function withStop<Stop extends StoppedWave>(stops: readonly Stop[], stop: Stop): Stop[] {
  refuseIf(stops.length < MOST_STOPS ? undefined : `At most ${MOST_STOPS} waves can be paused, and as many pinned.`);
  return [...stops, stop];
}

/** Undefined if none is for that wave, which may be gone by now. */
function without<Stop extends StoppedWave>(
  snapshot: Snapshot,
  stops: readonly Stop[],
  weight: number,
  { lane }: AuditEntry,
): Stop[] | undefined {
  const wave = wavesOf(snapshot).find((each) => each.weight === weight) ?? { name: '', weight };
  const meant = (lane === undefined ? stops : inLane(stops, lane)).filter((stop) => isWave(stop, wave));
  const isForAll = lane !== undefined && meant.some((stop) => stop.lane === undefined);
  refuseIf(isForAll ? 'That holds for all lanes. Lift it without naming a lane.' : undefined);
  return meant.length > 0 ? stops.filter((stop) => !meant.includes(stop)) : undefined;
}
