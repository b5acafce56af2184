import { randomUUID } from 'node:crypto';
import type { CommandAnswer } from '../../contract/answers';
import type { ActionName, Command } from '../../contract/commands';
import type { SetView } from '../../contract/set-view';
import { CommandError, EXIT } from '../command-error';
import { shown } from '../terminal';
import { acknowledgement } from './acknowledgement';
import type { Arrival } from './arrival';
import { Fault } from './fault';
import type { Run } from './invocation';
import { commandFor, startFor, weightOf } from './requests';
import type { Goal } from './verdict';
import { NotTheHead, waitFor } from './wait';

/** The exit code of a start whose rollout has already ended without success. */
const START_ENDED: Partial<Record<CommandAnswer['phase'], (typeof EXIT)[keyof typeof EXIT]>> = {
  Failed: EXIT.failed,
  Aborted: EXIT.failed,
  Superseded: EXIT.failed,
  Incomplete: EXIT.incomplete,
  Promoted: EXIT.incomplete,
};

export async function act(run: Run, verb: ActionName, view: SetView): Promise<void> {
  const { flags, session } = run;
  const promotes = verb === 'promote';
  // A wave that does not exist must be refused before anything starts. A set that has none is refused by the backend.
  const wave = flags.wait && !promotes && view.waves.length > 0 ? weightOf(flags.wave, view) : undefined;
  const goal = { group: view.group?.name, wave, follows: !flags.exact && !promotes, promotes };
  if (run.arrival && !flags.exact) return syncOrLater(run, run.arrival, view, goal);
  const command = commandFor(verb, flags, view, run.application);
  const answer = await session.act(command);
  const undoes = verb === 'rollback' || (verb === 'retry' && view.rollout?.undoes !== undefined);
  return report(run, { command, view, answer }, { ...goal, undoes });
}

/** The backend knows a commit only as a head. For any other, Git says here whether it is on the branch. */
async function syncOrLater(run: Run, arrival: Arrival, view: SetView, goal: Goal): Promise<void> {
  const { flags, session } = run;
  const command = startFor(flags);
  let { key } = command;
  try {
    await report(run, { command, view, answer: await session.act(command) }, goal);
    return;
  } catch (error) {
    // The key stays with the rollout that has failed.
    if (error instanceof NotTheHead) key = randomUUID();
    else if (!(error instanceof Fault && error.code === 'revision-unknown')) throw error;
  }
  const stream = await arrival.requireOnBranch();
  const holder = flags.all ? undefined : await arrival.holder(await session.view(), await session.history());
  const answer =
    holder && (holder.phase === 'Succeeded' || !holder.endedAt)
      ? { changed: false, rollout: holder.name, phase: holder.phase, message: holder.reason.message }
      : await session.act({ ...command, key, stream, onBranch: true });
  try {
    await report(run, { command, view, answer }, goal);
  } catch (error) {
    if (!(error instanceof NotTheHead)) throw error;
    await waitFor(run, goal);
  }
}

async function report(
  run: Run,
  { command, view, answer }: { command: Command; view: SetView; answer: CommandAnswer },
  goal: Goal,
): Promise<void> {
  const { flags, out, notes } = run;
  const isJson = flags.output === 'json';
  const isStart = command.action === 'start';
  if (isStart && answer.rollout === undefined) {
    if (!flags.wait) throw new Fault('not-applicable', answer.message);
    if (!isJson) out.print([[answer.message]]);
    return waitFor(run, goal);
  }
  const said = acknowledgement(command, answer, view);
  // The JSON does not tell what a promotion passes over, or what an approval supersedes.
  if (!isJson || goal.promotes || said.length > 1) notes.print(said.map((text) => [text]));
  if (flags.wait && answer.rollout !== undefined) {
    return waitFor(run, { ...goal, asked: { rollout: answer.rollout, queued: answer.queued } });
  }
  if (isJson) out.printJson(answer);
  const exitCode = isStart ? START_ENDED[answer.phase] : undefined;
  if (exitCode !== undefined) {
    throw new CommandError(shown(`${answer.rollout ?? ''} has ended as ${answer.phase}. ${answer.message}`), exitCode);
  }
}
