import type { CommandAnswer } from '../../contract/answers';
import type { Command, CommandResult, Start } from '../../contract/commands';
import type { HistoryView } from '../../contract/history';
import { isChosen } from '../../contract/revision-order';
import type { SetView } from '../../contract/set-view';
import { goesBack, rolloutAfter } from '../../engine/history/arrival';
import { fateOf, startWithKey } from '../../engine/history/asked';

type Seen = Parameters<typeof answerTo>[2];

/** To a start at "this revision or a later one". A rollout that supersedes its own answers in its place, unless it goes back. */
export function answerToOrLater(command: Start, result: CommandResult, seen: Seen): CommandAnswer {
  const { view, history } = seen;
  if (result.rollout === undefined) {
    const cause = `${command.revision ?? ''} is no longer the head, and the set is in manual mode.`;
    const message = `Nothing was started: ${cause} It arrives when someone starts a later revision.`;
    return { phase: 'Waiting', message, changed: false };
  }
  const answer = answerTo(command, result, seen);
  let rollout = history.rollouts.find(({ name }) => name === answer.rollout);
  if (!rollout || answer.queued) return answer;
  while (rollout.phase === 'Superseded') {
    const next = rolloutAfter(rollout, history);
    if (!next) {
      const message = `${rollout.name} was superseded. ${view.reason.message}`;
      return { ...answer, rollout: rollout.name, phase: 'Waiting', message };
    }
    if (goesBack(next) || isChosen(next, history)) break;
    rollout = next;
  }
  return { ...answer, rollout: rollout.name, phase: rollout.phase, message: rollout.reason.message };
}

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
