import { Gathering } from '../../client/changes/gathering';
import { proposalOf } from '../../client/changes/proposal';
import type { RolloutView, SetView } from '../../contract/set-view';
import { CommandError, EXIT } from '../command-error';
import { chooseCandidate, whatIsOpen } from './candidates';
import { diffText } from './diff-text';
import { Fault } from './fault';
import { inFlightNamed } from './focus';
import type { Run } from './invocation';
import { weightOf } from './requests';
import { waveName } from './words';

const AT_ONCE = 8;

/** What a rollout would change in a wave. By default, those are the two that `approve` would be for. */
export async function showDiff({ flags, session, out }: Run, view: SetView): Promise<void> {
  const named = weightOf(flags.wave, view);
  const rollout = chooseRollout({ rollout: flags.rollout, revision: flags.revision, wave: named }, view);
  const weight = named ?? inFlightNamed(view, rollout.name)?.wave;
  if (weight === undefined)
    throw new Fault('wave-needed', `${rollout.name} is in no wave. Name one with --wave.`, { exitCode: EXIT.usage });

  const proposal = proposalOf(view, rollout, weight);
  const { send, signal } = session;
  const changes = await new Gathering(proposal).run({
    send,
    signal,
    history: () => session.history(),
    concurrency: AT_ONCE,
  });
  const { sources, images, diffs, unchanged, notes, failures, total } = changes;
  const { hidden, hasOthers } = proposal;
  const complete = failures.length === 0 && hidden === 0 && !hasOthers;
  const wave = waveName(weight, view);
  if (flags.output === 'json') {
    const { phase, name, lane, pins } = rollout;
    out.printJson({
      phase,
      rollout: name,
      lane,
      wave,
      pins,
      complete,
      total,
      hidden,
      sources,
      images,
      diffs,
      unchanged,
      notes,
      failures,
    });
  } else {
    out.print(diffText(`What ${rollout.name} changes in ${wave}`, changes, proposal, flags.all === true));
  }
  if (!complete)
    throw new CommandError('The diff is not of the whole wave. An approval does not need it to be.', EXIT.refused);
}

function chooseRollout(choice: { rollout?: string; revision?: string; wave?: number }, view: SetView): RolloutView {
  const { revision, wave } = choice;
  // A wave that is named need not be one that a rollout has reached, and the newest is then meant.
  const name =
    chooseCandidate({ ...choice, wave: revision === undefined ? wave : undefined }, view) ??
    view.inFlight.findLast(({ catchesUp }) => !catchesUp)?.name ??
    view.inFlight.at(-1)?.name;
  const latest = name === view.rollout?.name ? view.rollout : undefined;
  const rollout = inFlightNamed(view, name) ?? latest;
  if (!rollout) {
    const cause =
      name === undefined
        ? `No rollout has revisions on their way. ${view.reason.message}`
        : `${name} is neither open nor the latest.`;
    throw new Fault('rollout-not-found', cause + whatIsOpen(view));
  }
  if (!rollout.counts) throw new Fault('not-applicable', `${rollout.name} has no revisions. ${rollout.reason.message}`);
  if (rollout.undoes !== undefined)
    throw new Fault('not-applicable', `${rollout.name} is a rollback, which has no one change to show.`);
  return rollout;
}
