import type { Deployed, Member } from '../../argocd/application/member';
import type { Stream } from '../../argocd/sources';
import type { Policy, Selection } from '../../config/config';
import type { DeedView } from '../../contract/history';
import type { Reason } from '../../contract/reasons';
import type { WaveSettings } from '../../plan/placement/plan';
import type { Answer } from './check-request';

export type OpenPhase = 'Preparing' | 'Running' | 'Waiting' | 'Paused' | 'RollingBack';
export type EndPhase = 'Succeeded' | 'Incomplete' | 'Failed' | 'Aborted' | 'Superseded' | 'RolledBack' | 'Promoted';
export type Phase = OpenPhase | EndPhase;

export interface Pin extends Stream {
  revision: string;
  /** Where the stream is a hydrated branch: the dry commit that `revision` was made from. */
  dry?: string;
  drySource?: Stream;
}

/** What a member last had when its wave succeeded. */
export interface Released {
  revisions: string[];
  sources: string;
  /** Unknown for a member that we adopted and that has not passed since. */
  spec?: string;
  /** Finds the entry of `status.history` that last deployed the same content. */
  entry?: Omit<Deployed, 'id'>;
  destination?: string;
  /** The weight of the last wave that it knows to have passed with these revisions, and the generation of the plan that brought them. */
  passed?: {
    wave: number;
    generation: number;
    /** The revisions did not come through the waves before it, as with a promotion. */
    only?: true;
  };
}

/** Why a rollback cannot take a member back. */
export type LeftCause = 'NeverReleased' | 'NotInHistory' | 'DestinationChanged' | 'AutoSynced' | 'TakenOver';

/** A member as the rollout found it. */
export interface FrozenMember {
  uid: string;
  name: string;
  set: string;
  project: string;
  /** An index into the plan's waves. Absent if the member is left out. */
  wave?: number;
  placedBy: string;
  /** A cap had a say in its place. */
  candidate?: true;
  spec: string;
  /** In a rollback, those that it goes back to. */
  sources: string;
  destination?: string;
  /** Per source, an index into the plan's pins; -1 for a stream that only left-out or set-aside members follow. */
  pins: number[];
  prune: boolean;
  leftovers: number;
  /** The mark of its latest operation and its newest history entry: anything later happened during the rollout. */
  operation: string;
  deployed?: Deployed;
  released?: Released;
  /** It has received something that its wave has not yet succeeded with; 'failed' if it also failed with it. */
  unproved?: 'untested' | 'failed';
  /** Someone has asked for it to be synced even if nothing differs. */
  forced?: true;
  /** What is unproved on it came from a sync of ours, so a rollback takes it back. */
  ours?: true;
  /** Only in a rollback: what the undone rollout offered it, which must not look like news afterwards. */
  offered?: { revisions: string[]; spec: string };
  left?: LeftCause;
  /** What it ran before an earlier rollout of this change synced it, and whether that change has been released since. */
  before?: Released & { isReleased?: true };
  /** An earlier rollout went on without it. */
  behind?: true;
  /** It may run what the later waves do not. This is the digest of the bake and checks that it has passed with that. */
  ahead?: string;
  /** It does not run the change that was taken back, and Git may still hold that for it. */
  takenBack?: true;
  /** The revisions that a person has synced it to. */
  byHand?: string;
  /** The weight of the pinned wave that it was in, which holds it wherever a cap or a rule has put it since. */
  pinnedIn?: number;
  /** An older rollout has yet to hand it over. Until then that one is its memory, and this one does not enter its wave. */
  queued?: true;
  /** Only in a catch-up: the generation of the plan that released its revisions. */
  releasedIn?: number;
}

export interface FrozenWave extends WaveSettings {
  /** It has Applications, or has had some and nobody has approved going on without them. Never set if it is optional. */
  expected?: true;
  /** No Application is there for it, and it is not optional. A wave that only a cap leaves without any is not empty. */
  empty?: true;
}

/** A change that was rolled back, aborted or rejected. Without a `rollout` the records are lost, and any change may be one. */
export interface TakenBack {
  rollout?: string;
  revisions: string;
  /** The weight of the wave at which it was rejected. The waves before that have no objection to it. */
  wave?: number;
}

