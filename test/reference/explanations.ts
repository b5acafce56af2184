import type { ReasonCode } from '../../server/contract/reasons';

type Explanation = [meaning: string, advice?: string];
type Explanations = Partial<Record<ReasonCode, Explanation>>;

const IDLE = {
  Unmanaged: ['The set has no rule and no policy.', '[Annotate it](../quickstart.md).'],
  SetDeleted: ['The set is gone, or a group has no set left. Its `WaveScope` stays for a day.'],
  InvalidConfiguration: ['The annotations have an error. A frozen rollout goes on.', 'Fix what the sentence names.'],
  Observing: ['The policy has `mode: observe`.', 'Remove that to have the set synced.'],
  RollingSync: ['Argo CD orders this set itself.', '[Convert it](../migration.md).'],
  Paused: [
    'A person, an abort or a rollback paused the set, or its `WaveScope` was deleted.',
    'Resume it. After a deletion, put its holds back first.',
  ],
  LanePaused: ['A person, an abort or a rollback paused [the lane](../lanes.md).', 'Resume it.'],
  LeftStoppedLane: [
    'The Application has [changed its lane](../lanes.md#when-an-application-changes-its-lane), and the old one is stopped.',
    'Lift that, or mend its label.',
  ],
  Lanes: ['The set has [lanes](../lanes.md), and each has its own reason.'],
  SyncedByHand: [
    '[Someone synced](../steering.md#sync-by-hand) the Application to another revision.',
    'Merge that, or approve the next rollout.',
  ],
  AwaitingStart: ['The mode is `manual`, and a change waits.', 'Start it.'],
  Manual: ['The mode is `manual`, and the set has needed no rollout yet.'],
  NoApplications: ['The set has generated nothing, or all of it is left out.', 'Look at its generators and rules.'],
  Starting: ['The backend has not taken up the set yet.'],
  Moved: [
    'The set has [joined or left a group](../groups.md#joining-and-leaving) or changed its lanes, and nothing is new since.',
  ],
  BackendError: [
    "The set's records cannot be read or written. The backend keeps trying.",
    'The sentence has the cause.',
  ],
} satisfies Explanations;

const DELETION = {
  DeletionStarting: [
    'The first five seconds, and for as long as the set has the finalizer of the ApplicationSet controller.',
    'If this lasts, check that the controller runs.',
  ],
  Deleting: [
    'These Applications must be gone before the next wave is deleted.',
    'The sentence names what holds one up.',
  ],
  DeletionQueued: ['Another set of the group is being deleted too, and has Applications that go first.'],
  DeletionBlocked: ['The order is not known, or the backend may not delete.', 'Fix what the sentence names.'],
  DeletionUnordered: ['Nothing can order a foreground deletion.'],
} satisfies Explanations;

const OPENINGS = {
  Adopted: ["It is the set's first. If the Applications are up to date, it syncs nothing."],
  NewApplication: ['The set generated an Application.'],
  NewSpec: ['An Application has a new spec, and is OutOfSync, fails to render or is unproved.'],
  NewRevision: ['The same, for a new commit or chart version.'],
  Unfinished: ['The last rollout was superseded, or ended because the set was no longer managed.'],
  Recovered: ['What made the last rollout fail before it was frozen is gone. It may sync nothing.'],
  Reverted: ['Git no longer holds a change that was taken back. The rollout records that, and may sync nothing.'],
  Returned: ['An Application is no longer held, deferred or pinned. This also ends a rollout that cannot take it in.'],
  CatchingUp: ['It is [a catch-up](rollouts.md#a-new-application) of an Application that is new or back.'],
  Requested: [
    'Someone asked for a start, a retry, a skip, a rollback or a promotion. This also ends the rollout that it supersedes.',
  ],
} satisfies Explanations;

