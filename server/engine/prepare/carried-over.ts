import { isDeepStrictEqual } from 'node:util';
import type { Member } from '../../argocd/application/member';
import { areSameRevisions } from '../../argocd/sources';
import type { WaveSettings } from '../../plan/placement/plan';
import { isRollback, isSetAside, pinsOf } from '../model/rollout';
import type { Basis, Pin, Progress, Request, Skip } from '../model/rollout';
import { isUnfinished } from './notice';

/** What a new rollout takes over for a member, from its request and from the rollout before. */
export interface CarriedOver extends Pick<Progress, 'approved' | 'differed'> {
  skipped: boolean;
  forced: boolean;
}

/** Returns the function that gives what a member keeps at its new pins. A start undoes the skips before it. */
export function carriedOverFrom(
  before: Basis | undefined,
  request: Request | undefined,
  change: { pins: readonly Pin[]; members: ReadonlyMap<string, Member> },
): (member: Member, pins: string[], wave?: WaveSettings) => CarriedOver {
  const basis = isRollback(before) ? undefined : before;
  const entries = new Map(
    basis?.plan.members.map((frozen, index) => [
      frozen.uid,
      { frozen, progress: basis.progress[index], pins: pinsOf(basis.plan, frozen) },
    ]),
  );
  const isSameChange = basis !== undefined && carries(basis, change);
  const owesSyncs = request?.samePins === true || (basis !== undefined && isUnfinished(basis));
  return (member, pins, wave) => {
    const entry = entries.get(member.uid);
    // What was decided about a member holds only at the same pins and spec.
    const same = entry?.frozen.spec === member.spec && areSameRevisions(pins, entry.pins) ? entry.progress : undefined;
    const isStillForced = owesSyncs && entry?.frozen.forced === true && !entry.progress?.applied;
    const isRetried = request?.action === 'retry' && same?.state === 'failed';
    const former = basis?.plan.waves[entry?.frozen.wave ?? -1];
    const hasSameApprovers = !wave?.approvers || isDeepStrictEqual(wave.approvers, former?.approvers);
    const inSameWave = former?.weight === wave?.weight && hasSameApprovers ? same : undefined;
    return {
      // Whoever approved was not asked about those that were set aside.
      approved: inSameWave?.approved === true && !isSetAside(inSameWave),
      skipped: isSkippedBy(request, member, pins) || (same?.state === 'skipped' && request?.action !== 'start'),
      forced: request?.all === true || isStillForced || isRetried,
      differed: isSameChange && same?.differed === true,
    };
  };
}

/** Whether a request's skip still covers the member. `pins` has an empty one for each stream that has none yet. */
export function isSkippedBy(request: Request | undefined, member: Member, pins: readonly string[]): boolean {
  const covers = ({ uid, spec, revisions }: Skip): boolean =>
    uid === member.uid && spec === member.spec && pins.every((pin) => pin === '' || revisions.includes(pin));
  return request?.skip?.some(covers) === true;
}

/** A member that differed vouches for its whole wave. So that carries over only if no pin and no spec has changed. */
function carries({ plan }: Basis, { pins, members }: Parameters<typeof carriedOverFrom>[2]): boolean {
  const before = new Map(plan.pins.map(({ key, revision }) => [key, revision]));
  return (
    pins.every(({ key, revision }) => (before.get(key) ?? revision) === revision) &&
    plan.members.every(({ uid, spec }) => (members.get(uid)?.spec ?? spec) === spec)
  );
}