/** Written once, when the rollout is frozen. The members are in wave order, then by name. */
export interface FrozenPlan {
  /** `ignore` where a person chooses the revisions: then no commit supersedes the rollout. */
  onNewChange: Policy['onNewChange'] | 'ignore';
  onFailure?: Policy['onFailure'];
  /** These three count only while the annotations are invalid. */
  defer?: Selection;
  notify?: string[];
  /** `lanes.maxParallel`. */
  slots?: number;
  /** Only in a rollback: the rollout that it takes back. Its waves are that one's, reversed. */
  undoes?: string;
  /** Only in a promotion: the one wave that it is for, and whether a rollout is to follow for the others. */
  promotes?: { weight: number; isFollowed?: true };
  /** Only in a catch-up, which brings some of one wave to what that has released: the UID of the lane's basis at the time. */
  catchesUpAfter?: string;
  /** An older rollout was syncing a cap's candidates when they were placed, which hid those that this one changes. */
  hasStaleCaps?: true;
  /** Above that of every earlier plan of the scope, in whichever lane. A rollback has that of the plan that it undoes. */
  generation?: number;
  /** Only in a group: its sets, by name, the empty ones too. */
  sets?: string[];
  takenBack?: TakenBack;
  /** The dependencies' rollouts that were taken back. `accepted`: an earlier release has gone on without it. */
  despite?: { set: string; rollout: string; accepted?: true }[];
  /** The sets in which its members have counterparts. */
  counterparts?: string[];
  pins: Pin[];
  waves: FrozenWave[];
  members: FrozenMember[];
}

/** These get no operation and gate nothing. A rollback or a catch-up has `left` what it cannot move. `unaffected`: it has no part. */
const SET_ASIDE = ['held', 'skipped', 'deferred', 'left', 'unaffected'] as const;

export type MemberState =
  'pending' | 'syncing' | 'applied' | 'passed' | 'failed' | 'dropped' | (typeof SET_ASIDE)[number];

/** The part of a member's record that changes. */
export interface Progress {
  readonly state: MemberState;
  /** We sent it a sync, or may have. */
  readonly synced: boolean;
  /** Someone else synced it during the rollout. */
  readonly touched: boolean;
  /** Its last sync failed or skipped the hooks, so it needs one even if nothing differs. */
  readonly mustSync: boolean;
  /** A whole sync at the pins succeeded during the rollout. */
  readonly applied: boolean;
  /** That sync pruned, so whatever is left over now is meant to stay. */
  readonly pruned: boolean;
  /** Someone else synced it to something other than the pins. */
  readonly diverged: boolean;
  /** A person has approved its wave, at its pins and spec. */
  readonly approved: boolean;
  /** It was seen to differ from the pins before its sync, so its pass says something of the change. */
  readonly differed: boolean;
  /** It passed without a sync, and without having been seen at the pins. */
  readonly presumed: boolean;
  /** It was seen to run what the pins render, without a sync. */
  readonly unchanged: boolean;
  /** It is synced for its hooks alone, which a later wave is about to run. */
  readonly runsHooks: boolean;
  /** It has had no sync, and is baked and checked all the same, because a later wave is about to get what it runs. */
  readonly proves: boolean;
  /** A person has approved the change that was taken back, or Git no longer holds it for this member. */
  readonly readmitted: boolean;
  /** A person has approved overwriting the sync that was made by hand. */
  readonly mayOverwrite: boolean;
  /** A person has approved its wave in spite of the empty waves before it. */
  readonly despiteEmpty: boolean;
  /** A newer rollout has synced it since its wave passed, so what it does now says nothing of this one. */
  readonly replaced: boolean;
  /** Its timeout's stopwatch: see `stopwatch.ts`. */
  readonly stopwatch: number;
}

/** A sync that holds a slot and has not been seen on its Application yet. */
export interface Claim {
  /** An index into the plan's members. */
  member: number;
  /** The only version of the Application that the sync may be written to. */
  resourceVersion: string;
  /** The mark of the operation that the sync would replace. */
  replaces: string;
}

export interface Message extends Omit<Reason, 'about'> {
  application: string;
}

export function messageOn(application: string, { code, message }: Reason): Message {
  return { application, code, message };
}

export function reasonIn({ code, message, application }: Message): Reason {
  return { code, message, about: application };
}

