import { generationOf } from '../memory/lanes';
import { lacksTakenBack, takenBackBy, wasSyncedInQueue } from '../memory/marks';
import { markAfter, remember } from '../memory/memory';
import { entryIn, ownerIn, type Entry } from '../model/plan-index';
import { rolloutsIn, runningIn, unsettledIn, withRollout, type Records } from '../model/records';
import { hasEnded, isCatchUp, isFrozen, isRelease, isSetAside, UNTOUCHED } from '../model/rollout';
import type { Basis, FrozenRollout, TakenBack } from '../model/rollout';
import type { Snapshot } from '../model/snapshot';
import { freezeMember } from '../rollback/freeze-member';
import { runBeforeChange, runBeforeEntry } from '../rollback/undo';
import { findAheadOf, isDue, isQueued, olderThan } from './order';

/**
 * A plan has a row for every Application, but those that an older rollout still has are only queued. They are frozen again,
 * from that rollout's record, when their wave is free or that rollout has ended. So the newest plan ends up as the whole
 * memory. Its revisions, specs and waves never change.
 */

type Members = Snapshot['members'];

/** The records after the next hand-over, if one is due. It is stored before anything else is decided. */
export function handOver(snapshot: Snapshot): Records | undefined {
  const { latest, others, basis, members } = snapshot;
  if (others.length === 0) return undefined;
  const ended = unsettledIn(snapshot).find(hasEnded);
  if (ended) return dissolve(snapshot, ended);
  // The rollout before it speaks for the lane again.
  const before = others.find(({ uid }) => uid === basis?.uid);
  if (before && latest?.reason.code === 'NothingNew')
    return { latest: before, others: others.filter((other) => other !== before), basis };

  const entering = runningIn(snapshot).find((rollout) => isQueued(rollout) && !findAheadOf(snapshot, rollout));
  if (!entering) return undefined;
  const older = olderThan(snapshot, entering);
  const take = (own: Entry): Entry => {
    const { name, queued } = own.frozen;
    return queued && !older.some((other) => isDue(other, name)) ? takeOver(members, own, ownerIn(older, name)) : own;
  };
  return withRollout(
    snapshot,
    withRows(entering, take, (name) => ownerIn(older, name)),
  );
}

/** The next newer plan gets all that an ended rollout knew. Every newer one learns what that has taken back. */
function dissolve(snapshot: Snapshot, ended: FrozenRollout): Records {
  const { latest, others, basis, members } = snapshot;
  // A rollback has the generation of the plan before it.
  const isNewer = (other: Basis): boolean =>
    !isCatchUp(other) && other !== ended && (generationOf(other) > generationOf(ended) || other.uid === basis?.uid);
  const newer = rolloutsIn(snapshot).filter(isFrozen).filter(isNewer);
  const isBasisApart = basis !== undefined && basis.uid !== ended.uid && !newer.some(({ uid }) => uid === basis.uid);
  const heir = newer[0] ?? basis;
  const older = others.filter((other) => !isNewer(other));
  const inherit = <Plan extends Basis>(rollout: Plan): Plan =>
    withRows(
      rollout,
      (own) => bequeath(members, own, ended, rollout.uid === heir?.uid && older),
      () => ended,
    );
  const rest: Records = {
    latest,
    others: others.filter((other) => other !== ended),
    basis: isBasisApart ? inherit(basis) : basis,
  };
  return newer.map(inherit).reduce(withRollout, rest);
}

/** `older` is given for the next newer plan alone. */
function bequeath(members: Members, own: Entry, ended: FrozenRollout, older: readonly FrozenRollout[] | false): Entry {
  const { frozen } = own;
  const theirs = entryIn(ended, frozen.name);
  if (!theirs) return own;
  if (frozen.queued) return older && ownerIn(older, frozen.name) === ended ? takeOver(members, own, ended) : own;
  // It was left to the older rollout to bring its change everywhere. Now that is part of the newer one's.
  const before = older && !isRelease(ended) && theirs.frozen.uid === frozen.uid ? runBeforeEntry(theirs) : undefined;
  return before ? { ...own, frozen: { ...frozen, before } } : own;
}

