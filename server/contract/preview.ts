import * as z from 'zod';
import { checkView, diagnosticView, waveSettingsView } from './set-view';

export const draft = z
  .strictObject({ syncset: z.string().optional(), policy: z.string().optional() })
  .describe('The text of the two annotations.');

const placement = z.object({ name: z.string(), set: z.string(), placedBy: z.string() });

export const previewView = z
  .object({
    managed: z.boolean(),
    group: z
      .object({
        name: z.string(),
        sets: z.array(z.string()).describe('Those that are planned: this one, and any that the caller may see all of.'),
      })
      .optional()
      .describe('The group that the draft names.'),
    waves: z.array(
      waveSettingsView.extend({ approval: z.boolean(), checks: z.array(checkView), applications: z.array(placement) }),
    ),
    leftOut: z.array(placement),
    hidden: z
      .int()
      .describe('How many Applications it is made without: hidden ones, and those of other sets that have any.'),
    diagnostics: z.array(diagnosticView),
  })
  .describe("The waves that a draft would make of the set's Applications, with the rest of the group that it names.");

export type Draft = z.infer<typeof draft>;
export type PreviewView = z.infer<typeof previewView>;