/** What stopped a rollout from being frozen. No other opens while all of it still holds. */
export interface Obstacle {
  specs: string;
  comparisons: { uid: string; outcome: string }[];
}

/** How one check of one wave stands. */
export interface CheckRecord {
  /** Indexes into the plan's waves, and into that wave's `before` or `after`. */
  wave: number;
  when: 'before' | 'after';
  index: number;
  state: 'asking' | 'passed' | 'failed';
  failures: number;
  /** Since when it has been asked without an answer that passes or fails. */
  since?: number;
  /** The last answer said only that the metric's source is out of order. */
  isUnavailable?: true;
  last?: Omit<Answer, 'isOutage'> & { askedAt: number };
}

/** An action that someone took. */
export type AuditEntry = DeedView;

/** One person's approval of a wave that needs those of several. */
export interface Vote {
  /** Its weight. */
  wave: number;
  accept?: string;
  by: string;
  /** A fingerprint of the person's subject in Argo CD. */
  id: string;
}

/** A rollout that a person, or `onFailure`, asked for. */
export interface Request {
  action: 'start' | 'retry' | 'skip' | 'rollback' | 'promote';
  by: string;
  /** The rollout that it was asked of. */
  after?: string;
  /** It takes the pins of the newest frozen rollout. */
  samePins?: boolean;
  /** Unchanged members are synced too. */
  all?: boolean;
  /** The pin of the stream with this key. With `headOnly`, the rollout fails unless that is the stream's head. */
  pin?: { key: string; revision: string; headOnly: boolean };
  skip?: Skip[];
  /** It is a rollback of the newest frozen rollout, or goes on with that if it is one itself. */
  undo?: true;
  /** The rollback is of this older rollout instead, and only of the waves from that weight on. */
  of?: { rollout: string; number: number; revisions: string; wave: number };
  /** It is a promotion to the wave of this weight. */
  wave?: number;
  /** The scope was already paused, and that pause does not stop it. */
  despitePause?: true;
}

/** Who asks for the rollback under `onFailure`. */
export const POLICY = 'The policy';

/** A person's rollback or promotion counts as their own sync would. */
export function isManual(rollout: RolloutRef): boolean {
  return isIntervention(rollout) && rollout.request?.by !== POLICY;
}

/** A member to set aside, unless its spec or pins turn out to be others than the person saw. */
export interface Skip {
  uid: string;
  spec: string;
  revisions: string[];
}

/** One rollout. Times are milliseconds since the epoch, on our own clock. */
export interface Rollout {
  name: string;
  /** Empty until it is stored. */
  uid: string;
  number: number;
  trigger: Reason;
  phase: Phase;
  reason: Reason;
  startedAt: number;
  frozenAt?: number;
  endedAt?: number;
  obstacle?: Obstacle;
  /** An earlier rollout that was aborted before it had a plan, which could have remembered that. */
  afterAbort?: string;
  plan?: FrozenPlan;
  /** How many waves have succeeded, which is also the index of the present one. */
  wave: number;
  /** When each of the first waves succeeded. */
  waveEnds: number[];
  /** One per member of the plan. */
  progress: readonly Progress[];
  claims: Claim[];
  /** Why members failed, whether or not their waves can carry them. */
  messages: Message[];
  /** Why the rollout is to end as Failed. */
  failure?: Reason;
  /** The index of the last wave that has waited for its approval. */
  askedApproval?: number;
  /** Under `approvers`: the approvals so far. The audit log has them too, but may drop its oldest entries. */
  votes?: Vote[];
  /** When the present wave's bake and `after` checks began. */
  bakingSince?: number;
  /** Oldest first. */
  checks: CheckRecord[];
  request?: Request;
  /** The rollout that is to follow this one, which ends as soon as it can. */
  next?: Request;
  /** Oldest first. */
  audit: AuditEntry[];
}

export type FrozenRollout = Rollout & { plan: FrozenPlan };

/** What is kept of a scope's newest frozen rollout, which is its memory of each member. */
export interface Basis extends Pick<FrozenRollout, 'name' | 'uid' | 'phase' | 'plan' | 'progress' | 'wave'> {
  reason: Pick<Reason, 'code'>;
}

/** Enough to name a rollout, and to tell whether it is open or a rollback. */
export type RolloutRef = Pick<Rollout, 'name' | 'phase' | 'plan' | 'request'>;

