import * as z from 'zod';
import { actionName } from './commands';

/** The one shape that the API serves and the tab draws. The tab imports only the types, so zod stays out of it. */

export const reasonView = z
  .object({
    code: z.string().describe('Stable. docs/reference/reasons.md lists them all.'),
    message: z.string(),
    about: z
      .string()
      .optional()
      .describe('The Application that the sentence tells of. Anything else here means that it may tell of several.'),
  })
  .describe('What is waited for, or what went wrong.');

export const timestamp = z.iso.datetime();

export const rolloutPhase = z.enum([
  'Preparing',
  'Running',
  'Waiting',
  'Paused',
  'RollingBack',
  'Succeeded',
  'Incomplete',
  'Failed',
  'Aborted',
  'Superseded',
  'RolledBack',
  'Promoted',
]);

export const streamView = z.object({ repoURL: z.string(), chart: z.string().optional(), targetRevision: z.string() });

export const stopView = z
  .object({
    action: actionName,
    by: z.string(),
    at: timestamp,
    comment: z.string().optional().describe('Absent if any Application is hidden. In a group it takes get on */*.'),
  })
  .describe('Who stopped it, and why. Absent if that was done with kubectl, or is no longer on record.');

export const approversView = z
  .object({
    groups: z.array(z.string()).describe('Each must be in one of them. Empty if any group will do.'),
    count: z.int().describe('How many different people must approve.'),
  })
  .describe('Present if the rules say who may approve.');

const denied = z.partialRecord(actionName, z.string());

export const applicationView = z.object({
  name: z.string(),
  set: z.string().describe('The ApplicationSet that generated it.'),
  project: z.string(),
  lane: z.string().optional().describe('Present in the view of all lanes.'),
  state: z
    .enum([
      'idle',
      'pending',
      'waiting',
      'syncing',
      'verifying',
      'passed',
      'failed',
      'held',
      'skipped',
      'deferred',
      'left',
      'dropped',
    ])
    .describe(
      'Its part in the rollout shown. idle: none. pending: its turn has not come, or never came. waiting: for a sync ' +
        'window or a person. verifying: it is being examined or awaited. held, skipped, deferred: set aside. ' +
        'left: a rollback cannot take it back. dropped: deleted.',
    ),
  reason: reasonView.optional().describe('Why it waits or failed, or a remark on one that is otherwise fine.'),
  held: z.boolean().describe('A hold is on it. That sets it aside unless the rollout has synced it already.'),
  heldBy: stopView.optional(),
  behind: z.boolean().optional().describe('Its wave went on without it, and it has not caught up since.'),
  synced: z.boolean().describe('The rollout sent it a sync.'),
  unproved: z.boolean(),
  autoSync: z.boolean(),
  placedBy: z.string(),
  sync: z.enum(['Synced', 'OutOfSync', 'Unknown']).describe("Argo CD's present verdict."),
  health: z.enum(['Healthy', 'Suspended', 'Progressing', 'Missing', 'Degraded', 'Unknown']),
  cluster: z.string().describe("The destination's name, or else its server."),
  streams: z.array(z.int()).describe('Per source, an index into `streams`.'),
  runs: z.array(z.string()).describe('Per source, the revision of the last sync that applied anything. Empty if none.'),
  runsInPart: z.boolean().optional().describe('That sync is under way, or has failed.'),
  from: z.array(z.string()).describe('Per source, the revision that it had before the rollout. Empty if none.'),
  to: z.array(z.string()).describe('Per source, the revision that it gets. Empty if it has no part in a rollout.'),
  rollout: z.string().optional().describe('The rollout that all this is of, unless that is the latest.'),
  undo: z
    .enum(['yes', 'cannot'])
    .optional()
    .describe('Present if a rollback now would have to take it back. cannot: it would be left and reported.'),
  undoTo: z.array(z.string()).optional().describe('Per source, the revision that it would be taken back to.'),
  offers: z.array(actionName).describe('Which of skip, hold and release apply to it now.'),
});

export const checkView = z.object({
  when: z.enum(['before', 'after']),
  kind: z.enum(['webhook', 'prometheus']),
  endpoint: z.string(),
  query: z.string().optional().describe('As it was written. Absent if any Application is hidden.'),
  min: z.number().optional(),
  max: z.number().optional(),
  failureLimit: z.int(),
  state: z.enum(['idle', 'asking', 'passed', 'failed']).describe('idle: the rollout shown has not asked it.'),
  failures: z.int().describe('How many of its answers have failed.'),
  last: z
    .object({
      at: timestamp,
      outcome: z.enum(['pass', 'fail', 'pending', 'error']),
      text: z.string().optional().describe('Absent if any Application is hidden.'),
    })
    .optional()
    .describe('Its last answer.'),
});

export const waveSettingsView = z.object({
  name: z.string(),
  weight: z.int().describe('Tells the waves of a set apart.'),
  maxParallel: z.int(),
  waitFor: z.enum(['applied', 'synced', 'healthy']),
  maxFailures: z.int(),
  bakeSeconds: z.number(),
});