const WAITS = {
  Settling: ['The ApplicationSet controller has yet to answer a refresh.', 'If this lasts, see that it runs.'],
  GeneratorError: [
    'A generator fails, so the Applications may be a mix of old and new.',
    'Fix it. Only an outage has no timeout.',
  ],
  AutoSync: [
    'An Application still has auto-sync on.',
    'If this lasts, see [the causes](backend.md#when-it-cannot-be-taken-over).',
  ],
  Unmatched: ['An Application of a later wave no longer matches a rule.', 'Mend the rules, or set `unmatched`.'],
  ChangingLane: ['The Application comes from another lane, whose rollout has yet to end.'],
  Hydrating: ['Argo CD has yet to hydrate the Application.', 'If this lasts, see that its hydrator is on.'],
  Pinning: ['Argo CD has yet to compare the Application that the revisions are taken from.'],
  SourceUnavailable: [
    'Git, a chart repository or the repo server [cannot be read](rollouts.md#outages).',
    'If there is no outage, check the URL and the credentials.',
  ],
  Undoing: ['A rollback is about to begin.'],
  Pausing: ['A rollback ends once the `WaveScope` is paused.'],
  EarlierWave: ['An earlier wave has not passed.'],
  AwaitingApproval: [
    'The wave has an `approval`, and lacks it. It may [take several people](../steering.md#name-the-approvers).',
    'Approve it.',
  ],
  Checking: ['A check has yet to pass.', 'The tab has its last answer.'],
  CheckUnavailable: ["A check's Prometheus is out of order, which fails nothing.", 'The tab has its last answer.'],
  Baking: ['The wave must stay healthy until the time in the sentence.'],
  WavePaused: ['Someone has [paused the wave](../steering.md#pause-one-wave).', 'Resume it.'],
  TakenBack: [
    'Git may still hold a change that was [rolled back or aborted](../steering.md#after-a-rollback-or-an-abort).',
    'Revert it, or approve with `--accept` and the name of that rollout.',
  ],
  RecordsLost: [
    'The [records are gone](rollouts.md#lost-records), and there is something to sync.',
    'Approve with `--accept lost-records`.',
  ],
  WaveEmpty: [
    'An earlier wave [has no Application](rollouts.md#an-empty-wave).',
    'Put one back, make it `optional`, or approve with `--accept empty-wave`.',
  ],
  WouldOverwrite: [
    "The sync would undo [a person's](../steering.md#sync-by-hand).",
    'Merge that, hold the Application, or approve with `--accept` and that revision.',
  ],
  NothingProved: [
    'All that the change is for in [this wave](rollouts.md#a-wave-that-proves-nothing) is held, deferred or failed.',
    'Release, retry or skip one.',
  ],
  Queued: ['An older rollout has yet to leave the wave. Its own reason says what it waits for.'],
  UnprovedFirst: ['Applications that already have an unproved change must pass before the others get it.'],
  NoSlot: ['`maxParallel` Applications are under way.'],
  NoSlotInLanes: ['The other lanes take all of `lanes.maxParallel`.'],
  Throttled: ['It waits for [the rate limit](backend.md#the-rate-limit).'],
  SlotTaken: ['Syncs that still run on failed or set-aside Applications take every slot.', 'Terminate one, or wait.'],
  Comparing: ['Argo CD has yet to answer a refresh, or to catch up with a sync.'],
  SkipReconcile: ['Argo CD ignores the Application.', 'Remove its `skip-reconcile` annotation, or hold it.'],
  Probing: ['[A probe](rollouts.md#bake-and-checks) checks that the change still runs.'],
  ProbeFailed: ['The probe fails, and is repeated.', 'See that the cluster answers.'],
  Syncing: ["The sync is running. The sentence has Argo CD's message, retries included."],
  StillDiffers: [
    'The sync succeeded, and the named resources still differ.',
    'If this lasts, give them `ignoreDifferences`.',
  ],
  NotHealthy: ['The Application has the change, and is not Healthy yet.'],
  Degraded: ['An Application that had passed turned Degraded. Later waves wait for it.'],
  EarlierOperation: ['A sync of an earlier rollout, or a repair, is still running.'],
  OtherOperation: ["Someone else's operation is running, and is left alone."],
  JobUnwatched: [
    'Its TTL [removed a Job](rollouts.md#jobs-with-a-ttl), and nothing says how that ended.',
    'If it succeeded, approve with `--accept unwatched-jobs`. Otherwise retry.',
  ],
  SyncedByOthers: [
    '[Someone synced](../steering.md#sync-by-hand) the Application to other revisions.',
    'Skip it, or retry. Where no retry is offered, start anew.',
  ],
  SyncWindow: [
    "A sync window forbids automated syncs, or the cluster's Secret has `skip-reconcile`.",
    'Wait, or lift that.',
  ],
  PruneConfirmation: ['A resource has `Prune=confirm`.', 'Confirm it in Argo CD.'],
  WriteFailed: ['The API server refused a request, or did not answer. It is sent again.'],
  Stopping: ['The rollout ends once the syncs under way have.'],
} satisfies Explanations;

