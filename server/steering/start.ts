import { isDeepStrictEqual } from 'node:util';
import type { Member } from '../argocd/member';
import { isSameRevision } from '../argocd/sources';
import { isFresh } from '../rollout/barrier';
import {
  hasEnded,
  isAway,
  isFrozen,
  isRollback,
  pinsOf,
  type Deed,
  type FrozenRollout,
  type Request,
} from '../rollout/record';
import type { Scratch } from '../rollout/scratch';
import { deferralOf, placeable, type Situation } from '../rollout/situation';
import type { Command } from '../view/commands';
import { amended, refuseIf, unchanged, type Decision } from './decision';
import { objectionToOpening } from './objections';
import { requestedPin } from './revision';
import { ask, nextName } from './rollout-commands';

export interface Starter {
  deed: Deed;
  mayOverride: boolean;
}

/** Starting the same change twice gives the same rollout. */
export function start(
  situation: Situation,
  scratch: Scratch,
  command: Extract<Command, { action: 'start' }>,
  { deed, mayOverride }: Starter,
): Decision {
  const { latest, plan, members } = situation;
  refuseIf(objectionToOpening({ ...situation, latest: undefined }));
  const placed = plan ? placeable(plan, members).flat() : [];
  const pin = requestedPin(placed, command, mayOverride);
  const request: Request = { action: 'start', by: deed.by, after: latest?.name, all: command.all, pin };

  if (latest?.next && isSameStart(latest.next, request)) return unchanged(nextName(situation));
  refuseIf(objectionToOpening(situation));
  if (isFrozen(latest)) {
    const rollsItOut =
      !isRollback(latest) &&
      stands(latest, request, placed) &&
      isSameChange(latest, request, placed, situation, scratch);
    if (rollsItOut) return unchanged(latest.name);
  } else if (latest && !hasEnded(latest)) {
    // It has no pins yet, so it can still become what is asked.
    if (!latest.request) return { ...amended({ ...latest, request }, deed), pinAfresh: true };
    if (isSameStart(latest.request, request)) return { ...unchanged(latest.name), pinAfresh: true };
  }
  return ask(situation, request, deed);
}

function isSameStart(a: Request, b: Request): boolean {
  const terms = ({ action, all = false, pin }: Request): unknown => [action, all, pin?.key, pin?.revision];
  return isDeepStrictEqual(terms(a), terms(b));
}

/** A rollout that has run its course still answers for a named revision. A start without one means "now". */
function stands({ phase, request: own }: FrozenRollout, { all, pin }: Request, placed: readonly Member[]): boolean {
  const chosen = own?.pin?.revision;
  const isHead = ({ comparison }: Member): boolean => comparison.revisions.some((shown) => shown === chosen);
  if (!pin && chosen !== undefined && !placed.some(isHead)) return false;
  if (all && !own?.all) return false;
  return !hasEnded({ phase }) || (pin !== undefined && (phase === 'Succeeded' || phase === 'Failed'));
}

/** Whether a new rollout would have the same members, specs and pins, as far as Argo CD has told us. */
function isSameChange(
  { plan, progress }: FrozenRollout,
  { pin }: Request,
  placed: readonly Member[],
  situation: Situation,
  scratch: Scratch,
): boolean {
  const indexes = new Map(plan.members.map(({ uid }, index) => [uid, index]));
  const isDeferred = deferralOf(situation);
  return placed.every((member) => {
    if (situation.held.has(member.name) || isDeferred(member)) return true;
    const index = indexes.get(member.uid) ?? -1;
    const frozen = plan.members[index];
    if (frozen?.spec !== member.spec || isAway(progress[index]?.state)) return false;
    if (frozen.wave === undefined && !situation.plan?.candidates.has(member.uid)) return false;
    // Any other member may simply not have been compared since before the pins.
    const showsHeads =
      !member.comparison.error && (progress[index]?.state === 'passed' || isFresh({ scratch }, member));
    return pinsOf(plan, frozen).every((pinned, source) => {
      if (pin && member.streams[source]?.key === pin.key) return isSameRevision(pinned, pin.revision);
      return !showsHeads || isSameRevision(pinned, member.comparison.revisions[source]);
    });
  });
}
