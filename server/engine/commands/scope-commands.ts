import type { Member } from '../../argocd/application/member';
import { isPausedItself, isStopped, obeyingPause, pausing } from '../model/pause';
import type { AuditEntry } from '../model/rollout';
import type { Snapshot } from '../model/snapshot';
import { amended, refuseIf, unchanged, type Decision } from './decision';
import { objectionToSteering } from './objections';
import { CommandRefused } from './refusal';

/** Pause and hold outlast rollouts, so they are written to the scope. */

/** Names may have 253 characters, and the scope must stay under 256 KiB. */
export const MOST_HELD = 500;

export function setPaused(snapshot: Snapshot, paused: boolean, entry: AuditEntry): Decision {
  const { latest } = snapshot;
  if (paused && latest && snapshot.paused && !isStopped(snapshot)) {
    // The scope says so already, and a rollback is going on regardless.
    return { ...amended(obeyingPause(obeyingPause(latest, 'request'), 'next'), entry), scope: pausing(snapshot) };
  }
  if (paused ? isPausedItself(snapshot) : !snapshot.paused) return unchanged(entry.rollout);
  if (paused) refuseIf(objectionToSteering(snapshot));
  return { result: { changed: true, rollout: entry.rollout }, scope: { paused, entry } };
}

export function hold(snapshot: Snapshot, name: string, entry: AuditEntry): Decision {
  const { held } = snapshot;
  if (held.has(name)) return unchanged(entry.rollout);
  memberNamed(snapshot, name);
  refuseIf(objectionToSteering(snapshot));
  refuseIf(
    held.size < MOST_HELD ? undefined : `At most ${MOST_HELD} Applications can be held. Leave them out by a rule.`,
  );
  return { result: { changed: true, rollout: entry.rollout }, scope: { held: [...held, name].sort(), entry } };
}

/** A hold outlasts its Application too, so the name need not be a member's. */
export function release(snapshot: Snapshot, name: string, entry: AuditEntry): Decision {
  if (!snapshot.held.has(name)) {
    memberNamed(snapshot, name);
    return unchanged(entry.rollout);
  }
  const held = [...snapshot.held].filter((other) => other !== name);
  return { result: { changed: true, rollout: entry.rollout }, scope: { held, entry } };
}

/** Refuses a name that is not a member's. */
export function memberNamed({ members, scope }: Snapshot, name: string): Member {
  for (const member of members.values()) if (member.name === name) return member;
  throw new CommandRefused('application-not-found', `${scope} has no Application ${name}.`);
}