const OTHER_SETS = {
  AwaitingSets: ['The group has fewer sets than its `sets` says.', 'Create the rest, or correct the number.'],
  Gathering: ["The group's sets have changed in the last ten seconds."],
  AwaitingRollout: ['An older rollout has to end before this rollback, promotion or start at a chosen revision.'],
  Regrouping: [
    'A set is joining or leaving, and its open rollout has yet to end.',
    'Its own tab says what that waits for.',
  ],
  AwaitingParent: [
    'A parent Application has yet to notice a commit, or to apply the set.',
    'If this lasts, look at its sync.',
  ],
  DependencyMissing: [
    '`dependsOn` names a set that the namespace does not have.',
    'Create it, or correct the name. For a group, name its last set.',
  ],
  DependencyGenerating: [
    'The set has yet to answer a refresh, or reports an error.',
    'If this lasts, look at its conditions.',
  ],
  DependencyInvalid: ["The set's annotations cannot be read, so its own dependencies are not known.", 'Fix them.'],
  DependencyRollingOut: ['The set has an open rollout.', 'Its own tab says what that waits for.'],
  DependencyPending: ['The set has a change that it has yet to get.', 'The sentence says if that takes a person.'],
  DependencyUnproved: ['The set has a change that no wave has proved.', 'Push a fix, or retry or start that set.'],
  DependencyUnknown: [
    "Argo CD cannot render or compare one of the set's Applications.",
    "That Application's page has the error.",
  ],
  DependencyUnhealthy: ["One of the set's Applications is not Healthy.", 'Fix it. There is no timeout.'],
  DependencyTakenBack: [
    'The set [was rolled back](../groups.md#after-a-rollback), and Git may still hold its change.',
    'Fix or revert that, or approve with `--accept` and its rollout.',
  ],
  AwaitingCounterpart: [
    'The other set has yet to roll out [on this cluster, or for this label](../groups.md#per-cluster-or-per-label).',
    'Its own tab says what that waits for.',
  ],
  CounterpartsUnknown: ['An error in the annotations hides a dependency with `per` from an open rollout.', 'Fix it.'],
  CounterpartsNotReady: ['Said of a dependency with `per`. The view names the Applications.'],
  BranchMoving: [
    'Commits come faster than Argo CD can compare all Applications of the other set at one of them.',
    'Wait for a gap, or start at an exact revision.',
  ],
  DependencyChecking: ["Argo CD has yet to answer a refresh of the set's Applications."],
} satisfies Explanations;

