import type { SetView } from '../../contract/set-view';
import { Terminal } from '../terminal';
import { act } from './act';
import { approveLanes } from './approve-lanes';
import { Arrival } from './arrival';
import { showDiff } from './diff';
import { failure, faultIn, type Fault } from './fault';
import { focusedOn } from './focus';
import type { AskGit } from './git';
import { historyText } from './history-text';
import type { Invocation, Run, Services } from './invocation';
import { chooseLane } from './lanes';
import { nextStep } from './next-step';
import { progressOn } from './progress';
import { goalOfWait, wantedBy } from './requests';
import { Session, TimedOut } from './session';
import { resolveSettings } from './settings';
import { statusText } from './status-text';
import { conclude, waitFor } from './wait';
import { sayWhere } from './where';

/** With `-o json`, standard output gets one JSON object whatever happens, and progress goes to standard error. */
export async function runRemote(invocation: Invocation, surroundings: Services): Promise<void> {
  const { env, stdout, stderr, clock, askGit } = surroundings;
  const { verb, set, flags } = invocation;
  const [out, errors] = [new Terminal(stdout, env), new Terminal(stderr, env)];
  const isJson = flags.output === 'json';
  const waits = verb === 'wait' || flags.wait === true;
  let run: Run | undefined;
  const progress = progressOn(isJson || !waits ? errors : out, clock, (view) => nextStep(view, run?.session.whole));
  try {
    const onFault = (fault: Fault): void => {
      const message = `Trying again. ${fault.message}`;
      if (run) run.verdict = { ...run.verdict, is: 'waiting', message: fault.message };
      const seen = waits ? run?.session.seen : undefined;
      progress.update(seen && focusedOn(seen, run?.verdict?.rollout), message);
    };
    const wanted = wantedBy(flags);
    const settings = await resolveSettings(flags, env);
    const session = new Session({ settings, set, via: flags.via, clock, waits, timeout: flags.timeout, onFault });
    const isToArrive = verb === 'start' || verb === 'wait';
    const arrival = wanted && isToArrive ? new Arrival(wanted, { session, clock, askGit }) : undefined;
    run = { ...invocation, session, out, notes: isJson ? errors : out, progress, arrival };
    await perform(run, askGit);
  } catch (error) {
    if (error instanceof TimedOut && run) conclude(run, run.verdict ?? { is: 'waiting', message: 'No answer came.' });
    throw failure(faultIn(error), isJson ? out : undefined);
  } finally {
    run?.session.close();
  }
}

async function perform(run: Run, askGit: AskGit): Promise<void> {
  const { verb, flags, session, out } = run;
  const isJson = flags.output === 'json';
  if (flags.lane && flags.lane.length > 1) return approveLanes(run, flags.lane, await session.view());
  if (verb === 'history') {
    if (flags.lane) await enterLane(run);
    const history = await session.history();
    if (isJson) out.printJson(history);
    else out.print(historyText(history));
    return;
  }
  const view = await enterLane(run);
  if (verb === 'status' && flags.revision !== undefined) {
    await sayWhere(run, flags.revision, askGit);
  } else if (verb === 'status') {
    if (isJson) out.printJson(view);
    else out.print(statusText(view, flags.all === true, session.whole));
  } else if (verb === 'diff') {
    await showDiff(run, view);
  } else if (verb === 'wait') {
    await waitFor(run, goalOfWait(flags, view, await session.history()));
  } else {
    await act(run, verb, view);
  }
}

/** Narrows the session to the lane that the command is for, if it is for one. Returns the view that it then has. */
async function enterLane(run: Run): Promise<SetView> {
  const { session } = run;
  const whole = await session.view();
  const { lane, isOnly } = chooseLane(run, whole);
  if (lane === undefined) return whole;
  session.lane = lane;
  run.isOnlyLane = isOnly;
  return session.view();
}
