import type { Member } from '../../argocd/application/member';
import { reason } from '../../contract/reasons';
import type { Wave } from '../../plan/placement/plan';
import { asCapped } from '../memory/caps';
import { basesOf, memoryIn } from '../memory/inheritance';
import { wayBack } from '../memory/way-back';
import type { ManagementState } from '../model/management';
import { ended, isAway, UNTOUCHED, withoutGates } from '../model/rollout';
import type { FrozenMember, Pin, Request, Rollout } from '../model/rollout';
import { deferralOf, type Snapshot } from '../model/snapshot';
import type { StepOutput } from '../model/step-output';
import { pinOfWave } from '../model/stops';
import { findMoving } from '../relations/groups';
import { freeze } from './freeze';
import { awaitSet, heldUp } from './hold-ups';
import { isUnfinished } from './notice';
import { requestedPins, takePins } from './pin';
import { settle } from './settle';

/** A promotion is a rollout of one wave, without its gates. The other Applications are in its plan only as memory. */

export function preparePromotion(
  output: StepOutput,
  snapshot: Snapshot,
  { plan: today, policy }: Extract<ManagementState, { is: 'managed' }>,
  rollout: Rollout & { request: Request },
  weight: number,
): Rollout {
  const { now, members, basis, held } = snapshot;
  const moving = findMoving(snapshot);
  if (moving) return { ...rollout, phase: 'Waiting', reason: moving };
  const settled = settle(output, snapshot);
  if ('awaited' in settled) return awaitSet(output, snapshot, today, rollout, settled.awaited);

  const plan = basis ? asCapped(today, basis) : today;
  const wave = plan.waves.find((each) => each.weight === weight);
  const own = wave?.placements.flatMap(({ member }) => members.get(member.uid) ?? []) ?? [];
  const autoSynced = own.find(({ autoSync }) => autoSync);
  if (autoSynced) return { ...rollout, phase: 'Preparing', reason: reason('AutoSync', autoSynced.name) };
  if (!wave) return ended(rollout, 'Failed', reason('NothingPromoted', `wave ${weight}`, '; it is gone'), now);

  // A source that the promotion does not name stays where it is. Its head has not been tested.
  const { pins } = output.transient;
  for (const pin of [...releasedPins(snapshot, own), ...requestedPins(rollout.request, basis, own)])
    pins.set(pin.key, pin);
  const isDeferred = deferralOf(snapshot);
  const present = own.filter((member) => !held.has(member.name) && !isDeferred(member));
  const pinning = takePins(output, snapshot, [{ timeout: wave.timeout, members: present }]);
  if (pinning.is !== 'done') return heldUp(snapshot, rollout, pinning);

  const frozen = freeze(snapshot, { plan, policy }, settled.members, [...pins.values()], rollout);
  return { ...rollout, ...narrowed(snapshot, frozen, wave), phase: 'Running', frozenAt: now };
}

/** Where they differ the last counts, so those that are behind come first. */
function releasedPins(snapshot: Snapshot, members: readonly Member[]): Pin[] {
  const memoryOf = memoryIn(snapshot);
  const isCurrent = (member: Member): number => Number(!memoryOf(member).behind);
  return members
    .toSorted((a, b) => isCurrent(a) - isCurrent(b))
    .flatMap((member) => {
      const way = wayBack(member, memoryOf(member).released);
      const past =
        typeof way === 'string'
          ? []
          : way.streams.map((stream, source) => ({ ...stream, revision: way.revisions[source] ?? '' }));
      return past.filter(({ key }) => member.streams.some((stream) => stream.key === key));
    });
}

function narrowed(
  snapshot: Snapshot,
  { plan, progress }: ReturnType<typeof freeze>,
  wave: Wave,
): ReturnType<typeof freeze> {
  const { weight } = wave;
  const memoryOf = memoryIn(snapshot);
  const isPromoted = (frozen: FrozenMember | undefined): boolean => plan.waves[frozen?.wave ?? -1]?.weight === weight;
  const pinnedIn = pinOfWave(snapshot, wave)?.weight;
  const members = plan.members.map((frozen): FrozenMember => {
    if (isPromoted(frozen)) return { ...frozen, pinnedIn };
    const member = snapshot.members.get(frozen.uid);
    const { offered } = member ? memoryOf(member) : {};
    // What it was offered must not look like news afterwards, unless it was away and has yet to get that.
    const kept = offered && !isAway(offered.state) ? { revisions: offered.revisions, spec: offered.spec } : undefined;
    return { ...frozen, pins: frozen.pins.map(() => -1), offered: kept };
  });
  const isFollowed = pinnedIn === undefined || basesOf(snapshot).some(isUnfinished) || undefined;
  const terms = { onNewChange: 'ignore', onFailure: 'stop', counterparts: undefined } as const;
  return {
    plan: { ...plan, ...terms, promotes: { weight, isFollowed }, waves: plan.waves.map(withoutGates), members },
    progress: progress.map((own, index) =>
      isPromoted(plan.members[index]) ? own : { ...UNTOUCHED, state: 'unaffected', mustSync: own.mustSync },
    ),
  };
}