function takeOver(members: Members, { frozen, progress }: Entry, owner: Basis | undefined): Entry {
  const member = members.get(frozen.uid);
  if (!member) {
    const theirs = owner && entryIn(owner, frozen.name);
    return { frozen: { ...frozen, queued: undefined, unproved: theirs && markAfter(theirs, owner) }, progress };
  }
  const memory = remember(owner)(member);
  const { wave, placedBy, pins, prune, leftovers, spec, sources, destination } = frozen;
  const { candidate, forced, offered, pinnedIn, takenBack } = frozen;
  // With its own marks, the rollout meets that sync as one that came in its course.
  const isNews = !memory.byHand && wasSyncedInQueue(member, frozen, owner);
  const row = freezeMember(member, memory, owner, {
    ...{ wave, placedBy, pins, prune, leftovers, spec, sources, destination },
    ...{ candidate, forced, offered, pinnedIn, takenBack },
    ...(isNews && { operation: frozen.operation, deployed: frozen.deployed }),
    before: runBeforeChange(owner, member),
  });
  const { state, approved, readmitted, despiteEmpty, differed, unchanged } = progress;
  return {
    frozen: row,
    progress: {
      ...UNTOUCHED,
      ...{ approved, readmitted, despiteEmpty, mustSync: memory.mustSync },
      // What was seen of it holds only if nothing has been synced since.
      ...(!isNews && row.operation === frozen.operation && { differed, unchanged }),
      ...(isSetAside(progress) && { state }),
    },
  };
}

/** The rollout with its rows rewritten. One that was queued learns from `sourceOf` whether it lacks what was taken back. */
function withRows<Plan extends Basis>(
  rollout: Plan,
  rewrite: (own: Entry) => Entry,
  sourceOf: (name: string) => Basis | undefined,
): Plan {
  const { plan } = rollout;
  const before = plan.members.map((frozen, index): Entry => ({
    frozen,
    progress: rollout.progress[index] ?? UNTOUCHED,
  }));
  const outstanding = before.some(isOutstanding) ? plan.takenBack : undefined;
  let { takenBack } = plan;
  const after = before.map((entry): Entry => {
    const own = rewrite(entry);
    const source = entry.frozen.queued && sourceOf(entry.frozen.name);
    const theirs = source && entryIn(source, entry.frozen.name);
    if (!theirs || !lacksTakenBack(theirs, source)) return own;
    const change = takenBackBy(source);
    const isKnown = plan.takenBack !== undefined && plan.takenBack.rollout === change?.rollout;
    if (isKnown && own.frozen.takenBack) return own;
    if (!isKnown) takenBack = widerOf(change, outstanding);
    return {
      frozen: { ...own.frozen, takenBack: true },
      progress: { ...own.progress, readmitted: isKnown && own.progress.readmitted },
    };
  });
  if (after.every((own, index) => own === before[index])) return rollout;
  const members = after.map(({ frozen }) => frozen);
  const wasBeingSynced = ({ frozen }: Entry, index: number): boolean =>
    frozen.candidate === true &&
    frozen.queued === true &&
    ((frozen.unproved ?? members[index]?.unproved) !== undefined || frozen.operation !== members[index]?.operation);
  const hasStaleCaps = plan.hasStaleCaps ?? (before.some(wasBeingSynced) || undefined);
  return {
    ...rollout,
    plan: { ...plan, takenBack, hasStaleCaps, members },
    progress: after.map(({ progress }) => progress),
  };
}

function isOutstanding({ frozen, progress }: Entry): boolean {
  return frozen.takenBack === true && !progress.readmitted;
}

/** A plan names one change that was taken back. A rejection must not narrow the objection to an earlier one. */
function widerOf(newer: TakenBack | undefined, earlier: TakenBack | undefined): TakenBack | undefined {
  return newer && earlier && (earlier.wave ?? -Infinity) < (newer.wave ?? -Infinity) ? earlier : (newer ?? earlier);
}

/** Notes, in the older rollouts, the Applications that a newer one has begun to sync. */
export function withReplaced(records: Records): Records {
  const frozen = rolloutsIn(records)
    .filter(isFrozen)
    .filter((rollout) => !isCatchUp(rollout));
  const noted = records.others.map((older) => {
    const newer = frozen.filter(
      ({ number, progress }) => number > older.number && progress.some(({ synced }) => synced),
    );
    const progress = older.progress.map((own, index) => {
      const { name = '', wave = Infinity } = older.plan.members[index] ?? {};
      const isReplaced =
        !own.replaced && wave < older.wave && newer.some((other) => entryIn(other, name)?.progress.synced);
      return isReplaced ? { ...own, replaced: true, stopwatch: 0 } : own;
    });
    return progress.every((own, index) => own === older.progress[index]) ? older : { ...older, progress };
  });
  return noted.reduce(withRollout, records);
}
