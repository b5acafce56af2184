import * as z from 'zod';
import type { ReasonCode } from '../contract/reasons';

/**
 * What is stored, apart from the engine's own types so that a change to those cannot change the format unnoticed. Every
 * later release must open these shapes: see docs/reference/stored-format.md.
 */

const texts = z.array(z.string());
const time = z.iso.datetime();
const mark = z.literal(true).optional();

/** A code that a later release no longer gives is still shown with its sentence. */
const code = z.custom<ReasonCode>((value) => typeof value === 'string');
const reason = z.object({ code, message: z.string(), about: z.string().optional() });
const phase = z.enum([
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

const source = z.object({ repoURL: z.string(), chart: z.string().optional(), targetRevision: z.string() });
const stream = source.extend({ key: z.string() });
const deployment = z.object({ revisions: texts, sources: z.string() });
const requirements = z.array(
  z.object({ key: z.string(), operator: z.enum(['In', 'NotIn', 'Exists', 'DoesNotExist', 'Gt', 'Lt']), values: texts }),
);

const checkTerms = z.object({
  endpoint: z.string(),
  interval: z.number(),
  timeout: z.number(),
  failureLimit: z.number(),
});
const check = z.discriminatedUnion('kind', [
  checkTerms.extend({ kind: z.literal('webhook') }),
  checkTerms.extend({
    kind: z.literal('prometheus'),
    query: z.string(),
    min: z.number().optional(),
    max: z.number().optional(),
  }),
]);

const wave = z.object({
  name: z.string(),
  weight: z.number(),
  maxParallel: z.number(),
  waitFor: z.enum(['applied', 'synced', 'healthy']),
  timeout: z.number(),
  degradedTimeout: z.number().optional(),
  approval: z.boolean(),
  approvers: z.object({ groups: texts, count: z.int() }).optional(),
  maxFailures: z.number().default(0),
  bake: z.number().default(0),
  before: z.array(check).default([]),
  after: z.array(check).default([]),
  optional: z.boolean().optional(),
  expected: mark,
  empty: mark,
});

const release = deployment.extend({
  spec: z.string().optional(),
  entry: deployment.optional(),
  destination: z.string().optional(),
  passed: z.object({ wave: z.number(), generation: z.int(), only: mark }).optional(),
});

const member = z.object({
  uid: z.string(),
  name: z.string(),
  set: z.string(),
  project: z.string(),
  wave: z.int().optional(),
  placedBy: z.string(),
  candidate: mark,
  spec: z.string(),
  sources: z.string(),
  destination: z.string().optional(),
  pins: z.array(z.int()),
  prune: z.boolean(),
  leftovers: z.int(),
  operation: z.string(),
  deployed: deployment.extend({ id: z.number() }).optional(),
  released: release.optional(),
  unproved: z.enum(['untested', 'failed']).optional(),
  forced: mark,
  ours: mark,
  offered: z.object({ revisions: texts, spec: z.string() }).optional(),
  left: z.enum(['NeverReleased', 'NotInHistory', 'DestinationChanged', 'AutoSynced', 'TakenOver']).optional(),
  before: release.extend({ isReleased: mark }).optional(),
  behind: mark,
  ahead: z.string().optional(),
  takenBack: mark,
  byHand: z.string().optional(),
  pinnedIn: z.number().optional(),
  queued: mark,
  releasedIn: z.int().optional(),
});

export const storedPlan = z.object({
  onNewChange: z.enum(['finish', 'restart', 'ignore']),
  onFailure: z.enum(['stop', 'rollback']).optional(),
  defer: z.object({ requirements, clusters: requirements.optional() }).optional(),
  notify: texts.optional(),
  slots: z.int().optional(),
  undoes: z.string().optional(),
  promotes: z.object({ weight: z.number(), isFollowed: mark }).optional(),
  catchesUpAfter: z.string().optional(),
  hasStaleCaps: mark,
  generation: z.int().optional(),
  sets: texts.optional(),
  takenBack: z
    .object({ rollout: z.string().optional(), revisions: z.string(), wave: z.number().optional() })
    .optional(),
  despite: z.array(z.object({ set: z.string(), rollout: z.string(), accepted: mark })).optional(),
  counterparts: texts.optional(),
  pins: z.array(stream.extend({ revision: z.string(), dry: z.string().optional(), drySource: stream.optional() })),
  waves: z.array(wave),
  members: z.array(member),
});

/** Finds the chunks of a plan. */
const planPointer = z.object({ digest: z.string(), chunks: z.int() });

const request = z.object({
  action: z.enum(['start', 'retry', 'skip', 'rollback', 'promote']),
  by: z.string(),
  after: z.string().optional(),
  samePins: z.boolean().optional(),
  all: z.boolean().optional(),
  pin: z.object({ key: z.string(), revision: z.string(), headOnly: z.boolean() }).optional(),
  skip: z.array(z.object({ uid: z.string(), spec: z.string(), revisions: texts })).optional(),
  undo: mark,
  of: z.object({ rollout: z.string(), number: z.int(), revisions: z.string(), wave: z.number() }).optional(),
  wave: z.number().optional(),
  despitePause: mark,
});

const auditEntry = z.object({
  action: z.enum([
    'start',
    'approve',
    'pause',
    'resume',
    'abort',
    'retry',
    'skip',
    'hold',
    'release',
    'rollback',
    'promote',
    'reject',
  ]),
  by: z.string(),
  at: time,
  comment: z.string().optional(),
  application: z.string().optional(),
  lane: z.string().optional(),
  wave: z.number().optional(),
  revision: z.string().optional(),
  accept: z.string().optional(),
  rollout: z.string().optional(),
  start: z
    .object({
      key: z.string().optional(),
      revision: z.string().optional(),
      all: z.boolean().optional(),
      override: z.boolean().optional(),
      rollout: z.string(),
      queued: z.boolean().optional(),
    })
    .optional(),
});

const checkRecord = z.object({
  wave: z.int(),
  when: z.enum(['before', 'after']),
  index: z.int(),
  state: z.enum(['asking', 'passed', 'failed']),
  failures: z.int(),
  since: time.optional(),
  isUnavailable: mark,
  last: z.object({ outcome: z.enum(['pass', 'fail', 'pending', 'error']), text: z.string(), askedAt: time }).optional(),
});

const rolloutStatus = z.object({
  phase,
  reason: code,
  message: z.string(),
  about: z.string().optional(),
  startedAt: time,
  frozenAt: time.optional(),
  endedAt: time.optional(),
  afterAbort: z.string().optional(),
  plan: planPointer.optional(),
  // These three are for people, and may be cut short. Decisions rest on the plan and on `members`.
  pins: z.array(source.extend({ revision: z.string() })).optional(),
  waves: z
    .array(
      z.object({
        name: z.string(),
        weight: z.number(),
        outcome: z.enum(['missed', 'empty']).optional(),
        behind: z.int().optional(),
      }),
    )
    .optional(),
  counts: z
    .record(
      z.enum(['waves', 'members', 'passed', 'failed', 'synced', 'setAside', 'behind', 'leftOut']),
      z.int().default(0),
    )
    .optional(),
  wavesPassed: z.int().optional(),
  waveEnds: z.array(time).optional(),
  messages: z.array(z.object({ application: z.string(), code, message: z.string() })).optional(),
  failure: reason.optional(),
  askedApproval: z.int().optional(),
  bakingSince: time.optional(),
  checks: z.array(checkRecord).optional(),
  undoes: z.string().optional(),
  catchesUp: mark,
  sets: texts.optional(),
  request: request.optional(),
  next: request.optional(),
  actions: z.array(auditEntry).optional(),
  // A WaveRollout has all but these four.
  votes: z
    .array(z.object({ wave: z.number(), accept: z.string().optional(), by: z.string(), id: z.string() }))
    .optional(),
  members: z.string().optional(),
  claims: z.array(z.object({ member: z.int(), resourceVersion: z.string(), replaces: z.string() })).optional(),
  obstacle: z
    .object({ specs: z.string(), comparisons: z.array(z.object({ uid: z.string(), outcome: z.string() })) })
    .optional(),
});

const rolloutRecord = z.object({
  name: z.string(),
  id: z.string(),
  number: z.int(),
  trigger: reason,
  status: rolloutStatus,
});

/** No field is optional, so that a merge patch leaves nothing of the record before. */
export const memoryRecord = z.object({
  scope: z.string(),
  name: z.string(),
  id: z.string(),
  phase,
  reason: code,
  wavesPassed: z.int(),
  plan: planPointer,
  members: z.string(),
});

export const laneStatus = z.object({
  rollout: rolloutRecord,
  /** The other rollouts that are open, oldest first, and any that has yet to hand its Applications over. */
  others: z.array(rolloutRecord).optional(),
  /** Present if it is above the number of `rollout`. */
  lastNumber: z.int().optional(),
  /** The newest plan, if it is neither that of `rollout` nor one of `others`. */
  memory: memoryRecord.optional(),
  /** Earlier plans that are still the memory of an Application that has changed its lane. */
  former: z.array(memoryRecord).optional(),
  /** That of its newest plan, for those who do not open it. */
  generation: z.int().optional(),
});

export type StoredPlan = z.infer<typeof storedPlan>;
export type PlanPointer = z.infer<typeof planPointer>;
export type StoredAuditEntry = z.infer<typeof auditEntry>;
export type RolloutStatus = z.infer<typeof rolloutStatus>;
export type RolloutRecord = z.infer<typeof rolloutRecord>;
export type MemoryRecord = z.infer<typeof memoryRecord>;
export type LaneStatus = z.infer<typeof laneStatus>;

/** Throws an error that names the first field that is wrong. */
export function parseStored<Shape>(schema: z.ZodType<Shape>, value: unknown): Shape {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const [{ path, message } = { path: [], message: '' }] = error.issues;
  throw new Error(`${z.core.toDotPath(path)} is wrong (${message})`);
}
