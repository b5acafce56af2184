import * as z from 'zod';
import { setView } from './set-view';

export interface Change {
  value?: unknown;
  around?: string[];
  fields?: Record<string, Change>;
  items?: Run[];
}

export interface Run {
  skip?: number;
  count: number;
  change?: Change;
}

const run: z.ZodType<Run> = z.object({
  skip: z.int().optional().describe('How far to move in the old list first. Negative is back.'),
  count: z.int().describe('How many items to take from there. Under a `value` there need not be any.'),
  change: z
    .lazy(() => change)
    .optional()
    .describe('What happens to each of them. Absent if they stay as they are.'),
});

export const change: z.ZodType<Change> = z
  .object({
    value: z.unknown().optional().describe('The new value.'),
    around: z
      .array(z.string())
      .optional()
      .describe('A text: these parts, joined by the `name` of the innermost old list item that has one.'),
    fields: z
      .record(
        z.string(),
        z.lazy(() => change),
      )
      .optional()
      .describe('An object: the old one, or else an empty one, with these changes.'),
    items: z.array(run).optional().describe('A list: these runs of the old one. The rest of that is dropped.'),
  })
  .describe('How to get a new value from the old one. It has one of its fields, or none if the value is gone.');

export const differenceAnswer = z.object({ phase: setView.shape.phase, difference: change });

export type DifferenceAnswer = z.infer<typeof differenceAnswer>;