export const waveView = waveSettingsView.extend({
  state: z
    .enum(['idle', 'pending', 'waiting', 'running', 'stopped', 'passed', 'failed', 'missed', 'empty'])
    .describe('missed: the rollout went on, and nothing in it got the change. empty: it has no Application.'),
  behind: z.int().describe('How many of its Applications the rollout went on without, hidden ones too.'),
  approval: z
    .enum(['none', 'required', 'awaited', 'given'])
    .describe('The gate before it. required: it will be asked for, unless the wave has nothing to sync.'),
  approvers: approversView.optional(),
  approvedBy: z.string().optional(),
  rollout: z.string().optional().describe('Present if all this is of an older rollout, which has yet to leave it.'),
  released: z
    .array(z.string())
    .describe('The revisions with which it last passed, five at most. Empty if any Application is hidden.'),
  paused: z.boolean().optional().describe('It gets no sync, while the waves before it go on.'),
  pausedBy: stopView.optional(),
  pinnedBy: stopView.optional(),
  pinned: z
    .object({ revision: z.string().optional().describe('Absent if any Application is hidden.') })
    .optional()
    .describe('Present while it stays at the revision that a promotion gave it.'),
  offers: z.array(actionName).describe('Which of promote, pause, resume and release apply to it now.'),
  denied: denied.optional().describe('Why the caller may not take one of those.'),
  bakeEndsAt: timestamp.optional().describe('Present while it bakes.'),
  checks: z.array(checkView).describe('Those before it, then those after it.'),
  applications: z.array(applicationView),
  hidden: z.int().describe('How many more it has, which the caller may not get.'),
});

export const rolloutView = z.object({
  name: z.string(),
  number: z.int(),
  phase: rolloutPhase,
  reason: reasonView,
  trigger: reasonView,
  undoes: z.string().optional().describe('Present on a rollback: the rollout that it takes back.'),
  catchesUp: z
    .boolean()
    .optional()
    .describe('It only brings Applications that are new, or back, to the revisions that their wave has released.'),
  promotes: z.int().optional().describe('Present on a promotion: the weight of the one wave that it is for.'),
  lane: z.string().optional().describe('Absent for the Applications that are in no named lane.'),
  sets: z.array(z.string()).optional().describe("Of a group's rollout, once it is frozen: its sets, unless over 100."),
  startedAt: timestamp,
  endedAt: timestamp.optional(),
  pins: z.array(streamView.extend({ revision: z.string() })),
  counts: z
    .object({ members: z.int(), passed: z.int(), failed: z.int(), synced: z.int(), setAside: z.int(), behind: z.int() })
    .optional()
    .describe('Of all Applications in its waves, hidden ones too. Absent until it is frozen.'),
});

export const diagnosticView = z.object({
  severity: z.enum(['error', 'warning', 'info']),
  code: z.string(),
  message: z.string(),
  set: z.string().optional().describe('In a group: the set that it is about. Absent if it is about several.'),
  annotation: z.string().optional(),
  line: z.int().optional(),
  column: z.int().optional(),
});

export const groupView = z.object({
  name: z.string(),
  expected: z.int().optional().describe('How many sets its first rollout waits for.'),
  sets: z.array(
    z.object({
      name: z.string(),
      state: z
        .enum(['generating', 'failing', 'generated', 'joining', 'leaving'])
        .describe('generating: its generators have yet to run. failing: they report an error.'),
      applications: z.int().describe('How many it has in the group, hidden ones too.'),
    }),
  ),
});

export const dependencyView = z.object({
  name: z.string(),
  namedBy: z.string().describe('The set whose dependsOn names it: this one, one of its group, or another dependency.'),
  per: z
    .string()
    .optional()
    .describe('cluster, or label KEY. Present if each Application waits only for its counterparts.'),
  state: z
    .enum(['missing', 'waiting', 'ready', 'passed'])
    .describe(
      'missing, waiting: a rollout waits for it, or would. ready: nothing is known to wait for. ' +
        'passed: the open rollout is past its dependencies.',
    ),
  reason: reasonView.optional().describe('What is waited for. If it has passed: what the next rollout would wait for.'),
  awaited: z.int().describe('How many of its Applications the reason is about, hidden ones too.'),
  applications: z
    .array(applicationView.pick({ name: true, project: true, sync: true, health: true }))
    .describe('The first five of those that the caller may get.'),
});

const setPhase = z
  .enum([...rolloutPhase.options, 'Unmanaged', 'Invalid', 'Observing', 'Idle', 'Deleting'])
  .describe("The latest rollout's phase, unless something else decides what happens to the set.");

const resolution = z
  .object({
    action: actionName,
    application: z.string().optional(),
    wave: z.int().optional(),
    accept: z.string().optional().describe('What the approval has to name.'),
  })
  .optional()
  .describe('The action that ends the present wait, if it takes a person.');

