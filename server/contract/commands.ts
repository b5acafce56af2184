import * as z from 'zod';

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
]);

const objectName = z.string().regex(/^[a-z0-9][a-z0-9.-]{0,252}$/, 'it must be the name of a Kubernetes object');
const rollout = objectName.describe('The rollout that is meant. The request is refused unless that is the latest.');
const comment = z.string().max(LONGEST_COMMENT).optional();

/** A branch or a range could move between two waves. */
export const FIXED_REVISION = /^([0-9a-f]{40}|(sha256:)?[0-9a-f]{64}|v?\d+\.\d+\.\d+([-+][0-9A-Za-z.+-]{1,100})?)$/;

const KEY = /^[\w.:/@+=-]{1,253}$/;

export const command = z.discriminatedUnion('action', [
  z.strictObject({
    action: z.literal('start'),
    rollout: rollout.optional(),
    comment,
    key: z
      .string()
      .regex(KEY, 'it must have from 1 to 253 letters, digits and the signs . _ : / @ + = -')
      .optional()
      .describe('Names the request. Sent again with the same key, it only says how its rollout stands.'),
    all: z.boolean().optional().describe('Sync unchanged Applications too.'),
    revision: z
      .string()
      .regex(FIXED_REVISION, 'it must be a full commit SHA, a digest or an exact chart version')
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
    stream: z
      .strictObject({
        repoURL: z.string().max(2000).optional(),
        chart: z.string().max(253).optional(),
        targetRevision: z.string().max(253).optional(),
      })
      .optional()
      .describe('Which source the revision is for, where the set follows several.'),
  }),
  z.strictObject({
    action: z.literal('approve'),
    rollout,
    comment,
    wave: z.int().describe('Its weight.'),
    accept: z
      .string()
      .min(1)
      .max(253)
      .optional()
      .describe("What the wave may go on in spite of, as the view's resolution names it."),
  }),
  z.strictObject({ action: z.enum(['pause', 'resume']), rollout: rollout.optional(), comment }),
  z.strictObject({ action: z.enum(['abort', 'retry', 'rollback']), rollout, comment }),
  z.strictObject({ action: z.literal('skip'), rollout, comment, application: objectName }),
  z.strictObject({
    action: z.enum(['hold', 'release']),
    rollout: rollout.optional(),
    comment,
    application: objectName,
  }),
]);

export const commandResult = z.object({
  changed: z.boolean().describe('False if it was so already, as when a request is repeated.'),
  rollout: z.string().optional().describe('The rollout that the action bears on, or has opened or asked for.'),
});

export type ActionName = z.infer<typeof actionName>;
export type Command = z.infer<typeof command>;
export type Start = Extract<Command, { action: 'start' }>;
export type CommandResult = z.infer<typeof commandResult>;
