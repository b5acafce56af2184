import { randomUUID } from 'node:crypto';
import { formatDuration } from '../../config/duration';
import type { CommandAnswer } from '../../contract/answers';
import type { ActionName } from '../../contract/commands';
import type { Clock } from '../../runtime/clock';
import { CommandError, EXIT } from '../command-error';
import { shown, Terminal, type Environment, type Stream } from '../terminal';
import { Arrival } from './arrival';
import type { Named } from './connect';
import { Fault } from './fault';
import type { AskGit } from './git';
import { historyText } from './history-text';
import { progressOn, type Progress } from './progress';
import { commandFor, goalOfWait, startFor, wantedBy, weightOf, type RequestFlags } from './requests';
import { Session, TimedOut } from './session';
import { resolveSettings } from './settings';
import type { ConnectionFlags } from './sources';
import { nextStep, statusText } from './status-text';
import { judge, takesIn, type Goal, type Verdict } from './verdict';

const MOST_FAILURES = 5;

export interface Services {
  env: Environment;
  stdout: Stream;
  stderr: Stream;
  clock: Clock;
  askGit: AskGit;
}

export interface Flags extends ConnectionFlags, RequestFlags {
  output: 'text' | 'json';
  via?: Named;
  wait?: boolean;
  timeout?: number;
}

export interface Invocation {
  verb: ActionName | 'status' | 'history' | 'wait';
  set: Named;
  application?: Named;
  flags: Flags;
}

interface Run extends Invocation {
  session: Session;
  out: Terminal;
  progress: Progress;
  /** Present with `--revision`. */
  arrival?: Arrival;
  /** How the wait stood when it was last judged. */
  verdict?: Verdict;
}

/** Argo CD was too slow to tell the head at once, and the rollout has found it to be another. */
class NotTheHead extends Error {}

/** With `-o json`, standard output gets one JSON object whatever happens, and progress goes to standard error. */
export async function runRemote(invocation: Invocation, surroundings: Services): Promise<void> {
  const { env, stdout, stderr, clock, askGit } = surroundings;
  const { verb, set, flags } = invocation;
  const out = new Terminal(stdout, env);
  const isJson = flags.output === 'json';
  const waits = verb === 'wait' || flags.wait === true;
  const progress = progressOn(isJson || !waits ? new Terminal(stderr, env) : out, clock);
  let run: Run | undefined;
  try {
    const onFault = (fault: Fault): void => {
      const message = `Trying again. ${fault.message}`;
      if (run) run.verdict = { ...run.verdict, is: 'waiting', message: fault.message };
      progress.update(waits ? run?.session.seen : undefined, message);
    };
    const wanted = wantedBy(flags);
    const settings = await resolveSettings(flags, env);
    const session = new Session({ settings, set, via: flags.via, clock, waits, timeout: flags.timeout, onFault });
    run = { ...invocation, session, out, progress, arrival: wanted && new Arrival(wanted, { session, clock, askGit }) };
    await perform(run);
  } catch (error) {
    if (error instanceof TimedOut && run) conclude(run, run.verdict ?? { is: 'waiting', message: 'No answer came.' });
    if (!(error instanceof Fault)) throw error;
    const { code, message, example, passing, exitCode } = error;
    if (isJson) {
      const phase = passing ? 'Unavailable' : 'Refused';
      out.printJson({ phase, code, message: example ? `${message}\n${example}` : message });
    }
    const lines = [message, ...(example?.split('\n') ?? []).map((line) => `  ${line}`)];
    throw new CommandError(lines.map(shown).join('\n'), exitCode);
  } finally {
    run?.session.close();
  }
}

async function perform(run: Run): Promise<void> {
  const { verb, flags, session, out } = run;
  const isJson = flags.output === 'json';
  if (verb === 'history') {
    const history = await session.history();
    if (isJson) out.printJson(history);
    else out.print(historyText(history));
  } else if (verb === 'status') {
    const view = await session.view();
    if (isJson) out.printJson(view);
    else out.print(statusText(view, flags.all === true));
  } else if (verb === 'wait') {
    await waitFor(run, goalOfWait(flags, await session.view(), await session.history()));
  } else {
    await act(run, verb);
  }
}

async function act(run: Run, verb: ActionName): Promise<void> {
  const { flags, session } = run;
  const view = await session.view();
  // A wave that does not exist must be refused before anything starts. A set that has none is refused by the backend.
  const wave = flags.wait && view.waves.length > 0 ? weightOf(flags.wave, view) : undefined;
  const goal = { group: view.group?.name, wave, follows: !flags.exact };
  if (run.arrival && !flags.exact) return syncOrLater(run, run.arrival, goal);
  const answer = await session.act(commandFor(verb, flags, view, run.application));
  const undoes = verb === 'rollback' || (verb === 'retry' && view.rollout?.undoes !== undefined);
  return report(run, verb, answer, { ...goal, undoes });
}

