import type { Deed, Request, Rollout } from '../rollout/record';
import { CommandRefused } from '../rollout/refusal';
import { rollbackTarget } from '../rollout/rollback-request';
import type { Scratch } from '../rollout/scratch';
import type { Situation } from '../rollout/situation';
import type { Command } from '../view/commands';
import { unchanged, type Decision } from './decision';
import { abort, approve, nextName, retry, rollback, skip } from './rollout-commands';
import { hold, release, setPaused } from './scope-commands';
import { answerToKey, start, type Starter } from './start';

export interface Actor extends Omit<Starter, 'deed'> {
  by: string;
}

/** What a person's command changes. Throws `CommandRefused` if it cannot be carried out. */
export function decide(situation: Situation, scratch: Scratch, command: Command, { by, ...starter }: Actor): Decision {
  const { latest, now } = situation;
  const repeated = answerToKey(command, starter.history) ?? answerToRepeat(situation, command, starter);
  if (repeated) return repeated;
  const deed: Deed = {
    action: command.action,
    by,
    at: new Date(now).toISOString(),
    comment: command.comment?.trim() || undefined,
    application: 'application' in command ? command.application : undefined,
    wave: 'wave' in command ? command.wave : undefined,
    rollout: latest?.name,
  };
  const target = command.action === 'rollback' ? rollbackTarget(situation) : undefined;
  if (target && target.name === command.rollout) return rollback(situation, target, deed);
  if (command.rollout !== undefined) named(situation, command.rollout);

  switch (command.action) {
    case 'start':
      return start(situation, scratch, command, { ...starter, deed });
    case 'pause':
    case 'resume':
      return setPaused(situation, command.action === 'pause', deed);
    case 'hold':
      return hold(situation, command.application, deed);
    case 'release':
      return release(situation, command.application, deed);
    case 'approve':
      return approve(named(situation, command.rollout), command.wave, deed);
    case 'abort':
      return abort(situation, named(situation, command.rollout), deed);
    case 'retry':
      return retry(situation, named(situation, command.rollout), deed);
    case 'rollback':
      return rollback(situation, named(situation, command.rollout), deed);
    case 'skip':
      return skip(situation, named(situation, command.rollout), command.application, deed);
  }
}

function named({ latest, scope }: Situation, name: string): Rollout {
  if (latest?.name === name) return latest;
  const present = latest ? `That is now ${latest.name}.` : `${scope} has had none.`;
  throw new CommandRefused('stale-rollout', `${name} is not the latest rollout. ${present} Look again before you act.`);
}

/** A command that opened a rollout makes itself stale. Sent again after a lost reply, it gets the same answer. */
function answerToRepeat(
  situation: Situation,
  command: Command,
  { history }: Pick<Starter, 'history'>,
): Decision | undefined {
  const { latest, members } = situation;
  const isRepeatOf = (request: Request | undefined): boolean => {
    if (request?.action !== command.action || command.rollout === undefined || request.after !== command.rollout) {
      return false;
    }
    if (command.action === 'skip') return members.get(request.skip?.at(-1)?.uid ?? '')?.name === command.application;
    if (command.action !== 'start') return true;
    // A key that is not on record makes it another request.
    if (command.key !== undefined) return false;
    // In auto mode a start at a revision pins nothing, so only its entry in the history has the revision.
    const entry = history?.deeds.find(({ action, rollout }) => action === 'start' && rollout === command.rollout);
    const revision = request.pin?.revision ?? (command.exact ? undefined : entry?.start?.revision);
    return revision === command.revision && Boolean(request.all) === Boolean(command.all);
  };
  if (isRepeatOf(latest?.next)) return unchanged(nextName(situation));
  return latest?.name !== command.rollout && isRepeatOf(latest?.request) ? unchanged(latest?.name) : undefined;
}
