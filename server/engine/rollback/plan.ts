import { reason } from '../../contract/reasons';
import { findMoveSinceBasis } from '../memory/inheritance';
import { wasYetToGet } from '../memory/marks';
import { remember } from '../memory/memory';
import { revisionsOf } from '../model/pins';
import { ended, offerTo, POLICY, UNTOUCHED, withoutGates } from '../model/rollout';
import type { FrozenMember, Pin, Progress, Rollout } from '../model/rollout';
import type { Snapshot } from '../model/snapshot';
import { freezeMember } from './freeze-member';
import { releaseToRestore, undoingOf } from './undo';

/**
 * Makes a rollback's plan: the waves of the rollout that it undoes, reversed, with each member pinned to its last
 * release. Members that it does not touch are in the plan too, because the plan becomes the scope's memory.
 */
export function freezeRollback(snapshot: Snapshot, rollout: Rollout): Rollout {
  const { basis, members: live, now } = snapshot;
  if (!basis) return ended(rollout, 'Failed', reason('NothingToUndo'), now);
  const moved = findMoveSinceBasis(snapshot, true);
  if (moved) return ended(rollout, 'Aborted', moved, now);
  const { undoes = basis.name, defer, notify, slots, sets, generation } = basis.plan;
  const isResumed = undoes !== basis.name;
  const waves = (isResumed ? basis.plan.waves : basis.plan.waves.toReversed()).map(withoutGates);
  const reach = rollout.request?.by === POLICY ? 'since release' : 'whole change';
  const takenBack = isResumed ? basis.plan.takenBack : { rollout: undoes, revisions: revisionsOf(basis.plan) };
  const memoryOf = remember(basis);
  const pins = new Map<string, { index: number; pin: Pin }>();
  const indexOf = (pin: Pin): number => {
    const key = `${pin.key} ${pin.revision}`;
    if (!pins.has(key)) pins.set(key, { index: pins.size, pin });
    return pins.get(key)?.index ?? -1;
  };

  const entries = basis.plan.members.map((before, index): [FrozenMember, Progress] => {
    const earlier = basis.progress[index] ?? UNTOUCHED;
    const member = live.get(before.uid);
    const wave = isResumed || before.wave === undefined ? before.wave : waves.length - 1 - before.wave;
    const kept = { wave, pins: before.pins.map(() => -1), offered: offerTo(basis.plan, before) };
    // It was deleted. Its unproved mark is kept, in case an Application of that name is created again.
    if (!member) {
      const unproved = before.unproved ?? (earlier.synced || earlier.touched ? 'untested' : undefined);
      const hadOurs = (earlier.synced || before.ours) && !(isResumed && earlier.state === 'passed');
      return [
        { ...before, ...kept, unproved, before: undefined },
        { ...UNTOUCHED, state: hadOurs ? 'dropped' : 'unaffected' },
      ];
    }

    const memory = memoryOf(member);
    const { placedBy, prune, leftovers } = before;
    const frozenWith = (fields: Partial<FrozenMember>): FrozenMember =>
      freezeMember(member, memory, basis, { placedBy, prune, leftovers, ...kept, ...fields });
    const progress = { ...UNTOUCHED, mustSync: memory.mustSync };
    const way = undoingOf(basis, member, reach);
    const lacksChange =
      memory.takenBack ?? ((!isResumed && wasYetToGet({ frozen: before, progress: earlier })) || undefined);
    if (way === undefined) return [frozenWith({ takenBack: lacksChange }), { ...progress, state: 'unaffected' }];
    // A rollback goes from the last wave to the first. A member that is in no wave by now goes with the last.
    const ownWave = wave ?? 0;
    if (typeof way === 'string') return [frozenWith({ wave: ownWave, left: way }), { ...progress, state: 'left' }];

    const { action, skip = [] } = rollout.request ?? {};
    const staysSkipped = isResumed && earlier.state === 'skipped' && action !== 'rollback';
    const isSkipped = staysSkipped || skip.some(({ uid }) => uid === member.uid);
    const target = {
      wave: ownWave,
      sources: way.sources,
      pins: way.streams.map((stream, source) => indexOf({ ...stream, revision: way.revisions[source] ?? '' })),
      released: releaseToRestore(basis, member, reach),
      takenBack: true,
      unproved: memory.unproved ?? 'untested',
      ours: true,
    } as const;
    return [frozenWith(target), { ...progress, state: isSkipped ? 'skipped' : 'pending' }];
  });
  entries.sort(([a], [b]) => (a.wave ?? waves.length) - (b.wave ?? waves.length));

  const members = entries.map(([frozen]) => frozen);
  const plan = {
    undoes,
    takenBack,
    defer,
    notify,
    slots,
    sets,
    generation,
    pins: [...pins.values()].map(({ pin }) => pin),
    waves,
    members,
  };
  const progress = entries.map(([, own]) => own);
  return { ...rollout, plan: { ...plan, onNewChange: 'ignore' }, progress, frozenAt: now };
}