const FAILURES = {
  ComparisonFailed: ['Argo CD cannot render or compare the Application.'],
  HydrationFailed: ['Argo CD cannot hydrate the dry commit.', 'Push a fix.'],
  GeneratorTimedOut: ["A generator has failed for the first wave's `timeout`.", 'Fix it, and a rollout opens.'],
  SyncFailed: ['The sync, or one of its hooks, failed after its retries.'],
  SyncOutcomeUnknown: ["Another operation erased the sync's result before it was read."],
  EmptyRender: ['The sync would have pruned every resource.', 'If that is meant, set `automated.allowEmpty`.'],
  TimedOut: ['It did not pass within `timeout`. The sentence says what it was waiting for.'],
  StayedDegraded: [
    'It was Degraded for `degradedTimeout` without a break.',
    'If that is normal for it, raise the setting.',
  ],
  DegradedAndReplaced: ['It is Degraded and a newer commit changes it, so the timeout is not waited out.'],
  DegradedInBake: ['It turned Degraded while its wave was baking.'],
  JobFailed: ['A Job has failed, and was then removed by its TTL.'],
  EditedInBake: ['The probe found resources that had been edited, and has applied them again.'],
  AlsoFailed: ['It failed after 20 others, whose causes fill the record.', 'Its own page has the cause.'],
  TooManyFailures: ['A wave has more failed Applications than its `maxFailures`. The sentence has the last cause.'],
  CheckFailed: ['A check gave more failed answers than its `failureLimit`.'],
  CheckTimedOut: ['A check gave no answer that passes or fails within its `timeout`.'],
  NotTheHead: [
    "A start's revision had to be the head, and is not.",
    'Without `--exact`, `sync --wait` goes on by itself.',
  ],
  RollbackFailed: [
    'A rollback stopped at the Application and wave in the sentence.',
    'Retry, or skip that Application.',
  ],
  RecordLost: ['Its `WaveLane` was deleted while it was open. The set is taken up anew, as if for the first time.'],
  NothingToUndo: ['The record of the rollout to roll back is gone.', 'Revert in Git.'],
} satisfies Explanations;

const ENDINGS = {
  Succeeded: [
    'Every wave passed. The sentence counts Applications that are behind, set aside, failed, left out or deleted.',
  ],
  Incomplete: ['It went through every wave, but [in some nothing got the change](rollouts.md#how-it-ends).'],
  RolledBack: ['A rollback has ended, and the set is paused. The sentence says whether Git still holds the change.'],
  AbortedBy: ['A person aborted it.'],
  SpecChanged: ['Superseded: the spec of an Application changed before it had passed.'],
  NewerCommit: [
    'Superseded: a newer change reaches an Application that had this one, or that [was stuck](rollouts.md#a-fix-does-not-wait).',
  ],
  Presumed: [
    'Superseded: an Application [passed without a sync or a bake](rollouts.md#what-is-synced), and a later wave needs a sync after all.',
  ],
  RulesChanged: [
    'Superseded: a wave that had not begun has [gained a gate, or other Applications](rollouts.md#newer-changes).',
  ],
  DependencyMoved: ['A dependency is at a later commit, or was taken back, so the revisions are taken anew.'],
  RevertedAhead: ['Superseded: a commit has reverted the change for an Application that was still to get it.'],
  EditedToHead: ['Superseded: an Application differed after its sync, and then became Synced at another commit.'],
  NewerRollout: [
    'Superseded: [a newer rollout](rollouts.md#several-in-flight) was approved for its wave, or came to it while it waited.',
  ],
  CanaryUnchanged: [
    'Superseded: its canaries were chosen while an older rollout was syncing, and none of them changes.',
  ],
  TooManyCandidates: ['Superseded: twenty newer ones wait for the same approval, or fewer in a very large set.'],
  RejectedBy: [
    'Aborted: a person [rejected](../steering.md#approve) it.',
    'Revert the change, or approve a newer rollout by its name.',
  ],
  ChangedLane: ['Superseded: one of its Applications is now in another lane.'],
  Promoted: ['[A promotion](../steering.md#ship-a-hotfix) has arrived in its wave.'],
  NothingPromoted: ['Failed: every Application of the promoted wave was set aside or gone.'],
  NothingToSync: ['Superseded: at the newest commit, nothing that remained needs a sync.'],
  HeldAndDeleted: ['Superseded: a held or deferred Application, whose proof later waves may need, was deleted.'],
  ProofDeleted: ['Superseded: a canary, or the last Application that a bake or check was to judge, was deleted.'],
  NothingNew: ['Superseded before it was frozen: what looked like a change had already been rolled out.'],
  Regrouped: ['One of its sets joined or left a group, or was deleted. What it owed is rolled out afterwards.'],
} satisfies Explanations;

