import { answerTo, type CommandAnswer } from '../view/answers';
import { goesBack, isChosen, rolloutAfter } from '../view/arrival';
import type { CommandResult, Start } from '../view/commands';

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
