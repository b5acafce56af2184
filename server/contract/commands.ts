import * as z from 'zod';
import { FIXED_REVISION } from './fixed-revision';

/** What a person can ask of a set, and what they are told. */

export const LONGEST_COMMENT = 500;

export const actionName = z.enum([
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
]);

const objectName = z.string().regex(/^[a-z0-9][a-z0-9.-]{0,252}$/, 'it must be the name of a Kubernetes object');
const rollout = objectName.describe(
  'The rollout that is meant. The request is refused unless that is open, or the latest.',
);
const comment = z.string().max(LONGEST_COMMENT).optional();
const justification = z.string().trim().min(1, 'it must say why').max(LONGEST_COMMENT);
const wave = z.int().describe('Its weight.');

export const laneName = z.string().max(2000);
const lane = laneName
  .optional()
  .describe('Needed where the set has several, unless the rollout or the Application tells. Empty for the unlabelled.');

const revision = z.string().regex(FIXED_REVISION, 'it must be a full commit SHA, a digest or an exact chart version');
const stream = z
  .strictObject({
    repoURL: z.string().max(2000).optional(),
    chart: z.string().max(253).optional(),
    targetRevision: z.string().max(253).optional(),
  })
  .optional()
  .describe('Which source the revision is for, where the set follows several.');

const KEY = /^[\w.:/@+=-]{1,253}$/;

export const command = z.discriminatedUnion('action', [
  z.strictObject({
    action: z.literal('start'),
    rollout: rollout.optional(),
    lane,
    comment,
    key: z
      .string()
      .regex(KEY, 'it must have from 1 to 253 letters, digits and the signs . _ : / @ + = -')
      .optional()
      .describe('Names the request. Sent again with the same key, it only says how its rollout stands.'),
    all: z.boolean().optional().describe('Sync unchanged Applications too.'),
    revision: revision
      .optional()
      .describe('Roll out this revision or a later one. It must be on the branch that the sources follow.'),
    exact: z
      .boolean()
      .optional()
      .describe('Roll out the revision itself, even if that goes back. It needs override unless it is the head.'),
    onBranch: z
      .boolean()
      .optional()
      .describe(
        'The caller knows that the revision is on the branch, as after its own push. The backend cannot ask Git.',
      ),
    stream,
  }),
  z.strictObject({
    action: z.literal('approve'),
    rollout,
    lane,
    comment,
    wave,
    accept: z
      .string()
      .min(1)
      .max(253)
      .optional()
      .describe("What the wave may go on in spite of, as the view's resolution names it."),
  }),
  z.strictObject({
    action: z.enum(['pause', 'resume']),
    rollout: rollout.optional(),
    lane: laneName.optional().describe('Without one, all lanes.'),
    comment,
    wave: wave.optional().describe('The weight of one wave, in place of them all.'),
  }),
  z.strictObject({ action: z.enum(['abort', 'retry', 'rollback']), rollout, lane, comment }),
  z.strictObject({ action: z.literal('reject'), rollout, lane, comment: justification }),
  z.strictObject({ action: z.literal('skip'), rollout, lane, comment, application: objectName }),
  z.strictObject({ action: z.literal('hold'), rollout: rollout.optional(), lane, comment, application: objectName }),
  z
    .strictObject({
      action: z.literal('release'),
      rollout: rollout.optional(),
      lane,
      comment,
      application: objectName.optional(),
      wave: wave.optional().describe('The weight of a wave that a promotion has pinned.'),
    })
    .refine((own) => (own.application === undefined) !== (own.wave === undefined), 'give either application or wave'),
  z
    .strictObject({
      action: z.literal('promote'),
      rollout: rollout.optional().describe('Without a revision: the rollout whose revisions the wave gets.'),
      lane,
      comment: justification,
      wave,
      revision: revision.optional().describe('Any revision. The wave stays there until it is released.'),
      stream,
    })
    .refine((own) => (own.rollout ?? own.revision) !== undefined, 'give a rollout or a revision'),
]);

export const commandResult = z.object({
  changed: z.boolean().describe('False if it was so already, as when a request is repeated.'),
  rollout: z.string().optional().describe('The rollout that the action bears on, or has opened or asked for.'),
});

export type ActionName = z.infer<typeof actionName>;
export type Command = z.infer<typeof command>;
export type Start = Extract<Command, { action: 'start' }>;
export type Promote = Extract<Command, { action: 'promote' }>;
export type CommandResult = z.infer<typeof commandResult>;