export function isFrozen(rollout: Rollout | undefined): rollout is FrozenRollout {
  return rollout?.plan !== undefined;
}

export function hasEnded({ phase }: { phase: Phase }): boolean {
  return ['Succeeded', 'Incomplete', 'Failed', 'Aborted', 'Superseded', 'RolledBack', 'Promoted'].includes(phase);
}

/** It has gone through all its waves, whether or not the change arrived in each. */
export function isRelease(rollout: { phase: Phase } | undefined): boolean {
  return rollout?.phase === 'Succeeded' || rollout?.phase === 'Incomplete';
}

/** A person has ended it, so its change counts as taken back. */
export function wasCalledOff({ reason: { code } }: Pick<Basis, 'reason'>): boolean {
  return code === 'AbortedBy' || code === 'RejectedBy';
}

export function isSetAside({ state }: Progress): boolean {
  return (SET_ASIDE as readonly MemberState[]).includes(state);
}

/** Set aside, but only until it returns. */
export function isAway(state: MemberState | undefined): boolean {
  return state === 'held' || state === 'deferred';
}

export function isRollback(rollout: RolloutRef | undefined): boolean {
  return rollout?.request?.undo === true || rollout?.plan?.undoes !== undefined;
}

export function isPromotion(rollout: Pick<Rollout, 'plan' | 'request'> | undefined): boolean {
  return rollout?.request?.wave !== undefined || rollout?.plan?.promotes !== undefined;
}

export function isCatchUp(rollout: Pick<Rollout, 'plan'> | undefined): boolean {
  return rollout?.plan?.catchesUpAfter !== undefined;
}

/** A rollback or a promotion. It passes no gate and waits for no proof, and a pause from before it does not stop it. */
export function isIntervention(rollout: RolloutRef | undefined): boolean {
  return isRollback(rollout) || isPromotion(rollout);
}

/** Whether this member is held or deferred in a wave that has yet to pass, and that others come after. */
export function isHeldAhead({ plan, progress, wave: present }: FrozenRollout, member: number): boolean {
  const wave = plan.members[member]?.wave ?? -1;
  return isAway(progress[member]?.state) && wave >= present && wave < plan.waves.length - 1;
}

export const UNTOUCHED: Progress = {
  state: 'pending',
  synced: false,
  touched: false,
  mustSync: false,
  applied: false,
  pruned: false,
  diverged: false,
  approved: false,
  differed: false,
  presumed: false,
  unchanged: false,
  runsHooks: false,
  proves: false,
  readmitted: false,
  mayOverwrite: false,
  despiteEmpty: false,
  replaced: false,
  stopwatch: 0,
};

/** Whether it had something unproved at the freeze, or has been synced since, by anyone. */
export function hasReceived({ frozen, progress }: { frozen: FrozenMember; progress: Progress }): boolean {
  return frozen.unproved !== undefined || progress.synced || progress.touched;
}

/** Whether the rollout is known to have a change for it, to bring or to prove. */
export function isChanging(entry: { frozen: FrozenMember; progress: Progress }): boolean {
  return entry.progress.differed || hasReceived(entry);
}

/** Its newest history entry, if that was made after the freeze. */
export function deployedSince(frozen: FrozenMember, { deployed }: Member): Deployed | undefined {
  return deployed && deployed.id > (frozen.deployed?.id ?? -1) ? deployed : undefined;
}

/** The revision that each of a member's sources is pinned to. */
export function pinsOf(plan: FrozenPlan, member: FrozenMember): string[] {
  return member.pins.map((index) => plan.pins[index]?.revision ?? '');
}

export function offerTo(plan: FrozenPlan, member: FrozenMember): { revisions: string[]; spec: string } {
  return member.offered ?? { revisions: pinsOf(plan, member), spec: member.spec };
}

/** A claim that is still open when a rollout ends may yet be sent, so its member stays marked as synced. */
export function ended<R extends Rollout>(rollout: R, phase: EndPhase, reason: Reason, now: number): R {
  return { ...rollout, phase, reason, endedAt: now, claims: [], next: phase === 'Aborted' ? undefined : rollout.next };
}

export function withoutGates(wave: FrozenWave): FrozenWave {
  return { ...wave, approval: false, approvers: undefined, bake: 0, before: [], after: [] };
}
