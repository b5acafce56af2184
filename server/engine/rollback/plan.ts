import { reason } from '../../contract/reasons';
import { findMoveSinceBasis } from '../memory/inheritance';
import { wasYetToGet } from '../memory/marks';
import { remember } from '../memory/memory';
import { revisionsOf } from '../model/pins';
import { entryIn, type Entry } from '../model/plan-index';
import { standsAlone } from '../model/records';
import { ended, isRollback, offerTo, pinsOf, POLICY, UNTOUCHED, withoutGates } from '../model/rollout';
import type { Basis, FrozenMember, Pin, Progress, Rollout } from '../model/rollout';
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
  const { of, by } = rollout.request ?? {};
  const { defer, notify, slots, sets, generation } = basis.plan;
  const isResumed = isRollback(basis);
  const undoes = of?.rollout ?? basis.plan.undoes ?? basis.name;
  const waves = (isResumed ? basis.plan.waves : basis.plan.waves.toReversed()).map(withoutGates);
  const reach = by === POLICY ? 'since release' : 'whole change';
  const revisions = of?.revisions ?? revisionsOf(basis.plan);
  const takenBack = isResumed && !of ? basis.plan.takenBack : { rollout: undoes, revisions };
  const isSpared = ({ wave = -1, queued }: FrozenMember): boolean =>
    queued ?? (of !== undefined && !isResumed && (basis.plan.waves[wave]?.weight ?? Infinity) < of.wave);
  // A newer rollout that had to end for this one was not taken back, so its revisions are still news afterwards.
  const hasCutShort = of !== undefined && of.rollout !== basis.name && basis.phase === 'Superseded';
  const offerOf = ({ plan }: Basis, frozen: FrozenMember): FrozenMember['offered'] => ({
    ...offerTo(plan, frozen),
    ...(hasCutShort && { revisions: [] }),
  });
  const undone = new Set(basis.plan.pins.map(({ revision }) => revision));
  const pins = new Map<string, { index: number; pin: Pin }>();
  const indexOf = (pin: Pin): number => {
    const key = `${pin.key} ${pin.revision}`;
    if (!pins.has(key)) pins.set(key, { index: pins.size, pin });
    return pins.get(key)?.index ?? -1;
  };

  const entries = rowsToUndo(snapshot, basis).map(
    ({ frozen: before, progress: earlier, source }): [FrozenMember, Progress] => {
      const member = live.get(before.uid);
      const wave = isResumed || before.wave === undefined ? before.wave : waves.length - 1 - before.wave;
      const kept = { wave, pins: before.pins.map(() => -1), offered: offerOf(source, before) };
      // It was deleted. Its unproved mark is kept, in case an Application of that name is created again.
      if (!member) {
        const unproved = before.unproved ?? (earlier.synced || earlier.touched ? 'untested' : undefined);
        const hadOurs = (earlier.synced || before.ours) && !(isResumed && earlier.state === 'passed');
        return [
          { ...before, ...kept, unproved, before: undefined },
          { ...UNTOUCHED, state: hadOurs ? 'dropped' : 'unaffected' },
        ];
      }

      const memory = remember(source)(member);
      const { placedBy, prune, leftovers } = before;
      const frozenWith = (fields: Partial<FrozenMember>): FrozenMember =>
        freezeMember(member, memory, source, { placedBy, prune, leftovers, ...kept, ...fields });
      const progress = { ...UNTOUCHED, mustSync: memory.mustSync };
      const isOfChange = source === basis || pinsOf(source.plan, before).every((pin) => undone.has(pin));
      const spares = isSpared(before) || !isOfChange;
      const way = spares ? undefined : undoingOf(source, member, reach);
      const lacksChange =
        memory.takenBack ?? ((!isResumed && wasYetToGet({ frozen: before, progress: earlier })) || undefined);
      const spared = { takenBack: lacksChange, queued: before.queued, ...(spares && { ours: undefined }) };
      if (way === undefined) return [frozenWith(spared), { ...progress, state: 'unaffected' }];
      // A rollback goes from the last wave to the first. A member that is in no wave by now goes with the last.
      const ownWave = wave ?? 0;
      const released = releaseToRestore(source, member, reach);
      // Where the change has become its release, a retry would take it back to that very change.
      const left = memory.released === released ? {} : { ours: undefined };
      if (typeof way === 'string')
        return [frozenWith({ wave: ownWave, left: way, ...left }), { ...progress, state: 'left' }];

      const { action, skip = [] } = rollout.request ?? {};
      const staysSkipped = isResumed && earlier.state === 'skipped' && action !== 'rollback';
      const isSkipped = staysSkipped || skip.some(({ uid }) => uid === member.uid);
      const target = {
        wave: ownWave,
        sources: way.sources,
        pins: way.streams.map((stream, source) => indexOf({ ...stream, revision: way.revisions[source] ?? '' })),
        released,
        takenBack: true,
        unproved: memory.unproved ?? 'untested',
        ours: true,
      } as const;
      return [frozenWith(target), { ...progress, state: isSkipped ? 'skipped' : 'pending' }];
    },
  );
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

/** Those of the basis, but for the Applications that a catch-up has had since. Their waves are those of the basis. */
function rowsToUndo(snapshot: Snapshot, basis: Basis): (Entry & { source: Basis })[] {
  const rows = new Map<string, Entry & { source: Basis }>();
  for (const source of [basis, ...snapshot.others.filter((other) => standsAlone(snapshot, other))]) {
    const place = basis.plan.waves.findIndex(({ weight }) => weight === source.plan.waves[0]?.weight);
    for (const { name } of source.plan.members) {
      const entry = entryIn(source, name);
      const wave = source === basis ? entry?.frozen.wave : place < 0 ? undefined : place;
      if (entry) rows.set(name, { frozen: { ...entry.frozen, wave }, progress: entry.progress, source });
    }
  }
  return [...rows.values()];
}
