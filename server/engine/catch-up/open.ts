import { reason } from '../../contract/reasons';
import type { ScopePolicy } from '../../config/scope-config';
import { basisOf, memoryIn } from '../memory/inheritance';
import { settingsIn } from '../memory/waves';
import { managementOf } from '../model/management';
import { opened } from '../model/open';
import { hasEnded, isFrozen, isIntervention, UNTOUCHED } from '../model/rollout';
import type { Basis, FrozenRollout, Pin } from '../model/rollout';
import { prunes, type Snapshot } from '../model/snapshot';
import type { StepOutput } from '../model/step-output';
import { examineOthers, findAhead } from '../prepare/await-dependencies';
import { termsOf } from '../prepare/freeze';
import { settle, unsettle } from '../prepare/settle';
import { findMoving } from '../relations/groups';
import { freezeMember } from '../rollback/freeze-member';
import type { Ready } from './arrivals';

/**
 * The catch-up of the first wave that has any of these to bring up. Its revisions are known, so it opens frozen, once the
 * sets have settled: only then does it show whether their template is still the released one.
 */
export function openCatchUp(
  output: StepOutput,
  snapshot: Snapshot,
  [first, ...rest]: readonly Ready[],
): FrozenRollout | undefined {
  const { latest, basis, paused } = snapshot;
  const management = managementOf(snapshot);
  const isAsked =
    latest && (latest.next ?? (!hasEnded(latest) && (isIntervention(latest) || (!isFrozen(latest) && latest.request))));
  if (
    !first ||
    !basis ||
    management.is !== 'managed' ||
    paused ||
    isAsked ||
    findMoving(snapshot) ||
    findAhead(snapshot)
  ) {
    unsettle(output);
    return undefined;
  }
  if ('awaited' in settle(output, snapshot) || examineOthers(output, snapshot)) return undefined;
  const own = [first, ...rest.filter(({ wave }) => wave === first.wave)];
  const frozen = freezeCatchUp(snapshot, management.policy, basis, own);
  const rollout = opened(snapshot, reason('CatchingUp', first.placement.member.name, first.wave.name));
  return {
    ...rollout,
    ...frozen,
    afterAbort: undefined,
    reason: rollout.trigger,
    phase: 'Running',
    frozenAt: snapshot.now,
  };
}

function freezeCatchUp(
  snapshot: Snapshot,
  policy: ScopePolicy,
  basis: Basis,
  own: readonly Ready[],
): Pick<FrozenRollout, 'plan' | 'progress'> {
  const memoryOf = memoryIn(snapshot);
  const offers = new Map(basis.plan.pins.map(({ key, revision }) => [key, revision]));
  const pins: Pin[] = [];
  const indexOf = (pin: Pin): number => {
    const index = pins.findIndex(({ key, revision }) => key === pin.key && revision === pin.revision);
    return index < 0 ? pins.push(pin) - 1 : index;
  };
  const entries = own.map(({ placement, revisions, releasedIn }) => {
    const member = snapshot.members.get(placement.member.uid) ?? placement.member;
    const memory = memoryOf(member);
    const frozen = freezeMember(member, memory, basisOf(snapshot, member), {
      wave: 0,
      placedBy: placement.placedBy,
      pins: member.streams.map((stream, source) => indexOf({ ...stream, revision: revisions[source] ?? '' })),
      prune: prunes(snapshot, member),
      leftovers: member.comparison.leftovers.count,
      behind: true,
      releasedIn,
      // What the others were last offered must not look like news for it.
      offered: { revisions: member.streams.map(({ key }) => offers.get(key) ?? ''), spec: member.spec },
      ...(snapshot.plan?.candidates.has(member.uid) && { candidate: true }),
    });
    return { frozen, progress: { ...UNTOUCHED, mustSync: memory.mustSync } };
  });
  return {
    plan: {
      ...termsOf(snapshot, policy),
      ...({ onNewChange: 'ignore', onFailure: 'stop' } as const),
      generation: basis.plan.generation,
      catchesUpAfter: basis.uid,
      pins,
      waves: own.slice(0, 1).map(({ wave }) => settingsIn(wave)),
      members: entries.map(({ frozen }) => frozen),
    },
    progress: entries.map(({ progress }) => progress),
  };
}
