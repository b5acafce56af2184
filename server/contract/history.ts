import * as z from 'zod';
import { actionName } from './commands';
import { reasonView, rolloutView, timestamp } from './set-view';

export const deedView = z
  .object({
    action: actionName,
    by: z.string(),
    at: timestamp,
    comment: z.string().optional(),
    application: z.string().optional().describe('Absent if the caller may not get it.'),
    lane: z.string().optional().describe('Absent if it was for all lanes, or the set has none.'),
    wave: z.int().optional().describe('The weight of the wave that it was for.'),
    revision: z.string().optional().describe('What a promotion named. Absent if any Application is hidden.'),
    accept: z.string().optional().describe('What the approval named. Absent if any Application is hidden.'),
    rollout: z.string().optional().describe('The rollout that it was for, or else the latest at the time.'),
    start: z
      .object({
        key: z.string().optional(),
        revision: z.string().optional(),
        all: z.boolean().optional(),
        override: z.boolean().optional().describe('The revision was not known to be the head.'),
        rollout: z.string().describe('The one that it opened, joined or asked for.'),
        queued: z.boolean().optional().describe('Another had to end first.'),
      })
      .optional()
      .describe('Of a start with a key or a revision. Those two are absent if any Application is hidden.'),
  })
  .describe('An action that someone took.');

export const pastRolloutView = rolloutView.extend({
  frozenAt: timestamp.optional().describe('When its first wave began.'),
  waves: z
    .array(
      z.object({
        name: z.string(),
        weight: z.int(),
        endedAt: timestamp.optional(),
        outcome: z.enum(['missed', 'empty']).optional().describe('Present if it has ended without having passed.'),
        behind: z.int().optional().describe('How many of its Applications did not get the change, if any.'),
      }),
    )
    .describe('Its first 200. Each begins when the one before has ended.'),
  failures: z
    .array(reasonView)
    .describe('Why its first 20 failed Applications did; its first 3, if it has over 10,000.'),
});

export const historyView = z.object({
  rollouts: z.array(pastRolloutView).describe('Newest first, the open ones too.'),
  deeds: z.array(deedView).describe('Newest first.'),
});

export type DeedView = z.infer<typeof deedView>;
export type PastRolloutView = z.infer<typeof pastRolloutView>;
export type HistoryView = z.infer<typeof historyView>;
