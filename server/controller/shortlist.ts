import type { Member } from '../argocd/member';
import type { Receipt } from '../rollout/actions';
import { reachInto, type Idler, type Idlers } from '../rollout/cruise';
import { isFrozen, UNTOUCHED, type Claim, type FrozenRollout } from '../rollout/record';
import type { Report } from '../rollout/run';
import type { Scratch } from '../rollout/scratch';
import type { Note } from '../rollout/seat';
import type { Situation } from '../rollout/situation';
import { step, type Step } from '../rollout/step';
import { queuedForSync } from '../rollout/wave';
import { IdlerQueues } from './idler-queues';
import { ScratchParts } from './scratch-parts';

/** Sync windows open and close by the minute. */
const MINUTE = 60_000;

/**
 * Steps a cruising rollout at a cost that does not grow with its size. The same `step` decides, on a rollout that has
 * only the members that are busy or have changed, and the first idlers of each kind. Its outcome is taken only if the
 * rollout still cruises; anything else is left to a step over all members.
 */
export class Shortlist {
  private readonly indexOf = new Map<string, number>();
  private readonly awake = new Set<number>();
  private readonly idlers = new IdlerQueues();
  private readonly notes = new Map<string, Note>();
  private readonly parts: ScratchParts;
  private readonly expiresAt: number;
  private lastWithSlot = Infinity;
  /** How many members the last step looked at. */
  size = 0;

  /** It takes the scratch over, and writes in it. */
  constructor(
    private rollout: FrozenRollout,
    private readonly scratch: Scratch,
    { notes }: Report,
    idlers: Idlers,
    now: number,
  ) {
    this.parts = new ScratchParts(scratch);
    this.expiresAt = (Math.floor(now / MINUTE) + 1) * MINUTE;
    rollout.plan.members.forEach(({ uid, wave }, index) => {
      if (wave === undefined) return;
      this.indexOf.set(uid, index);
      this.keep(uid, notes.get(uid));
      this.file(index, idlers.get(index));
    });
  }

  /** Undefined if it takes a whole step. The shortlist is then spent, and the scratch is as it was. */
  step(situation: Situation, receipts: readonly Receipt[], changed: Iterable<string>): Step | undefined {
    const { latest, now, plan } = situation;
    const isOurs = isFrozen(latest) && latest.progress === this.rollout.progress;
    if (!isOurs || !plan || now >= Math.min(this.expiresAt, this.idlers.firstTimeout)) return undefined;
    for (const uid of changed) {
      const index = this.indexOf.get(uid);
      if (index !== undefined) this.file(index, undefined);
    }

    const spokesmen = this.drawIdlers(latest, situation.allowance);
    const indexes = [...this.awake].sort((a, b) => a - b);
    const places = new Map(indexes.map((index, place) => [index, place]));
    const excerpt = excerptOf(latest, indexes, places);
    const uids = excerpt.plan.members.map(({ uid }) => uid);
    const members = new Map<string, Member>();
    for (const member of uids.flatMap((uid) => situation.members.get(uid) ?? [])) members.set(member.uid, member);
    const part = this.parts.take(uids);
    this.size = indexes.length;

    const outcome = step(
      {
        ...situation,
        members,
        latest: excerpt,
        basis: excerpt,
        plan: { ...plan, waves: [], leftOut: [], diagnostics: [] },
        slotsTakenElsewhere: this.idlers.slots,
      },
      part,
      receipts,
    );
    const { rollout, report } = outcome;
    const idlers = report?.idlers;
    if (!rollout || !idlers) return undefined;
    // If the last that was drawn has not moved, then none behind it would have.
    for (const [index, kind] of spokesmen) if (idlers.get(places.get(index) ?? -1)?.kind !== kind) return undefined;

    this.parts.putBack(part, outcome.scratch);
    const progress = latest.progress.slice();
    indexes.forEach((index, place) => {
      const uid = uids[place] ?? '';
      this.keep(uid, report.notes.get(uid));
      progress[index] = rollout.progress[place] ?? UNTOUCHED;
      this.file(index, idlers.get(place));
    });
    const { lastWithSlot = Infinity } = report;
    this.lastWithSlot = indexes[lastWithSlot] ?? lastWithSlot;
    const claims = rollout.claims.map((claim): Claim => ({ ...claim, member: indexes[claim.member] ?? -1 }));
    this.rollout = { ...rollout, plan: latest.plan, progress, claims };
    return {
      ...outcome,
      rollout: this.rollout,
      scratch: this.scratch,
      wakeAt: Math.min(outcome.wakeAt, this.idlers.firstTimeout),
      report: { newerChange: report.newerChange, notes: { get: (uid) => this.noteOn(uid) } },
    };
  }

  /** Wakes the head of each queue. Returns the last that was woken of each kind of which more are left. */
  private drawIdlers({ plan, wave }: FrozenRollout, allowance: number): Map<number, string> {
    const freeSlots = (plan.waves[wave]?.maxParallel ?? 0) - this.idlers.slots;
    const spokesmen = new Map<number, string>();
    for (const { idler, indexes } of this.idlers.queues()) {
      const isPresent = plan.members[indexes[0] ?? -1]?.wave === wave;
      const drawn = indexes.slice(0, reachInto(idler.queue, isPresent ? freeSlots : 0, allowance));
      if (drawn.length < indexes.length) spokesmen.set(drawn.at(-1) ?? -1, idler.kind);
      for (const index of drawn) this.file(index, undefined);
    }
    return spokesmen;
  }

  private keep(uid: string, note: Note | undefined): void {
    if (note) this.notes.set(uid, note);
    else this.notes.delete(uid);
  }

  private file(index: number, idler: Idler | undefined): void {
    this.idlers.set(index, idler);
    if (idler) this.awake.delete(index);
    else this.awake.add(index);
  }

  /** The queue for a sync may be held up by something else than when an idler was last looked at. */
  private noteOn(uid: string): Note | undefined {
    const { plan, wave } = this.rollout;
    const index = this.indexOf.get(uid) ?? -1;
    if (this.idlers.get(index)?.queue !== 'sync') return this.notes.get(uid);
    const hasSlot = index <= this.lastWithSlot;
    return queuedForSync(plan.members[index]?.name ?? '', plan.waves[wave]?.maxParallel ?? 0, hasSlot);
  }
}

function excerptOf(rollout: FrozenRollout, indexes: number[], places: ReadonlyMap<number, number>): FrozenRollout {
  const { plan, progress, claims } = rollout;
  return {
    ...rollout,
    plan: { ...plan, members: indexes.flatMap((index) => plan.members[index] ?? []) },
    progress: indexes.map((index) => progress[index] ?? UNTOUCHED),
    claims: claims.map((claim) => ({ ...claim, member: places.get(claim.member) ?? -1 })),
  };
}
