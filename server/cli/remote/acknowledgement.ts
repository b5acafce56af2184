import { listed } from '../../common/text';
import type { CommandAnswer } from '../../contract/answers';
import type { Command, Promote } from '../../contract/commands';
import type { SetView } from '../../contract/set-view';
import { supersededBy } from './candidates';
import { inFlightNamed } from './focus';
import { wordForWave } from './next-step';
import { passedOver } from './passed-over';
import { shellWord } from './shell-word';
import { newerFailureOf, pinsOf, shortRevision, waveName } from './words';

const MOST_SUPERSEDED = 20;

/** What is said of an action that the backend has taken. `view` is the one that the command was made from. */
export function acknowledgement(command: Command, answer: CommandAnswer, view: SetView): string[] {
  const [done, already] = sentencesFor(command, answer, view);
  if (!answer.changed) return [already];
  if (command.action === 'approve') return [done, ...remarksOnApproval(command.rollout, view)];
  return [done, ...(command.action === 'promote' ? remarksOnPromotion(command, view) : [])];
}

function sentencesFor(command: Command, { rollout = '', phase }: CommandAnswer, view: SetView): [string, string] {
  const unit = view.lane === undefined ? 'set' : 'lane';
  const whole = view.lane === undefined ? view.name : `${view.name} (lane ${shellWord(view.lane)})`;
  const { name: wave } = view.waves.find(({ weight }) => 'wave' in command && weight === command.wave) ?? {};
  const subject = wave === undefined ? whole : `${wave} of ${whole}`;
  const everywhere = view.lanes ? ' in all lanes' : '';
  const meant = [...view.inFlight, view.rollout].find((each) => each?.name === command.rollout);
  const pins = meant ? pinsOf(meant) : '';
  const pinned = pins ? `${rollout} at ${pins}` : rollout;
  switch (command.action) {
    case 'start':
      return [`Started ${rollout}.`, `Nothing new was started: ${rollout} has this change, and is ${phase}.`];
    case 'approve': {
      if (meant?.name !== view.rollout?.name || view.inFlight.length > 1)
        return [
          `Approved ${wave ?? 'the wave'} in ${pinned}.`,
          `${wave ?? 'The wave'} in ${pinned} was approved already.`,
        ];
      const where = view.lane === undefined ? rollout : pinned;
      return [`Approved the wave in ${where}.`, `The wave in ${where} was approved already.`];
    }
    case 'reject': {
      const open = inFlightNamed(view, rollout);
      const newer = `Newer rollouts need an approval that names it before ${waveName(open?.wave, view)}.`;
      return [
        `Rejected ${pinned}. Nothing is paused.${open && !open.catchesUp ? ` ${newer}` : ''}`,
        `${rollout} was rejected already.`,
      ];
    }
    case 'pause':
      return [`Paused ${subject}${everywhere}. Syncs under way run on.`, `${subject} was paused already.`];
    case 'resume':
      return [`Resumed ${subject}${everywhere}.`, `${subject} was not paused.`];
    case 'abort':
      return [
        `Aborted ${rollout}, and paused the ${unit}. Revert the change in Git, or the next rollout asks for an approval that names it.`,
        `${rollout} was aborted already.`,
      ];
    case 'retry':
      return [`Trying again as ${rollout}.`, `${rollout} is the retry that was asked for.`];
    case 'skip':
      return [`Skipped ${command.application} in ${rollout}.`, `${command.application} was skipped already.`];
    case 'hold':
      return [`${command.application} is held until it is released.`, `${command.application} was held already.`];
    case 'release': {
      const { application } = command;
      return application === undefined
        ? [`Released ${subject}.`, `${subject} was not pinned.`]
        : [`Released ${application}.`, `${application} was not held.`];
    }
    case 'rollback':
      return [
        `Rolling back as ${rollout}. The ${unit} is paused afterwards.`,
        `${rollout} is the rollback that was asked for.`,
      ];
    case 'promote': {
      const what = command.revision === undefined ? pins || command.rollout : shortRevision(command.revision);
      return [
        `Promoting ${what ?? ''} to ${subject} as ${rollout}.`,
        `${rollout} is the promotion that was asked for.`,
      ];
    }
  }
}

function remarksOnApproval(rollout: string, view: SetView): string[] {
  const open = inFlightNamed(view, rollout);
  const lacking = (open?.approvers?.count ?? 1) - (open?.approvals?.length ?? 0) - 1;
  if (lacking > 0) return [`It waits for ${lacking} more ${lacking === 1 ? 'person' : 'people'} to approve.`];
  return open ? [...supersedes(supersededBy(open, view)), ...newerFailureOf(open)] : [];
}

function supersedes(rollouts: readonly { name: string }[]): string[] {
  const names = [...new Set(rollouts.map(({ name }) => name))];
  return names.length > 0 ? [`It supersedes ${listed(names, MOST_SUPERSEDED)}.`] : [];
}

function remarksOnPromotion(command: Promote, view: SetView): string[] {
  const { namespace, name, lane, rollout, inFlight } = view;
  const gates = passedOver(command, view);
  const inLane = lane === undefined ? '' : ` --lane ${shellWord(lane)}`;
  const release = `argocd-waves release ${namespace}/${name}${inLane} --wave ${wordForWave(command.wave, view)}`;
  return [
    ...(gates.length > 0 ? ['It passes over:', ...gates.map((gate) => `  - ${gate}`)] : ['It passes over nothing.']),
    ...supersedes(rollout && !rollout.endedAt ? [...inFlight, rollout] : inFlight),
    ...(command.revision === undefined ? [] : [`The wave stays at that revision until: ${release}`]),
  ];
}