const REMARKS = {
  NeedsPrune: ['Resources that are no longer rendered are still live. With prune off, that holds nothing up.'],
  Kept: ['It is OutOfSync only in leftovers with `Prune=false`, which are no difference until the next commit.'],
  Collected: ['It is OutOfSync only in Jobs that have run and are gone, which are no difference.'],
  Differs: ['It is OutOfSync from drift, or from a change that the present rollout does not carry.'],
  Drifted: ['It has drifted, and [`selfHeal`](rollouts.md#drift) repairs it.'],
  NotReached: ['The rollout ended before it had passed.'],
  Deleted: ['It was deleted during the rollout.'],
  Held: ['It is held.'],
  Deferred: ["It matches the policy's `defer`, and catches up when it no longer does."],
  Pinned: ['[A promotion](../steering.md#ship-a-hotfix) has pinned its wave.', 'Release the wave.'],
  CounterpartBroken: [
    'An Application that it depends on has failed, is Degraded, or is set aside with a change.',
    'Mend that one.',
  ],
  Unregistered: ['It is deferred until Argo CD knows its cluster.'],
  Skipped: ['It was skipped at these revisions.'],
  NextRollout: ['It was generated after the rollout was frozen, or came back after its wave.'],
  NoRelease: ['It is new, and its wave has released nothing of its sources.'],
  UnprovedTemplate: ['It is new or back, and its spec or that of its wave has changed since the release.'],
  NotAtRelease: ['A catch-up found nothing to deploy for it, as when its directory is newer than the release.'],
  LeftOut: ['No rule takes it, and `unmatched` is `never`.'],
  OverCap: ['`maxTargets` left it, and no later rule takes it.'],
} satisfies Explanations;

const LEFT_BY_ROLLBACK = {
  NeverReleased: ['The rollout was its first, so there is nothing to go back to.'],
  NotInHistory: [
    'Neither its spec nor its `status.history` still has the sources of the release.',
    'Raise `revisionHistoryLimit`.',
  ],
  DestinationChanged: ['The release went to another cluster or namespace.'],
  AutoSynced: ['It has auto-sync on, which would bring the change back.'],
  TakenOver: ['Someone else gave it the change, or has synced it since.'],
} satisfies Explanations;

export const SECTIONS: { title: string; introduction?: string; codes: Record<string, Explanation> }[] = [
  { title: 'A set without an open rollout', codes: IDLE },
  { title: 'What opened a rollout', codes: OPENINGS },
  { title: 'Waiting', codes: WAITS },
  {
    title: 'Waiting for other sets',
    introduction: '[Order several sets](../groups.md) has the rules.',
    codes: OTHER_SETS,
  },
  {
    title: 'Failures',
    introduction: 'Unless the table says more, [push a fix, retry or skip](../steering.md#recover-from-a-failure).',
    codes: FAILURES,
  },
  { title: 'Deleting a set', introduction: '[Delete a set in order](../deletion.md) has the rules.', codes: DELETION },
  { title: 'Other endings', codes: ENDINGS },
  { title: 'Remarks on an Application', codes: REMARKS },
  {
    title: 'Why a rollback leaves an Application',
    introduction: 'It keeps the change. Sync it by hand, or revert the change and resume.',
    codes: LEFT_BY_ROLLBACK,
  },
];

/** A reason code that no section has is a type error here, and stops the generator. */
export const EXPLANATIONS: Record<ReasonCode, Explanation> = {
  ...IDLE,
  ...OPENINGS,
  ...WAITS,
  ...OTHER_SETS,
  ...FAILURES,
  ...ENDINGS,
  ...DELETION,
  ...REMARKS,
  ...LEFT_BY_ROLLBACK,
};
