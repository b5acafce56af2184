import * as z from 'zod';
import { laneView, reasonView, rolloutView, setView, waveView } from './set-view';

const count = z
  .string()
  .regex(/^\d{1,9}$/, 'it must be a whole number')
  .transform(Number);

export const listQuery = z.object({
  search: z
    .string()
    .max(200)
    .optional()
    .describe("Words, each of which must be part of the set's namespace/name, its group or one of its lanes."),
  needsPerson: z.enum(['true']).optional().describe('Only the sets whose attention is failed, waiting or paused.'),
  offset: count.optional().describe('How many to pass over. Past the end, the last page is given.'),
  limit: count.optional().describe('The size of a page. Without it, all are given.'),
});

export const attention = z
  .enum(['failed', 'waiting', 'paused', 'progressing', 'none'])
  .describe('In the order of the list. waiting: for a person. progressing: it goes on by itself.');

/** Where a set, one of its lanes or one of their rollouts stands. */
export const listedState = z.object({
  attention,
  lane: laneView.shape.name.optional().describe('Present if this is of one lane.'),
  phase: setView.shape.phase,
  reason: reasonView,
  rollout: rolloutView.pick({ name: true, startedAt: true, endedAt: true, pins: true }).optional(),
  resolution: setView.shape.resolution,
  behind: setView.shape.behind,
});

export const listedSet = listedState.extend({
  namespace: z.string(),
  name: z.string(),
  group: z.string().optional().describe("If it is in one, the states and the waves are the group's."),
  paused: z.boolean(),
  others: z.array(listedState).describe('The next four things in it that need a person.'),
  omitted: z.int().describe('How many more do.'),
  lanes: z.int().optional().describe('Of a set with lanes: how many the caller may see.'),
  waves: z
    .array(waveView.pick({ name: true, weight: true, state: true, behind: true, paused: true }))
    .describe('Of a set with lanes: those of `lane`, or none.'),
});

export const setList = z.object({
  phase: z.literal('Succeeded'),
  sets: z.array(listedSet).describe('Each has the state that most needs a person.'),
  offset: z.int().describe('How many of the matching sets come before these.'),
  matching: z.int(),
  total: z.int().describe('How many managed sets the caller may see, whatever the query.'),
  needPerson: z.int().describe('How many of those need a person.'),
  unread: z.int().describe('How many of those a backend that has just begun to lead has yet to read.'),
});

export type ListQuery = z.infer<typeof listQuery>;
export type Attention = z.infer<typeof attention>;
export type ListedState = z.infer<typeof listedState>;
export type ListedSet = z.infer<typeof listedSet>;
export type SetList = z.infer<typeof setList>;