/** The backend knows a commit only as a head. For any other, Git says here whether it is on the branch. */
async function syncOrLater(run: Run, arrival: Arrival, goal: Goal): Promise<void> {
  const { flags, session } = run;
  const start = startFor(flags);
  let { key } = start;
  try {
    await report(run, 'start', await session.act(start), goal);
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
      : await session.act({ ...start, key, stream, onBranch: true });
  try {
    await report(run, 'start', answer, goal);
  } catch (error) {
    if (!(error instanceof NotTheHead)) throw error;
    await waitFor(run, goal);
  }
}

async function report(run: Run, verb: ActionName, answer: CommandAnswer, goal: Goal): Promise<void> {
  const { flags, out } = run;
  const isJson = flags.output === 'json';
  if (verb === 'start' && answer.rollout === undefined) {
    if (!flags.wait) throw new Fault('not-applicable', answer.message);
    if (!isJson) out.print([[answer.message]]);
    return waitFor(run, goal);
  }
  if (!isJson) out.print([[acknowledgement(verb, answer, run)]]);
  if (flags.wait && answer.rollout !== undefined) {
    return waitFor(run, { ...goal, asked: { rollout: answer.rollout, queued: answer.queued } });
  }
  if (isJson) out.printJson(answer);
  if (verb === 'start' && ['Failed', 'Aborted', 'Superseded', 'Incomplete'].includes(answer.phase)) {
    throw new CommandError(
      shown(`${answer.rollout ?? ''} has ended as ${answer.phase}. ${answer.message}`),
      answer.phase === 'Incomplete' ? EXIT.incomplete : EXIT.failed,
    );
  }
}

function acknowledgement(action: ActionName, { changed, rollout = '', phase }: CommandAnswer, run: Invocation): string {
  const { set, application: { name: application = '' } = {} } = run;
  const [done, already] = {
    start: [`Started ${rollout}.`, `Nothing new was started: ${rollout} has this change, and is ${phase}.`],
    approve: [`Approved the wave in ${rollout}.`, `The wave in ${rollout} was approved already.`],
    pause: [`Paused ${set.name}. Syncs under way run on.`, `${set.name} was paused already.`],
    resume: [`Resumed ${set.name}.`, `${set.name} was not paused.`],
    abort: [
      `Aborted ${rollout}, and paused the set. Revert the change before you resume.`,
      `${rollout} was aborted already.`,
    ],
    retry: [`Trying again as ${rollout}.`, `${rollout} is the retry that was asked for.`],
    skip: [`Skipped ${application} in ${rollout}.`, `${application} was skipped already.`],
    hold: [`${application} is held until it is released.`, `${application} was held already.`],
    release: [`Released ${application}.`, `${application} was not held.`],
    rollback: [
      `Rolling back as ${rollout}. The set is paused afterwards.`,
      `${rollout} is the rollback that was asked for.`,
    ],
  }[action] as [string, string];
  return changed ? done : already;
}

async function waitFor(run: Run, goal: Goal): Promise<void> {
  const { session, progress, arrival, verb, flags } = run;
  for (;;) {
    const view = await session.view();
    const history = await session.history();
    const verdict = arrival ? await arrival.judge(goal, view, history) : judge(goal, view, history);
    const own = verb === 'start' && verdict.rollout?.name === goal.asked?.rollout ? verdict.rollout : undefined;
    if (own?.reason.code === 'NotTheHead' && arrival && !flags.exact) throw new NotTheHead();
    run.verdict = verdict;
    if (verdict.is !== 'waiting') {
      // The history was read later, and may be a step ahead of the view. The verdict stands without a better one.
      await session.glance();
      conclude(run, verdict);
      return;
    }
    // Once the latest rollout has its pins, it is the one that is meant.
    if (!goal.asked && verdict.rollout?.frozenAt && takesIn(verdict.rollout, view)) {
      goal = { ...goal, asked: { rollout: verdict.rollout.name }, group: view.group?.name };
    }
    progress.update(view, verdict.message);
    await session.rest();
  }
}

/** Throws unless the wait has succeeded. */
function conclude({ flags, session, out, progress }: Run, { is, message, rollout }: Verdict): void {
  progress.finish(session.seen);
  const failures = (rollout?.failures ?? [])
    .map((failure) => failure.message)
    .filter((text) => !message.includes(text));
  if (flags.output === 'json') {
    // Without a rollout of its own, the set's phase could be an older one's success.
    const phase = rollout?.phase ?? (is === 'failed' ? 'Failed' : 'Waiting');
    const outcome = is === 'waiting' ? 'timed-out' : is;
    out.printJson({
      phase,
      outcome,
      message,
      rollout: rollout?.name,
      pins: rollout?.pins,
      failures: rollout?.failures,
    });
  }
  const details = failures.slice(0, MOST_FAILURES).map((text) => `  - ${text}`);
  if (is === 'succeeded') {
    if (flags.output === 'text')
      out.print([[{ text: 'Done.', colour: 'green' }, ` ${message}`], ...details.map((text) => [text])]);
    return;
  }
  const ending = rollout?.endedAt ? `${rollout.name} has ended as ${rollout.phase}.` : undefined;
  const [lead, exitCode] = (
    {
      failed: [ending ?? 'The rollout cannot go on.', EXIT.failed],
      incomplete: [ending ?? 'The rollout goes on.', EXIT.incomplete],
      waiting: [`Timed out after ${formatDuration(flags.timeout ?? 0)}, which stops no rollout.`, EXIT.timedOut],
    } as const
  )[is];
  const step = session.seen?.rollout?.name === rollout?.name && session.seen && nextStep(session.seen);
  throw new CommandError([`${lead} ${message}`, ...details, ...(step ? [step] : [])].map(shown).join('\n'), exitCode);
}
