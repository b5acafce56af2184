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
    wave: z.int().optional().describe('The weight of the wave that was approved.'),
    rollout: z.string().optional().describe('The latest rollout at the time.'),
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
    .array(z.object({ name: z.string(), weight: z.int(), endedAt: timestamp.optional() }))
    .describe('Its first 200. Each begins when the one before has succeeded, which is its endedAt.'),
  failures: z.array(reasonView).describe('Why its first 20 failed Applications did.'),
});

export const historyView = z.object({
  rollouts: z.array(pastRolloutView).describe('Newest first, the open one too.'),
  deeds: z.array(deedView).describe('Newest first.'),
});

export type DeedView = z.infer<typeof deedView>;
export type PastRolloutView = z.infer<typeof pastRolloutView>;
export type HistoryView = z.infer<typeof historyView>;
