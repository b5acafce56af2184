import type { Command } from '../../contract/commands';
import type { SetView } from '../../contract/set-view';
import { CommandError, EXIT } from '../command-error';
import { shown, table, Terminal } from '../terminal';
import { findSets, type FoundSet } from './all-sets';
import { failure, faultIn, type Fault } from './fault';
import type { Flags, Services } from './invocation';
import { Session } from './session';
import { resolveSettings } from './settings';
import { coloured } from './words';

/** `pause --all` and `resume --all`: the wave of one name, in every set. */

const AT_ONCE = 8;

/** These say that the set is not this person's or this backend's to steer. Any other fault leaves work undone. */
const OUT_OF_REACH = [
  'permission-denied',
  'no-readable-application',
  'no-applications',
  'application-refused',
  'set-not-found',
];

interface Request {
  action: 'pause' | 'resume';
  wave: string;
  flags: Flags;
}

interface Outcome {
  set: string;
  outcome: 'changed' | 'unchanged' | 'left-out' | 'failed';
  code?: string;
  message: string;
}

export async function runEverywhere(request: Request, { env, stdout, stderr, clock }: Services): Promise<void> {
  const { flags } = request;
  const out = new Terminal(stdout, env);
  const isJson = flags.output === 'json';
  const outcomes: Outcome[] = [];
  try {
    const settings = await resolveSettings(flags, env);
    const queue = (await findSets(settings)).entries();
    const groups = new Map<string, Promise<boolean>>();
    const onFault = ({ message }: Fault): void => new Terminal(stderr, env).print([[`Trying again. ${message}`]]);
    const work = async (): Promise<void> => {
      for (const [index, found] of queue) {
        const session = new Session({ settings, set: found.set, via: found.via, clock, waits: false, onFault });
        outcomes[index] = await steer(request, found, session, groups).finally(() => session.close());
      }
    };
    await Promise.all(Array.from({ length: AT_ONCE }, work));
  } catch (error) {
    throw failure(faultIn(error), isJson ? out : undefined);
  }

  const { message, code } = summaryOf(request, outcomes);
  const phase = code ? 'Refused' : 'Succeeded';
  if (isJson) out.printJson({ phase, code, message, sets: outcomes });
  else out.print(table(outcomes.map((each) => [each.set, coloured(each.outcome), each.message])));
  if (code) throw new CommandError(shown(message), EXIT.refused);
  if (!isJson) out.print([[message]]);
}

/** The sets of a group share their waves, so they share one request too. */
async function steer(
  { action, wave, flags: { comment } }: Request,
  { name: set }: FoundSet,
  session: Session,
  groups: Map<string, Promise<boolean>>,
): Promise<Outcome> {
  try {
    const view = await session.view();
    const commands = weightsNamed(wave, view).map((weight): Command => ({ action, wave: weight, comment }));
    if (commands.length === 0) return { set, outcome: 'left-out', ...whyNoWave(wave, view) };
    const key = view.group ? `${view.namespace}/${view.group.name}/group` : set;
    const sent = groups.get(key) ?? send(session, commands);
    groups.set(key, sent);
    const changed = await sent;
    const [done, already] =
      action === 'pause'
        ? [`Paused ${wave}.`, `${wave} was paused already.`]
        : [`Resumed ${wave}.`, `${wave} was not paused.`];
    return { set, outcome: changed ? 'changed' : 'unchanged', message: changed ? done : already };
  } catch (error) {
    const { code, message } = faultIn(error);
    return { set, outcome: OUT_OF_REACH.includes(code) ? 'left-out' : 'failed', code, message };
  }
}

async function send(session: Session, commands: readonly Command[]): Promise<boolean> {
  let changed = false;
  for (const command of commands) changed = (await session.act(command)).changed || changed;
  return changed;
}

/** By name alone, since one weight may be staging in one set and prod in the next. */
function weightsNamed(wave: string, view: SetView): number[] {
  return isSteered(view) ? view.waves.filter(({ name }) => name === wave).map(({ weight }) => weight) : [];
}

function isSteered({ phase }: SetView): boolean {
  return !['Unmanaged', 'Observing', 'Deleting'].includes(phase);
}

function whyNoWave(wave: string, view: SetView): Pick<Outcome, 'code' | 'message'> {
  if (!isSteered(view)) return { code: 'not-applicable', message: view.reason.message };
  const message =
    view.phase === 'Invalid' ? `Its waves are not known. ${view.reason.message}` : `It has no wave ${wave}.`;
  return { code: 'wave-not-found', message };
}

/** It has a code unless the command has succeeded. */
function summaryOf({ action, wave }: Request, outcomes: readonly Outcome[]): Pick<Outcome, 'code' | 'message'> {
  const count = (...kinds: Outcome['outcome'][]): number =>
    outcomes.filter((each) => kinds.includes(each.outcome)).length;
  const [done, leftOut, failed] = [count('changed', 'unchanged'), count('left-out'), count('failed')];
  if (done + failed === 0)
    return { code: 'wave-not-found', message: `No set that you may ${action} has a wave ${wave}.` };
  const state = action === 'pause' ? 'paused' : 'not paused';
  const remarks = `${leftOut > 0 ? `; ${leftOut} left out` : ''}${failed > 0 ? `; ${failed} failed` : ''}`;
  const message = `${wave} is ${state} in ${done} set${done === 1 ? '' : 's'}${remarks}.`;
  return { code: failed > 0 ? 'not-all-sets' : undefined, message };
}