export const inFlightView = rolloutView.extend({
  wave: z.int().optional().describe('The weight of the wave that it is in, or waits for.'),
  isQueued: z.boolean().describe('An older one has yet to leave that wave.'),
  approvers: approversView.optional(),
  approvals: z.array(z.string()).optional().describe('Those who have approved, while more approvals are needed.'),
  approvedBy: z.string().optional().describe('Present once it is approved for that wave.'),
  restarts: z.boolean().optional().describe('A newer change takes its place, under onNewChange: restart.'),
  newerFailure: z.string().optional().describe('A newer rollout that has since failed, or been rolled back.'),
  hasOtherWaves: z.boolean().describe('Its wave has Applications that the view shows in another.'),
  offers: z.array(actionName).describe('Which of approve, reject, abort and rollback apply to it now.'),
  denied: denied.optional().describe('Why the caller may not take one of those.'),
  resolution,
});

export const laneView = z.object({
  name: z.string().describe('Empty for the Applications without the label.'),
  paused: z.boolean(),
  phase: setPhase,
  reason: reasonView,
  rollout: rolloutView.optional().describe('Its latest.'),
  inFlight: z.array(inFlightView).describe('Its open rollouts that are frozen, oldest first.'),
  newerChange: z.boolean(),
  behind: z.int().optional(),
  resolution,
  waves: z.array(
    waveView.pick({ weight: true, state: true, behind: true, approval: true, paused: true, pinned: true }),
  ),
});

export const setView = z.object({
  namespace: z.string(),
  name: z.string(),
  managed: z.boolean(),
  paused: z.boolean(),
  pausedBy: stopView.optional(),
  phase: setPhase,
  reason: reasonView,
  lane: z.string().optional().describe("Present if one lane was asked for. The rest of the view is then that lane's."),
  lanes: z
    .array(laneView)
    .optional()
    .describe(
      'Present if the set has lanes and none was asked for. The view then has no rollout, and all their waves in one.',
    ),
  group: groupView.optional().describe("Present if the set is in one. The rest of the view is then the group's."),
  dependencies: z.array(dependencyView).describe('The sets that a rollout waits for, directly or not, nearest first.'),
  dependants: z
    .array(
      z.object({
        name: z.string().optional().describe('Absent if the caller may get none of its Applications.'),
        isWaiting: z.boolean().describe('A rollout of it waits for this set now.'),
      }),
    )
    .optional()
    .describe('The sets whose dependsOn names this one, if there are any.'),
  rollout: rolloutView.optional().describe('The latest one.'),
  inFlight: z.array(inFlightView).describe('The open rollouts that are frozen, oldest first. The latest may be one.'),
  newerChange: z.boolean().describe('A change waits for the open rollout to end, for a start, or for a resume.'),
  newerRevisions: z
    .array(z.string())
    .optional()
    .describe('Those of that change, five at most, as Argo CD last saw them. Absent if any Application is hidden.'),
  takenBack: z
    .object({ rollout: z.string(), isReverted: z.boolean().describe('Git no longer holds its change.') })
    .optional()
    .describe('Present from an abort or a rollback until the next rollout.'),
  behind: z.int().optional().describe('How many Applications are behind their wave, hidden ones too. Absent if none.'),
  offers: z
    .array(actionName)
    .describe('Which of start, approve, reject, pause, resume, abort, retry and rollback apply now.'),
  rollbackOf: z
    .string()
    .optional()
    .describe('The rollout that a rollback must name: the latest, or the success before one that was never frozen.'),
  resolution,
  denied: z
    .partialRecord(z.enum([...actionName.options, 'override']), z.string())
    .describe('Why the caller may not take an action. override: start at a revision that is not the target.'),
  streams: z.array(streamView),
  waves: z
    .array(waveView)
    .describe("An open rollout's frozen waves, reversed in a rollback; else today's plan, with the latest outcome."),
  leftOut: z.array(applicationView),
  newcomers: z.array(applicationView).describe('Generated after the open rollout was frozen. The next takes them.'),
  hidden: z.int().describe('How many Applications of the set the caller may not get, in waves or not.'),
  diagnostics: z.array(diagnosticView),
  annotations: z
    .object({ syncset: z.string().optional(), policy: z.string().optional() })
    .optional()
    .describe("Their text. Absent if any of this set's own Applications is hidden."),
  conversion: z
    .object({
      annotations: z
        .object({ syncset: z.string(), policy: z.string() })
        .optional()
        .describe('What would stand for the steps. Absent if any Application is hidden.'),
      diagnostics: z.array(diagnosticView).describe('Where those would behave otherwise.'),
    })
    .optional()
    .describe('Present on an unmanaged set with RollingSync steps, which `waves` then shows.'),
});

export type ReasonView = z.infer<typeof reasonView>;
export type StopView = z.infer<typeof stopView>;
export type ApproversView = z.infer<typeof approversView>;
export type StreamView = z.infer<typeof streamView>;
export type ApplicationView = z.infer<typeof applicationView>;
export type CheckView = z.infer<typeof checkView>;
export type WaveView = z.infer<typeof waveView>;
export type RolloutView = z.infer<typeof rolloutView>;
export type DiagnosticView = z.infer<typeof diagnosticView>;
export type InFlightView = z.infer<typeof inFlightView>;
export type GroupView = z.infer<typeof groupView>;
export type DependencyView = z.infer<typeof dependencyView>;
export type SetView = z.infer<typeof setView>;
export type LaneView = z.infer<typeof laneView>;
