import { whoApproves } from './approvers';
import type { ApproversView } from './set-view';

const WAYS_TO_PROOF = {
  held: ['is held', 'Release it, or skip it to go on without proof.'],
  deferred: ['is deferred', 'Wait for it to return, or skip it to go on without proof.'],
  pinned: ['is pinned by a promotion', 'Release its wave, or skip it to go on without proof.'],
  failed: ['has failed', 'Push a fix.'],
  deleted: ['has failed and was deleted', 'Push a fix.'],
} as const;
const HITCHES = {
  failing: "A request about it fails: see the backend's log.",
  ignored: 'Argo CD ignores one of its Applications, which has the skip-reconcile annotation.',
};

/** Every sentence that the engine says, by its stable code. docs/reference/reasons.md explains each. */
const SENTENCES = {
  // Why a set has no rollout.
  Unmanaged: () => 'The set has neither a syncset nor a policy annotation, so it is not managed.',
  SetDeleted: (isGroup?: boolean) => (isGroup ? 'The group has no set left.' : 'The ApplicationSet was deleted.'),
  InvalidConfiguration: (cause: string) => `Nothing starts until the configuration is mended: ${cause}`,
  Observing: (set?: string) =>
    `The policy${set ? ` of ${set}` : ''} says mode: observe, so the plan is shown and nothing is written.`,
  RollingSync: (set?: string) =>
    `${set ?? 'The set'} has strategy.type: RollingSync, so Argo CD orders it and the plan is only shown.`,
  Moved: (rollout: string, phase: string) =>
    `Nothing is new since ${rollout} (${phase}), from before the set changed its group or its lanes. A start rolls out again.`,
  Paused: (otherScope?: string, wasDeleted?: boolean) =>
    `The set is paused${otherScope ? `, by the WaveScope ${otherScope}` : ''}${wasDeleted ? ', since its WaveScope was deleted, with any pause and holds that it had' : ''}. Nothing starts until it is resumed.`,
  LanePaused: () => 'The lane is paused. Nothing starts in it until it is resumed.',
  LeftStoppedLane: (name: string, lane: string) =>
    `${name} comes from ${lane ? `the lane ${lane}` : 'the unlabelled lane'}, which is paused or has a wave that is paused or pinned. Lift that, or put it back.`,
  Lanes: (count: number, remarks: string) => `The set has ${count} lane${count === 1 ? '' : 's'}${remarks}.`,
  AwaitingStart: () => 'A change is waiting. The policy says mode: manual, so only a start rolls it out.',
  Manual: () => 'No change is waiting. The policy says mode: manual, so only a start opens a rollout.',
  SyncedByHand: (name: string, revision: string) =>
    `Someone has synced ${name} to ${revision}. That stays until an approval lets a rollout overwrite it.`,
  NoApplications: () => 'No Application is in any wave.',
  Starting: () => 'The backend is about to take up the set.',
  BackendError: (cause: string) => `The backend cannot go on with this set, and keeps trying: ${cause}`,

  // While a set with `deletion: reverse` is being deleted.
  DeletionStarting: (set: string) => `Nothing is deleted until the ApplicationSet controller has seen that ${set} is.`,
  Deleting: (name: string, others: number, wave: string, obstacle?: string) =>
    `Deleting ${wave}: waiting for ${name}${others > 0 ? ` and ${others} more` : ''} to be gone.${obstacle ? ` ${name} is held up. ${obstacle}` : ''}`,
  DeletionQueued: (set: string, wave: string) => `Deleting ${wave}: waiting for the Applications of ${set} to be gone.`,
  DeletionBlocked: (set: string, cause: string) => `The deletion of ${set} waits. ${cause}`,
  DeletionUnordered: () => 'The set was deleted in the foreground, so Kubernetes deletes all its Applications at once.',

  // What opened a rollout.
  Adopted: () => 'It is the first rollout of the set.',
  NewApplication: (name: string) => `${name} is new.`,
  NewSpec: (name: string) => `The spec of ${name} has changed.`,
  NewRevision: (name: string) => `${name} has a new target revision.`,
  Unfinished: (rollout: string) => `${rollout} was cut short.`,
  Recovered: (rollout: string) => `What made ${rollout} fail before it began is gone.`,
  Reverted: (rollout: string) => `Git no longer holds the change of ${rollout}, which was taken back.`,
  Returned: (name: string) => `${name} is no longer held, deferred or pinned.`,
  CatchingUp: (name: string, wave: string) => `${name} is to get the revisions that ${wave} has released.`,
  Requested: (by: string, action: string) => `${by} asked for a ${action === 'promote' ? 'promotion' : action}.`,

  // While it is prepared.
  Settling: (set: string) => `Waiting for the ApplicationSet controller to finish a pass over ${set}.`,
  GeneratorError: (set: string, cause: string) => `Waiting until ${set} generates its Applications again: ${cause}`,
  AutoSync: (name: string) => `Waiting for auto-sync to be off on ${name}, which would ignore the waves.`,
  Unmatched: (name: string) =>
    `${name} was in a later wave, and would now go first because no rule matches it. Mend the rules, or set unmatched in the policy.`,
  Hydrating: (name: string) => `Waiting for Argo CD to hydrate ${name}, which fixes the dry commit to roll out.`,
  Pinning: (names: string) => `Waiting for Argo CD to compare ${names}, which fixes the revisions to roll out.`,

  AwaitingRollout: (rollout: string) => `Waiting for ${rollout} to end.`,
  Regrouping: (set: string) =>
    `Waiting for ${set} to join or leave its group, which it does once its rollout has ended.`,
  ChangingLane: (name: string) => `Waiting for the rollout of the lane that ${name} has left to end.`,
  AwaitingSets: (group: string, expected: number, present: number, names: string) =>
    `Waiting for the group ${group} to have ${expected} sets. It has ${present}: ${names}.`,
  Gathering: (group: string) => `Waiting until no set has joined or left the group ${group} for ten seconds.`,
  AwaitingParent: (parent: string, set: string) =>
    `Waiting for the parent Application ${parent} to bring ${set} up to date.`,

  // Why it waits for a set that it depends on. Whoever reads these may have no right to see that set's Applications.
  DependencyMissing: (set: string, namedBy: string) =>
    `Waiting for the ApplicationSet ${set}, which does not exist. ${namedBy} names it in dependsOn.`,
  DependencyGenerating: (set: string, fails: boolean) =>
    `Waiting for ${set} to generate its Applications${fails ? ', which fails: see its conditions' : ''}.`,
  DependencyInvalid: (set: string) =>
    `Waiting for the annotations of ${set}, or of its group, to be mended. They may name more to wait for.`,
  DependencyRollingOut: (set: string, rollout: string, isPaused: boolean) =>
    `Waiting for ${set}, ${isPaused ? 'which is paused' : 'which is rolling out'} in ${rollout}.`,
  DependencyPending: (set: string, remark: string) => `Waiting for ${set}, which has a change to roll out.${remark}`,
  DependencyUnproved: (set: string, remark: string) =>
    `Waiting for ${set}, which has a change that is not proved.${remark}`,
  DependencyUnhealthy: (set: string) => `Waiting for every Application of ${set} to be Healthy.`,
  DependencyUnknown: (set: string) => `Waiting for ${set}, which has an Application that Argo CD cannot compare.`,
  DependencyChecking: (set: string, hitch?: keyof typeof HITCHES) =>
    `Waiting for a fresh look at ${set}.${hitch ? ` ${HITCHES[hitch]}` : ''}`,
  DependencyTakenBack: (set: string, rollout: string) =>
    `Waiting for ${set} to get the change of ${rollout}, which was taken back. If this rollout does not need it, approve that by name.`,
  AwaitingCounterpart: (name: string, set: string) =>
    `${name} is waiting for its counterpart in ${set} to be up to date and Healthy.`,
  CounterpartsUnknown: (name: string, set: string) =>
    `${name} may have a counterpart in ${set} to wait for, and the annotations have an error. Mend that.`,
  CounterpartsNotReady: (set: string) => `Some Applications of ${set} are not ready. Only their counterparts wait.`,
  BranchMoving: (sets: string) =>
    `Waiting until Argo CD has compared every Application of ${sets} at one commit. The branch keeps moving meanwhile.`,

  // At either end of a rollback.
  Undoing: () => 'The rollback is about to begin.',
  Pausing: (scope: string) => `Waiting for ${scope} to be paused, which ends the rollback.`,

  // Why a wave waits.
  Checking: (endpoint: string, when: string, wave: string) =>
    `Waiting for the check ${endpoint}, ${when} ${wave}, to pass.`,
  CheckUnavailable: (endpoint: string, when: string, wave: string) =>
    `Waiting until ${endpoint} can answer again, for the check ${when} ${wave}. An outage fails nothing.`,
  Baking: (wave: string, until: string) => `Waiting for ${wave} to stay healthy until ${until}.`,

  // Why a member waits.
  EarlierWave: (wave: string) => `Waiting for ${wave} to pass.`,
  AwaitingApproval: (wave: string, approvers?: ApproversView) =>
    `Waiting for ${whoApproves(approvers)} to approve ${wave}.`,
  WavePaused: (wave: string) => `Waiting for ${wave} to be resumed. The waves before it go on.`,
  TakenBack: (rollout: string, revisions: string) =>
    `${rollout}${revisions && ` (${revisions})`} was taken back, and this rollout may bring its change again. Revert it in Git, or approve it by name.`,
  RecordsLost: () =>
    'The records of the earlier rollouts are lost, so this one may bring what had failed or was taken back. Approve that to go on.',
  WaveEmpty: (waves: string, next: string) =>
    `No Application is in ${waves}, so nothing was proved there. Put one back, give the rule optional: true, or approve ${next} without it.`,
  WouldOverwrite: (name: string, revision: string) =>
    `Someone has synced ${name} to ${revision}. Approve that revision to be overwritten, merge it, or hold ${name}.`,
  NothingProved: (name: string, wave: string, state: keyof typeof WAYS_TO_PROOF) =>
    `${name} ${WAYS_TO_PROOF[state][0]}, and nothing else in ${wave} has proved the change. ` + WAYS_TO_PROOF[state][1],
  Queued: (wave: string, rollout: string) => `Waiting for ${rollout} to leave ${wave}.`,
  UnprovedFirst: (names: string) => `Waiting for ${names} to pass first, having had a change that is not yet proved.`,
  NoSlot: (name: string, limit: number) => `${name} is waiting for a slot: its wave syncs ${limit} at a time.`,
  NoSlotInLanes: (name: string, limit: number) =>
    `${name} is waiting for a slot: all lanes together sync ${limit} at a time.`,
  Throttled: (name: string) => `${name} is waiting its turn: the backend limits how fast it starts syncs.`,
  SlotTaken: (name: string) =>
    `${name} has failed or is set aside, but its sync still runs and takes a slot. Wait for it, or terminate it on its own page.`,
  Comparing: (name: string) => `Waiting for Argo CD to compare ${name}.`,
  SkipReconcile: (name: string) =>
    `Waiting for ${name}, which Argo CD ignores while it has the skip-reconcile annotation.`,
  Probing: (name: string) => `Waiting for Argo CD to show that ${name} still runs the revisions of this rollout.`,
  ProbeFailed: (name: string, cause: string) => `${name} does not pass while Argo CD cannot check it: ${cause}`,
  Syncing: (name: string, detail: string) => `Waiting for the sync of ${name}${detail ? `: ${detail}` : '.'}`,
  StillDiffers: (name: string, what: string) =>
    `${name} was synced, but still differs from the revisions of this rollout: ${what}`,
  NotHealthy: (name: string, health: string, where = '') =>
    `Waiting for ${name} to be Healthy; it is ${health}${where}.`,
  Degraded: (name: string, where = '') =>
    `${name} passed and then turned Degraded${where}. Waiting for it to be Healthy again.`,
  SourceUnavailable: (name: string, cause: string) =>
    `Waiting until Argo CD can read the sources of ${name} again: ${cause}`,
  EarlierOperation: (name: string) => `Waiting for an earlier operation on ${name} to end.`,
  OtherOperation: (name: string, by: string) => `Waiting for an operation on ${name}, started by ${by}, to end.`,
  SyncedByOthers: (name: string, inRollback: boolean) =>
    `Someone else synced ${name} to other revisions. Skip it to leave it so` +
    (inRollback ? ', or sync it to those of the rollback by hand.' : '.'),
  JobUnwatched: (name: string, jobs: string) =>
    `${jobs} of ${name} was removed before it was seen to succeed; a longer ttlSecondsAfterFinished avoids that. ` +
    'Approve if it did.',
  SyncWindow: (name: string, window: string) => `${name} is waiting for ${window}.`,
  PruneConfirmation: (name: string, detail: string) => `${name} is waiting for a person: ${detail}`,
  WriteFailed: (name: string, cause: string) => `A request about ${name} failed and will be sent again: ${cause}`,
  Stopping: (cause: string, names: string) => `${cause} Nothing more starts; waiting for ${names}, already under way.`,

  // Why a member failed.
  ComparisonFailed: (name: string, cause: string) => `Argo CD cannot compare ${name}: ${cause}`,
  SyncFailed: (name: string, cause: string) => `The sync of ${name} failed: ${cause}`,
  SyncOutcomeUnknown: (name: string) =>
    `Another operation on ${name} erased the result of its sync, which is not repeated.`,
  EmptyRender: (name: string) =>
    `${name} renders nothing at the revisions of this rollout, and is not pruned to nothing without automated.allowEmpty.`,
  TimedOut: (name: string, timeout: string, wait: string) => `${name} did not pass within ${timeout}. ${wait}`,
  StayedDegraded: (name: string, time: string, where = '') =>
    `${name} has been Degraded for ${time} without a break${where}.`,
  JobFailed: (name: string, jobs: string) => `${jobs} of ${name} has failed, and was then removed.`,
  EditedInBake: (name: string, what: string) =>
    `${name} did not run the revisions of this rollout: ${what} had been edited, and is now restored.`,
  HydrationFailed: (name: string, cause: string) => `Argo CD cannot hydrate ${name}: ${cause}`,
  DegradedAndReplaced: (name: string, where = '') => `A newer commit changes ${name}, which is Degraded${where}.`,
  DegradedInBake: (name: string, wave: string, where = '') =>
    `${name} turned Degraded during the bake of ${wave}${where}.`,
  AlsoFailed: (name: string) => `${name} failed too. Only the first causes are kept; its own page shows its state.`,

  // How a rollout ended.
  Succeeded: (passed: number, synced: number, remarks: string, isPartial?: boolean) =>
    `${isPartial ? 'The change is in every wave, but not in every Application' : 'Every wave has succeeded'}: ${passed} passed, ${synced} synced${remarks}.`,
  Incomplete: (waves: string, passed: number, synced: number, remarks: string) =>
    `The change did not arrive in ${waves}: ${passed} passed, ${synced} synced${remarks}.`,
  TooManyFailures: (name: string, wave: string, limit: number, cause: string) =>
    `With ${name}, ${wave} has more failures than the ${limit} that it may carry. ${cause}`,
  CheckFailed: (endpoint: string, when: string, wave: string, answer: string) =>
    `The check ${endpoint}, ${when} ${wave}, failed: ${answer}`,
  CheckTimedOut: (endpoint: string, when: string, wave: string, timeout: string, answer: string) =>
    `The check ${endpoint}, ${when} ${wave}, neither passed nor failed within ${timeout}: ${answer}`,
  GeneratorTimedOut: (set: string, timeout: string, cause: string) =>
    `${set} has not generated its Applications for ${timeout}: ${cause}`,
  RolledBack: (rollout: string, passed: number, remarks: string) =>
    `${rollout} is rolled back: ${passed} taken back${remarks}.`,
  Promoted: (wave: string, passed: number, remarks: string) =>
    `The promotion has arrived in ${wave}, and in no other wave: ${passed} passed${remarks}.`,
  NothingPromoted: (wave: string, remarks: string) => `No Application of ${wave} got the promotion${remarks}.`,
  RollbackFailed: (name: string, wave: string, cause: string) =>
    `The rollback stopped at ${name}, in ${wave}. ${cause}`,
  RecordLost: (scope: string) => `The WaveLane ${scope} was deleted, and with it the record of this rollout.`,
  NothingToUndo: () => 'No rollout that could be rolled back is on record.',
  SpecChanged: (name: string) => `The spec of ${name} changed before it had passed.`,
  NewerCommit: (name: string) => `A newer change reaches ${name}, so the waves start again with it.`,
  CanaryUnchanged: (wave: string) =>
    `The change is not for the canaries of ${wave}, so the waves start again with others.`,
  NewerRollout: (rollout: string) => `${rollout} is newer, and takes its place.`,
  TooManyCandidates: () => 'It was the oldest of too many that wait for an approval.',
  RejectedBy: (by: string, wave: string) => `${by} rejected it before ${wave}.`,
  AbortedBy: (by: string) => `${by} aborted the rollout.`,
  NotTheHead: (revision: string) =>
    `${revision} is no longer the target, and to start at another revision takes the override permission.`,
  HeldAndDeleted: (name: string) => `${name} was deleted while it was held or deferred, so the waves start again.`,
  ProofDeleted: (name: string) => `${name} was deleted before it had proved the change, so the waves start again.`,
  Presumed: (name: string) =>
    `${name} passed without proof, but a later wave has a sync to make after all, so the waves start again.`,
  RulesChanged: (wave: string) => `The rules or the Applications of ${wave} have changed, so the waves start again.`,
  DependencyMoved: (set: string) => `${set} has moved on from these revisions, so the waves start again.`,
  RevertedAhead: (name: string) => `A newer commit takes the change back from ${name}, so the waves start again.`,
  EditedToHead: (name: string) =>
    `${name} has become Synced at another commit without a sync, perhaps by hand. It is left as it is, and the waves start again.`,
  Regrouped: (set: string) => `${set} has joined or left a group, so its waves start again where it now is.`,
  ChangedLane: (name: string) => `${name} has changed its lane, so the waves start again.`,
  NothingToSync: () => 'A newer commit leaves nothing to sync.',
  NothingNew: () => 'The revisions, specs and Applications are those that were already rolled out.',

  // Remarks on an Application.
  NeedsPrune: (name: string, resources: string) => `${name} needs prune. Live, but no longer rendered: ${resources}.`,
  Differs: (name: string, what: string, isPaused?: boolean) =>
    `${name} is OutOfSync in ${what}. ${isPaused ? 'After the pause it' : 'It'} is synced by a start, or when a rollout has a change for it.`,
  Kept: (name: string, resources: string) => `${name} is OutOfSync only in ${resources}, which Prune=false keeps.`,
  Collected: (name: string, jobs: string) =>
    `${name} is OutOfSync only in ${jobs}, which has run and is gone. The next commit runs it again.`,
  Drifted: (name: string, what: string) => `${name} has drifted in ${what}, which selfHeal repairs.`,
  NotReached: (name: string) => `The rollout ended before ${name} had passed.`,
  Deleted: (name: string) => `${name} was deleted, and the rollout does without it.`,
  Held: (name: string) => `${name} is held, and is not synced until it is released.`,
  Deferred: (name: string) => `${name} matches the policy's defer, and is not synced until it no longer does.`,
  Pinned: (name: string) => `${name} stays at the revision that a promotion gave its wave, until that is released.`,
  CounterpartBroken: (name: string, set: string) =>
    `${name} is not synced until its counterpart in ${set} is mended, or is no longer set aside.`,
  Unregistered: (name: string) => `${name} is not synced until its cluster is registered with Argo CD again.`,
  Skipped: (name: string) => `${name} was skipped: it gets no sync at these revisions, and nothing waits for it.`,
  NextRollout: (name: string) => `${name} is waiting for the next rollout.`,
  NoRelease: (name: string) => `${name} is waiting for the next rollout, since its wave has no release of its sources.`,
  UnprovedTemplate: (name: string) =>
    `${name} is waiting for the next rollout, since its spec has a change that its wave has not passed.`,
  NotAtRelease: (name: string) =>
    `${name} is waiting for the next rollout, since it does not render at the revisions that its wave has released.`,
  LeftOut: (name: string) => `${name} is in no wave, so it is never synced.`,
  OverCap: (name: string) => `${name} was left by maxTargets, and no later rule takes it.`,

  // Why a rollback leaves an Application as it is.
  NeverReleased: (name: string) => `${name} is left as it is: it had no earlier release to go back to.`,
  NotInHistory: (name: string) => `${name} is left as it is: its history no longer has the release to go back to.`,
  DestinationChanged: (name: string) => `${name} is left as it is: its destination has changed since its last release.`,
  AutoSynced: (name: string) => `${name} is left as it is: auto-sync would bring the change back.`,
  TakenOver: (name: string) => `${name} is left as it is: someone else has synced it, and that is not undone.`,
} as const;

