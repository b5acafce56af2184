import type { IncomingMessage } from 'node:http';
import { denialOf } from '../access/denial';
import { Standing } from '../access/standing';
import type { Ref } from '../cluster/cluster';
import { CommandRefused } from '../rollout/refusal';
import type { Logger } from '../runtime/logger';
import type { Command, CommandResult } from '../view/commands';
import type { SetView } from '../view/view';
import { authenticate, type Sources } from './admission';
import { Refusal } from './refusal';

/** Carries out the command of an admitted caller, if they may, and logs what came of it. */
export async function act(
  sources: Sources & { log: Logger },
  request: IncomingMessage,
  set: Ref,
  command: Command,
): Promise<CommandResult> {
  const { controller, log } = sources;
  const { caller } = authenticate(sources, request);
  let overrideDenial: string | undefined;

  // The command may wait for its turn, so it is judged by the policy and the members of the moment when that comes.
  const authorize = (view: SetView): { mayOverride: boolean } => {
    const standing = new Standing(authenticate(sources, request).rights, view, controller.members(set));
    const denial = denialOf(standing, command);
    if (denial) throw new Refusal('permission-denied', denial);
    if ('application' in command && !standing.mayHearOf(command.application)) throw notFound(command.application);
    overrideDenial = denialOf(standing, { action: 'override' });
    return { mayOverride: overrideDenial === undefined };
  };

  const fields = { namespace: set.namespace, set: set.name, user: caller.id, by: caller.name, command };
  try {
    const { changed, rollout } = await controller.command(set, { command, by: caller.name, authorize });
    log.info({ ...fields, changed, rollout }, 'Took an action');
    return { changed, rollout };
  } catch (error) {
    const refusal = refusalFor(error, command, overrideDenial);
    const { status, code, message } = refusal;
    const outcome = { ...fields, code, reason: message };
    if (status === 403) log.warn(outcome, 'Denied an action');
    else log.info(outcome, code === 'outcome-unknown' ? 'Could not finish an action' : 'Refused an action');
    throw refusal;
  }
}

function refusalFor(error: unknown, command: Command, overrideDenial: string | undefined): Refusal {
  if (error instanceof Refusal) return error;
  if (!(error instanceof CommandRefused)) {
    const message = 'The backend could not finish the action, which may have been taken. It is safe to send it again.';
    return new Refusal('outcome-unknown', message, { cause: error });
  }
  const { code, message } = error;
  if (code === 'application-not-found' && 'application' in command) return notFound(command.application);
  return new Refusal(code, code === 'override-needed' && overrideDenial ? `${message} ${overrideDenial}` : message);
}

/** One sentence for an Application that does not exist and for one that is hidden. */
function notFound(application: string): Refusal {
  return new Refusal('application-not-found', `The set has no Application ${application}.`);
}
