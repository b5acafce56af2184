import type { Member } from '../argocd/member';
import { isPausedItself, isStopped, obeyingPause, pausing } from '../rollout/pause';
import type { Deed } from '../rollout/record';
import { CommandRefused } from '../rollout/refusal';
import type { Situation } from '../rollout/situation';
import { amended, refuseIf, unchanged, type Decision } from './decision';
import { objectionToSteering } from './objections';

/** Pause and hold outlast rollouts, so they are written to the scope. */

/** Names may have 253 characters, and the scope must stay under 256 KiB. */
export const MOST_HELD = 500;

export function setPaused(situation: Situation, paused: boolean, deed: Deed): Decision {
  const { latest } = situation;
  if (paused && latest && situation.paused && !isStopped(situation)) {
    // The scope says so already, and a rollback is going on regardless.
    return { ...amended(obeyingPause(obeyingPause(latest, 'request'), 'next'), deed), scope: pausing(situation) };
  }
  if (paused ? isPausedItself(situation) : !situation.paused) return unchanged(deed.rollout);
  if (paused) refuseIf(objectionToSteering(situation));
  return { result: { changed: true, rollout: deed.rollout }, scope: { paused, deed } };
}

export function hold(situation: Situation, name: string, deed: Deed): Decision {
  const { held } = situation;
  if (held.has(name)) return unchanged(deed.rollout);
  memberNamed(situation, name);
  refuseIf(objectionToSteering(situation));
  refuseIf(
    held.size < MOST_HELD ? undefined : `At most ${MOST_HELD} Applications can be held. Leave them out by a rule.`,
  );
  return { result: { changed: true, rollout: deed.rollout }, scope: { held: [...held, name].sort(), deed } };
}

/** A hold outlasts its Application too, so the name need not be a member's. */
export function release(situation: Situation, name: string, deed: Deed): Decision {
  if (!situation.held.has(name)) {
    memberNamed(situation, name);
    return unchanged(deed.rollout);
  }
  const held = [...situation.held].filter((other) => other !== name);
  return { result: { changed: true, rollout: deed.rollout }, scope: { held, deed } };
}

/** Refuses a name that is not a member's. */
export function memberNamed({ members, scope }: Situation, name: string): Member {
  for (const member of members.values()) if (member.name === name) return member;
  throw new CommandRefused('application-not-found', `${scope} has no Application ${name}.`);
}