export type ReasonCode = keyof typeof SENTENCES;
export const REASON_CODES = Object.keys(SENTENCES) as ReasonCode[];

/** These sentences tell of no Application, so anyone who sees the set may read them. */
const IMPERSONAL: ReadonlySet<ReasonCode> = new Set([
  'Unmanaged',
  'SetDeleted',
  'DeletionStarting',
  'DeletionQueued',
  'DeletionBlocked',
  'DeletionUnordered',
  'Observing',
  'RollingSync',
  'Paused',
  'LanePaused',
  'Lanes',
  'WavePaused',
  'Promoted',
  'NothingPromoted',
  'AwaitingStart',
  'Manual',
  'NoApplications',
  'Starting',
  'Adopted',
  'Unfinished',
  'Recovered',
  'Reverted',
  'Requested',
  'Settling',
  'Moved',
  'Regrouping',
  'Regrouped',
  'AwaitingSets',
  'Gathering',
  'DependencyMissing',
  'DependencyGenerating',
  'DependencyInvalid',
  'DependencyRollingOut',
  'DependencyPending',
  'DependencyUnproved',
  'DependencyUnhealthy',
  'DependencyUnknown',
  'DependencyChecking',
  'DependencyTakenBack',
  'DependencyMoved',
  'CounterpartsNotReady',
  'BranchMoving',
  'Undoing',
  'Pausing',
  'Checking',
  'CheckUnavailable',
  'Baking',
  'EarlierWave',
  'AwaitingApproval',
  'RecordsLost',
  'WaveEmpty',
  'RulesChanged',
  'Succeeded',
  'Incomplete',
  'RolledBack',
  'RecordLost',
  'NothingToUndo',
  'AbortedBy',
  'RejectedBy',
  'NewerRollout',
  'CanaryUnchanged',
  'TooManyCandidates',
  'AwaitingRollout',
  'Queued',
  'NothingToSync',
  'NothingNew',
]);

/** These may tell of any Application. Each of the rest tells only of those that its first detail names. */
const SWEEPING: ReadonlySet<ReasonCode> = new Set([
  'InvalidConfiguration',
  'BackendError',
  'GeneratorError',
  'GeneratorTimedOut',
  'WriteFailed',
  'Stopping',
  'TakenBack',
  'NotTheHead',
  'CheckFailed',
  'CheckTimedOut',
]);

export interface Reason {
  code: ReasonCode;
  message: string;
  /** The Application that the sentence tells of. Anything but one name means several. */
  about?: string;
}

export function reason<C extends ReasonCode>(code: C, ...details: Parameters<(typeof SENTENCES)[C]>): Reason {
  const sentence = SENTENCES[code] as (...values: typeof details) => string;
  const message = sentence(...details);
  if (IMPERSONAL.has(code)) return { code, message };
  return { code, message, about: SWEEPING.has(code) ? '*' : String(details[0]) };
}

/** Whether a stored reason without `about` can be trusted to tell of no Application. */
export function isImpersonal(code: string): boolean {
  return IMPERSONAL.has(code as ReasonCode);
}
