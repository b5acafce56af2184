import * as z from 'zod';
import { fateOf, startWithKey } from './asked';
import { commandResult, type Command, type CommandResult } from './commands';
import { historyView, type HistoryView } from './history';
import { previewView } from './preview';
import { setView, type SetView } from './view';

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

export function answerTo(
  command: Command,
  { changed, rollout }: CommandResult,
  { view, history }: { view: Pick<SetView, 'phase' | 'reason'>; history: HistoryView },
): CommandAnswer {
  const isQueued = rollout !== undefined && fateOf({ rollout }, history) === 'awaited';
  const ofSet = { phase: view.phase, message: view.reason.message, changed, rollout, queued: isQueued || undefined };
  if (command.action !== 'start' || rollout === undefined) return ofSet;

  const fate = fateOf(startWithKey(history, command.key) ?? { rollout }, history);
  if (fate === 'awaited') return { ...ofSet, phase: 'Preparing' };
  if (fate === 'forgotten')
    return { phase: 'Superseded', message: `${rollout} is no longer on record.`, changed, rollout };
  return { phase: fate.phase, message: fate.reason.message, changed, rollout: fate.name };
}
