import * as z from 'zod';
import { checkView, diagnosticView, waveSettingsView } from './view';

export const draft = z
  .strictObject({ syncset: z.string().optional(), policy: z.string().optional() })
  .describe('The text of the two annotations.');

const placement = z.object({ name: z.string(), placedBy: z.string() });

export const previewView = z
  .object({
    managed: z.boolean(),
    waves: z.array(
      waveSettingsView.extend({ approval: z.boolean(), checks: z.array(checkView), applications: z.array(placement) }),
    ),
    leftOut: z.array(placement),
    hidden: z.int().describe('How many Applications the caller may not get. The preview is made without them.'),
    diagnostics: z.array(diagnosticView),
  })
  .describe("The waves that a draft would make of the set's Applications.");

export type Draft = z.infer<typeof draft>;
export type PreviewView = z.infer<typeof previewView>;
