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
    waveName: z.string().optional().describe('What that wave was called. Absent if the history cannot tell.'),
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

const syncedApplication = z.object({
  name: z.string(),
  project: z.string(),
  from: z.array(z.string()).describe('Per source, the revision that it had before. Empty if none.'),
  to: z.array(z.string()).describe('Per source, the revision that it was sent.'),
  failed: z.boolean().optional(),
});

const pastWaveView = z.object({
  name: z.string(),
  weight: z.int(),
  endedAt: timestamp.optional(),
  outcome: z.enum(['missed', 'empty']).optional().describe('Present if it has ended without having passed.'),
  behind: z.int().optional().describe('How many of its Applications did not get the change, if any.'),
  counts: z
    .object({ members: z.int(), passed: z.int(), failed: z.int(), synced: z.int() })
    .optional()
    .describe('Of its Applications that had a part, hidden ones too. Absent if the record does not have them.'),
  applications: z
    .array(syncedApplication)
    .optional()
    .describe('Those that were sent a sync and that the caller may get: 50 at most, in all waves together.'),
  approvals: z
    .array(z.object({ by: z.string(), at: timestamp, rollout: z.string() }))
    .optional()
    .describe('Oldest first. A retry has those that were given to the earlier rollout that `rollout` names.'),
});

export const pastRolloutView = rolloutView.extend({
  frozenAt: timestamp.optional().describe('When its first wave began.'),
  keptFor: z
    .array(z.string())
    .optional()
    .describe('Present if it is kept only for what it did to these waves, as the last to release or to sync them.'),
  waves: z.array(pastWaveView).describe('Its first 200. Each begins when the one before has ended.'),
  failures: z
    .array(reasonView)
    .describe('Why its first 20 failed Applications did; its first 3, if it has over 10,000. `counts` has the total.'),
});

export const historyView = z.object({
  rollouts: z.array(pastRolloutView).describe('Newest first, the open ones too.'),
  deeds: z.array(deedView).describe('Newest first.'),
  dropped: z
    .array(z.object({ lane: z.string().optional(), from: z.int(), to: z.int() }))
    .optional()
    .describe('The numbers of the rollouts that are no longer kept, as ranges. Absent if there are none.'),
});

export type DeedView = z.infer<typeof deedView>;
export type PastWaveView = z.infer<typeof pastWaveView>;
export type PastRolloutView = z.infer<typeof pastRolloutView>;
export type HistoryView = z.infer<typeof historyView>;
