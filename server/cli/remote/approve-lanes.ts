import type { CommandAnswer } from '../../contract/answers';
import type { SetView } from '../../contract/set-view';
import { CommandError, EXIT } from '../command-error';
import { laneTitle } from '../lane-name';
import { shown, table } from '../terminal';
import { acknowledgement } from './acknowledgement';
import { chooseCandidate } from './candidates';
import { faultIn, faultReport, type Fault } from './fault';
import { inFlightNamed } from './focus';
import type { Run } from './invocation';
import { requireLane } from './lanes';
import { commandFor, weightOf } from './requests';

type Outcome = { lane: string } & ({ fault: Fault } | { answer: CommandAnswer; view: SetView; text: string });

/** One approval for each lane. A lane that is refused does not keep the others from theirs. */
export async function approveLanes(run: Run, lanes: readonly string[], whole: SetView): Promise<void> {
  const { session, flags, out } = run;
  for (const lane of lanes) requireLane(lane, whole);
  const outcomes: Outcome[] = [];
  for (const lane of lanes) {
    session.lane = lane;
    try {
      const view = await session.view();
      // A rollout that has opened since the command began is not approved unseen.
      const seen = { ...(whole.lanes?.find(({ name }) => name === lane) ?? view), waves: view.waves };
      const rollout = chooseCandidate({ ...flags, wave: weightOf(flags.wave, view) }, seen) ?? seen.rollout?.name;
      const command = commandFor('approve', { ...flags, rollout }, view);
      const answer = await session.act(command);
      outcomes.push({ lane, answer, view, text: acknowledgement(command, answer, view).join(' ') });
    } catch (error) {
      outcomes.push({ lane, fault: faultIn(error) });
    }
  }

  const refused = outcomes.filter((outcome) => 'fault' in outcome).map(({ lane }) => laneTitle(lane));
  const message = `${lanes.length - refused.length} of ${lanes.length} lanes are approved.`;
  if (flags.output === 'json') {
    const head = refused.length > 0 ? { phase: 'Refused', code: 'not-all-approved' } : { phase: whole.phase };
    out.printJson({ ...head, message, lanes: outcomes.map(reportOf) });
  } else {
    out.print(table(outcomes.map((each) => [laneTitle(each.lane), textOf(each)])));
  }
  if (refused.length > 0)
    throw new CommandError(shown(`${message} Not approved: ${refused.join(', ')}.`), EXIT.refused);
}

function textOf(outcome: Outcome): string {
  return 'fault' in outcome ? `Not approved: ${outcome.fault.message}` : outcome.text;
}

function reportOf(outcome: Outcome): object {
  const { lane } = outcome;
  if ('fault' in outcome) return { lane, ...faultReport(outcome.fault) };
  const { answer, view } = outcome;
  const open = inFlightNamed(view, answer.rollout);
  return { lane, ...answer, pins: (open ?? view.rollout)?.pins, newerFailure: open?.newerFailure };
}
