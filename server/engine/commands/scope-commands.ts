import type { Member } from '../../argocd/application/member';
import { isPausedItself, isStopped, obeyingPause, pauseOf, pausing } from '../model/pause';
import type { AuditEntry } from '../model/rollout';
import type { Snapshot } from '../model/snapshot';
import { amended, changing, refuseIf, unchanged, type Decision } from './decision';
import { objectionToSteering } from './objections';
import { CommandRefused } from './refusal';

/** Pause and hold outlast rollouts, so they are written to the scope. */

/** Names may have 253 characters, and the scope must stay under 256 KiB. */
export const MOST_HELD = 500;

/** For all lanes, unless the entry names one. */
export function pause(snapshot: Snapshot, entry: AuditEntry): Decision {
  const { latest } = snapshot;
  const whole = isPausedItself(snapshot) ? undefined : { paused: true };
  const scope = entry.lane === undefined ? whole : pausing(snapshot);
  if (latest && snapshot.paused && !isStopped(snapshot)) {
    // The scope says so already, and a rollback or a promotion is going on regardless.
    return { ...amended(obeyingPause(obeyingPause(latest, 'request'), 'next'), entry), scope };
  }
  if (!scope) return unchanged(entry.rollout);
  refuseIf(objectionToSteering(snapshot));
  return changing(scope, entry);
}

export function resume(snapshot: Snapshot, entry: AuditEntry): Decision {
  const { paused, pausedBy, stops } = snapshot;
  if (entry.lane === undefined) {
    const hasPause = pausedBy !== undefined || stops.pausedLanes.length > 0;
    if (hasPause) return changing({ paused: false, ...(stops.pausedLanes.length > 0 && { pausedLanes: [] }) }, entry);
  } else if (pausedBy !== undefined) {
    refuseIf('All lanes are paused. Resume the set, without naming a lane.');
  } else if (stops.pausedLanes.includes(entry.lane)) {
    return changing({ pausedLanes: stops.pausedLanes.filter((lane) => lane !== entry.lane) }, entry);
  }
  refuseIf(paused ? pauseOf(snapshot).message : undefined);
  return unchanged(entry.rollout);
}

export function hold(snapshot: Snapshot, name: string, entry: AuditEntry): Decision {
  const { held } = snapshot;
  if (held.has(name)) return unchanged(entry.rollout);
  memberNamed(snapshot, name);
  refuseIf(objectionToSteering(snapshot));
  refuseIf(
    held.size < MOST_HELD ? undefined : `At most ${MOST_HELD} Applications can be held. Leave them out by a rule.`,
  );
  return changing({ held: [...held, name].sort() }, entry);
}

/** A hold outlasts its Application too, so the name need not be a member's. */
export function release(snapshot: Snapshot, name: string, entry: AuditEntry): Decision {
  if (!snapshot.held.has(name)) {
    memberNamed(snapshot, name);
    return unchanged(entry.rollout);
  }
  const held = [...snapshot.held].filter((other) => other !== name);
  return changing({ held }, entry);
}

/** Refuses a name that is not a member's. */
export function memberNamed({ members, scope }: Snapshot, name: string): Member {
  for (const member of members.values()) if (member.name === name) return member;
  throw new CommandRefused('application-not-found', `${scope} has no Application ${name}.`);
}
