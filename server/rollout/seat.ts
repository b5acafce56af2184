import type { Member } from '../argocd/member';
import type { WaveSettings } from '../plan/plan';
import type { Reason } from './reasons';
import { hasReceived, pinsOf, UNTOUCHED } from './record';
import type { Claim, FrozenMember, FrozenRollout, Progress } from './record';
import { blockedBy } from './way-back';

/** One live member of a wave, with all that the record says of it. A step makes its own, and writes in them. */
export interface Seat {
  readonly index: number;
  /** The rollout's UID. */
  readonly rollout: string;
  /** Whether that is a rollback. */
  readonly undoing: boolean;
  /** Whether a person asked for it, and whether its pins were chosen instead of taken from the heads. */
  readonly isRequested: boolean;
  readonly isChosen: boolean;
  readonly wave: WaveSettings;
  readonly frozen: FrozenMember;
  readonly pins: string[];
  readonly member: Member;
  progress: Progress;
  claim?: Claim;
  /** Why it failed, in the step in which it does. */
  failure?: Reason;
  /** Why it waits. */
  note?: Note;
}

export interface Note {
  /** `queued` waits for other members, `held` for a person or a sync window, `working` for Argo CD. */
  is: 'queued' | 'held' | 'working';
  reason: Reason;
}

/** The seats of each wave. Members that are gone, left out or dropped have none. */
export function seatsByWave(rollout: FrozenRollout, members: ReadonlyMap<string, Member>): Seat[][] {
  const { plan, request } = rollout;
  const undoing = plan.undoes !== undefined;
  const isChosen = undoing || request?.samePins === true || request?.pin?.headOnly === false;
  const claims = new Map(rollout.claims.map((claim) => [claim.member, claim]));
  const seats = plan.waves.map((): Seat[] => []);
  plan.members.forEach((frozen, index) => {
    const member = members.get(frozen.uid);
    const progress = rollout.progress[index] ?? UNTOUCHED;
    const wave = frozen.wave === undefined ? undefined : plan.waves[frozen.wave];
    if (!member || !wave || progress.state === 'dropped') return;
    const pins = pinsOf(plan, frozen);
    const claim = claims.get(index);
    seats[frozen.wave ?? 0]?.push({
      index,
      rollout: rollout.uid,
      undoing,
      isRequested: request !== undefined,
      isChosen,
      wave,
      frozen,
      pins,
      member,
      progress,
      claim,
    });
  });
  return seats;
}

export function update(seat: Seat, change: Partial<Progress>): void {
  seat.progress = { ...seat.progress, ...change };
}

export function fail(seat: Seat, reason: Reason): void {
  update(seat, { state: 'failed', stopwatch: 0 });
  seat.failure = reason;
  seat.claim = undefined;
  seat.note = undefined;
}

/** From its claim until it has passed or failed. */
export function isUnderWay({ progress }: Seat): boolean {
  return progress.state === 'syncing' || progress.state === 'applied';
}

/** Whether the rollout is known to have a change for it, to bring or to prove. */
export function isChanging(seat: Pick<Seat, 'frozen' | 'progress'>): boolean {
  return seat.progress.differed || hasReceived(seat);
}

export function isPinned({ frozen }: Seat): boolean {
  return !frozen.pins.includes(-1);
}

/** A rollback brings its own sources, so only a change that keeps it from the member counts. */
export function hasNewSpec({ member, frozen, undoing }: Seat): boolean {
  if (undoing) return blockedBy(member, frozen.released, frozen.sources) !== undefined;
  return member.spec !== frozen.spec || member.autoSync;
}
