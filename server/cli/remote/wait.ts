import { formatDuration } from '../../config/duration';
import { CommandError, EXIT } from '../command-error';
import { shown } from '../terminal';
import { focusedOn } from './focus';
import type { Run } from './invocation';
import { onlyLane } from './lanes';
import { nextStep } from './next-step';
import { judge, takesIn, type Goal, type Verdict } from './verdict';

const MOST_FAILURES = 5;

/** The history of all lanes is no single line of rollouts, so nothing can be judged by it. */
const SPLIT: Verdict = { is: 'failed', message: 'The set has been split into lanes. Run this again with --lane.' };

/** Argo CD was too slow to tell the head at once, and the rollout has found it to be another. */
export class NotTheHead extends Error {}

export async function waitFor(run: Run, goal: Goal): Promise<void> {
  const { session, progress, arrival, verb, flags } = run;
  for (;;) {
    const view = await session.view();
    if (view.lanes) {
      conclude(run, SPLIT);
      return;
    }
    const history = await session.history();
    const verdict = arrival ? await arrival.judge(goal, view, history) : judge(goal, view, history);
    const own = verb === 'start' && verdict.rollout?.name === goal.asked?.rollout ? verdict.rollout : undefined;
    if (own?.reason.code === 'NotTheHead' && arrival && !flags.exact) throw new NotTheHead();
    run.verdict = verdict;
    if (verdict.is !== 'waiting') {
      // The change that is waited for may itself have brought other lanes, for which this one does not speak.
      if (verdict.is === 'succeeded' && run.isOnlyLane) onlyLane(await session.overview());
      // The history was read later, and may be a step ahead of the view. The verdict stands without a better one.
      await session.glance();
      conclude(run, verdict);
      return;
    }
    // Once the latest rollout has its pins, it is the one that is meant.
    if (!goal.asked && verdict.rollout?.frozenAt && takesIn(verdict.rollout, view)) {
      goal = { ...goal, asked: { rollout: verdict.rollout.name }, group: view.group?.name };
    }
    progress.update(focusedOn(view, verdict.rollout), verdict.message);
    await session.rest();
  }
}

/** Throws unless the wait has succeeded. */
export function conclude({ flags, session, out, progress }: Run, { is, message, rollout }: Verdict): void {
  const seen = session.seen && focusedOn(session.seen, rollout);
  progress.finish(seen);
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
  const step = seen && seen.rollout?.name === rollout?.name && nextStep(seen, session.whole);
  throw new CommandError([`${lead} ${message}`, ...details, ...(step ? [step] : [])].map(shown).join('\n'), exitCode);
}
