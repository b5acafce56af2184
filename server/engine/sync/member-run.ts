import type { Member } from '../../argocd/application/member';
import type { Reason } from '../../contract/reasons';
import type { WaveSettings } from '../../plan/placement/plan';
import { blockedBy } from '../memory/way-back';
import { isCatchUp, isManual, pinsOf, UNTOUCHED } from '../model/rollout';
import type { Claim, FrozenMember, FrozenRollout, Progress } from '../model/rollout';

/** What an approval names to vouch for Jobs. */
export const UNWATCHED_JOBS = 'unwatched-jobs';

/** One live member of a wave, with all that the record says of it. A step makes its own, and writes in them. */
export interface MemberRun {
  readonly index: number;
  /** The rollout's UID. */
  readonly rollout: string;
  /** Whether that is a rollback, or a catch-up. */
  readonly undoing: boolean;
  readonly catchesUp: boolean;
  /** Whether a person asked for it, and whether its pins were chosen instead of taken from the heads. */
  readonly isRequested: boolean;
  readonly isChosen: boolean;
  readonly isManual: boolean;
  /** A person has vouched for the Jobs of its wave that were removed unwatched. */
  readonly trustsJobs: boolean;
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

/** The runs of each wave, or with `rows` only those. Members that are gone, left out or dropped have none. */
export function runsByWave(
  rollout: FrozenRollout,
  members: ReadonlyMap<string, Member>,
  rows: Iterable<number> = rollout.plan.members.keys(),
): MemberRun[][] {
  const { plan, request } = rollout;
  const undoing = plan.undoes !== undefined;
  const catchesUp = isCatchUp(rollout);
  const isChosen = undoing || catchesUp || request?.samePins === true || request?.pin?.headOnly === false;
  const claims = new Map(rollout.claims.map((claim) => [claim.member, claim]));
  const trusted = new Set(rollout.audit.filter(({ accept }) => accept === UNWATCHED_JOBS).map(({ wave }) => wave));
  const runs = plan.waves.map((): MemberRun[] => []);
  for (const index of rows) {
    const frozen = plan.members[index];
    if (!frozen) continue;
    const member = members.get(frozen.uid);
    const progress = rollout.progress[index] ?? UNTOUCHED;
    const wave = frozen.wave === undefined ? undefined : plan.waves[frozen.wave];
    if (!member || !wave || progress.state === 'dropped') continue;
    const pins = pinsOf(plan, frozen);
    const claim = claims.get(index);
    runs[frozen.wave ?? 0]?.push({
      index,
      rollout: rollout.uid,
      undoing,
      catchesUp,
      isRequested: request !== undefined,
      isChosen,
      isManual: isManual(rollout),
      trustsJobs: trusted.has(wave.weight),
      wave,
      frozen,
      pins,
      member,
      progress,
      claim,
    });
  }
  return runs;
}

/** Each step says again what the last one knew. Then the progress stays the same object, and so does all that is made of it. */
export function update(run: MemberRun, change: Partial<Progress>): void {
  for (const field in change) {
    if (change[field as keyof Progress] === run.progress[field as keyof Progress]) continue;
    run.progress = { ...run.progress, ...change };
    return;
  }
}

export function fail(run: MemberRun, reason: Reason): void {
  update(run, { state: 'failed', stopwatch: 0 });
  run.failure = reason;
  run.claim = undefined;
  run.note = undefined;
}

/** From its claim until it has passed or failed. */
export function isUnderWay({ progress }: MemberRun): boolean {
  return progress.state === 'syncing' || progress.state === 'applied';
}

export function isPinned({ frozen }: MemberRun): boolean {
  return !frozen.pins.includes(-1);
}

/** A rollback brings its own sources, so only a change that keeps it from the member counts. */
export function hasNewSpec({ member, frozen, undoing }: MemberRun): boolean {
  if (undoing) return blockedBy(member, frozen.released, frozen.sources) !== undefined;
  return member.spec !== frozen.spec || member.autoSync;
}
