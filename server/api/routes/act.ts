import type { IncomingMessage } from 'node:http';
import type { CommandAnswer } from '../../contract/answers';
import type { Command, Start } from '../../contract/commands';
import type { HistoryView } from '../../contract/history';
import type { SetView } from '../../contract/set-view';
import type { SetRef } from '../../controller/controller';
import type { Actor } from '../../engine/commands/decide';
import { applicationIn } from '../../engine/commands/decision';
import { NOTHING_SEEN } from '../../engine/commands/look';
import { CommandRefused } from '../../engine/commands/refusal';
import { RevisionUnknown } from '../../engine/commands/revision';
import { LookOvertaken } from '../../engine/commands/start';
import { startWithKey } from '../../engine/history/asked';
import type { Logger } from '../../runtime/logger';
import { recentIn } from '../../store/history';
import { denialOf } from '../access/denial';
import { redactHistory, redactView } from '../access/redact';
import { Standing } from '../access/standing';
import { addressed, laneNotFound } from '../addressing';
import { authenticate, type Sources } from './admission';
import { mayLookAt, placedIn } from './look';
import { Refusal } from './refusal';
import { answerTo, answerToOrLater } from './start-answer';

/** Carries out the command of an admitted caller, if they may, and logs what came of it. */
export async function act(
  sources: Sources & { log: Logger },
  request: IncomingMessage,
  named: SetRef,
  given: Command,
): Promise<CommandAnswer> {
  const { controller, log } = sources;
  const command = withLane(sources, named, given);
  const set = { ...named, lane: command.lane };
  const { caller } = authenticate(sources, request);
  const standingIn = (view: SetView): Standing =>
    new Standing(authenticate(sources, request).rights, view, controller.members(set), controller.related(set));
  const history = (): HistoryView => recentIn(controller.history(set) ?? { rollouts: [], deeds: [] });
  let overrideDenial: string | undefined;
  let look = NOTHING_SEEN;
  const startsBefore = startsIn(history());

  // The command may wait for its turn, so it is judged by the policy and the members of the moment when that comes.
  const authorize = (view: SetView): Omit<Actor, 'by'> => {
    const standing = standingIn(view);
    const application = applicationIn(command);
    // In a set with lanes, the rights that are needed would tell whether there is such an Application.
    const isUnknown = view.lanes && application !== undefined && !standing.mayHearOf(application);
    if (isUnknown || !standing.seesLane(command.lane))
      throw application === undefined ? laneNotFound() : notFound(application);
    const denial = denialOf(standing, command);
    if (denial) throw new Refusal('permission-denied', denial);
    if (application !== undefined && !standing.mayHearOf(application)) throw notFound(application);
    overrideDenial = denialOf(standing, { action: 'override' });
    const isOvertaken = startsIn(history()) !== startsBefore;
    return {
      id: caller.id,
      mayOverride: overrideDenial === undefined,
      look: { ...look, isOvertaken },
      history: history(),
    };
  };

  const fields = { namespace: set.namespace, set: set.name, user: caller.id, by: caller.name, command };
  try {
    const before = command.action === 'start' && !startWithKey(history(), command.key) && controller.view(set);
    if (before && isWorthALook(standingIn(before), command)) {
      look = await controller.look(set, placedIn(before, controller.members(set)));
    }
    const result = await controller.command(set, { command, by: caller.name, authorize });
    log.info({ ...fields, ...result }, 'Took an action');
    const view = controller.view(set);
    if (!view) throw new Error('the ApplicationSet has just been deleted');
    const standing = standingIn(view);
    const { rollouts, deeds } = history();
    const shown = redactHistory(standing, { rollouts, deeds: [] });
    const seen = { view: redactView(standing), history: { ...shown, deeds } };
    const isOrLater = command.action === 'start' && command.revision !== undefined && !command.exact;
    return isOrLater ? answerToOrLater(command, result, seen) : answerTo(command, result, seen);
  } catch (error) {
    const refusal = refusalFor(error, command, overrideDenial);
    const { status, code, message } = refusal;
    const outcome = { ...fields, code, reason: message };
    if (status === 403) log.warn(outcome, 'Denied an action');
    else log.info(outcome, code === 'outcome-unknown' ? 'Could not finish an action' : 'Refused an action');
    throw refusal;
  }
}

function withLane({ controller }: Sources, set: SetRef, command: Command): Command {
  const { lane = set.lane } = command;
  if (lane !== (set.lane ?? lane)) throw new Refusal('bad-request', 'The query and the body name different lanes.');
  try {
    return addressed({ ...command, lane }, controller.inspect({ ...set, lane: undefined }));
  } catch (error) {
    throw refusalFor(error, command, undefined);
  }
}

/** Changes whenever a rollout is asked for, opens or is frozen. */
function startsIn({ rollouts, deeds }: HistoryView): string {
  const latest = rollouts.find(({ catchesUp }) => !catchesUp);
  return JSON.stringify([latest?.name, latest?.frozenAt, deeds.find(({ action }) => action === 'start')]);
}

/** A start that is going to be refused, or that can only open a new rollout, needs none. */
function isWorthALook(standing: Standing, command: Start): boolean {
  const { rollout } = standing.view;
  const mayJoin = (rollout !== undefined && rollout.endedAt === undefined) || command.key !== undefined;
  return (mayJoin || command.revision !== undefined) && mayLookAt(standing.view) && !denialOf(standing, command);
}

function refusalFor(error: unknown, command: Command, overrideDenial: string | undefined): Refusal {
  if (error instanceof Refusal) return error;
  if (!(error instanceof CommandRefused)) {
    const message = 'The backend could not finish the action, which may have been taken. It is safe to send it again.';
    return new Refusal('outcome-unknown', message, { cause: error });
  }
  const { code, message } = error;
  if (error instanceof RevisionUnknown) return new Refusal('revision-unknown', message);
  if (error instanceof LookOvertaken) return new Refusal('not-ready', message);
  if (code === 'application-not-found') return notFound(applicationIn(command) ?? '');
  return new Refusal(code, code === 'override-needed' && overrideDenial ? `${message} ${overrideDenial}` : message);
}

/** One sentence for an Application that does not exist and for one that is hidden. */
function notFound(application: string): Refusal {
  return new Refusal('application-not-found', `The set has no Application ${application}.`);
}
