import * as z from 'zod';
import { setView, streamView } from './set-view';

export const revisionsQuery = z.strictObject({
  refresh: z
    .boolean()
    .optional()
    .describe('First refresh the set and one Application of each source, as a start does.'),
});

export const revisionsView = z.object({
  phase: setView.shape.phase,
  streams: z.array(
    streamView.extend({
      head: z.string().optional().describe('What the refresh found. Absent without one, or if Argo CD did not tell.'),
      compared: z.array(z.string()).describe('The revisions that its Applications were last compared with.'),
    }),
  ),
  unchanged: z.boolean().describe('No Application has anything to get from those, held and deferred ones aside.'),
  generated: z.boolean().describe('The refresh has shown that the Applications are those that the set generates now.'),
});

export type RevisionsQuery = z.infer<typeof revisionsQuery>;
export type RevisionsView = z.infer<typeof revisionsView>;
