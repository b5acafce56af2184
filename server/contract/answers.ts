import * as z from 'zod';
import { commandResult } from './commands';
import { historyView } from './history';
import { previewView } from './preview';
import { setView } from './set-view';

/** Every answer has a `phase` at its top, so that one expression in a pipeline can judge any of them. */

const { phase } = setView.shape;

export const historyAnswer = historyView.extend({ phase });
export const previewAnswer = previewView.extend({ phase });

export const commandAnswer = commandResult.extend({
  phase: phase.describe("Of a start: its rollout's. Of any other action: the set's, just after it."),
  message: z.string().describe('For people. Why it is in that phase.'),
  queued: z.boolean().optional().describe('True while `rollout` has yet to open, because another must end first.'),
});

export type CommandAnswer = z.infer<typeof commandAnswer>;
