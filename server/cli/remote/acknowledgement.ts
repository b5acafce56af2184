import type { CommandAnswer } from '../../contract/answers';
import type { Command, Promote } from '../../contract/commands';
import type { SetView } from '../../contract/set-view';
import { wordForWave } from './next-step';
import { passedOver } from './passed-over';
import { shellWord } from './shell-word';
import { pinsOf, shortRevision } from './words';

/** What is said of an action that the backend has taken. `view` is the one that the command was made from. */
export function acknowledgement(command: Command, answer: CommandAnswer, view: SetView): string[] {
  const [done, already] = sentencesFor(command, answer, view);
  if (!answer.changed) return [already];
  return [done, ...(command.action === 'promote' ? remarksOnPromotion(command, view) : [])];
}

function sentencesFor(command: Command, { rollout = '', phase }: CommandAnswer, view: SetView): [string, string] {
  const unit = view.lane === undefined ? 'set' : 'lane';
  const whole = view.lane === undefined ? view.name : `${view.name} (lane ${shellWord(view.lane)})`;
  const { name: wave } = view.waves.find(({ weight }) => 'wave' in command && weight === command.wave) ?? {};
  const subject = wave === undefined ? whole : `${wave} of ${whole}`;
  const everywhere = view.lanes ? ' in all lanes' : '';
  const pins = view.rollout && view.rollout.name === command.rollout ? pinsOf(view.rollout) : '';
  switch (command.action) {
    case 'start':
      return [`Started ${rollout}.`, `Nothing new was started: ${rollout} has this change, and is ${phase}.`];
    case 'approve': {
      const where = view.lane !== undefined && pins ? `${rollout} at ${pins}` : rollout;
      return [`Approved the wave in ${where}.`, `The wave in ${where} was approved already.`];
    }
    case 'pause':
      return [`Paused ${subject}${everywhere}. Syncs under way run on.`, `${subject} was paused already.`];
    case 'resume':
      return [`Resumed ${subject}${everywhere}.`, `${subject} was not paused.`];
    case 'abort':
      return [
        `Aborted ${rollout}, and paused the ${unit}. Revert the change before you resume.`,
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

function remarksOnPromotion(command: Promote, view: SetView): string[] {
  const { namespace, name, lane, rollout } = view;
  const gates = passedOver(command, view);
  const inLane = lane === undefined ? '' : ` --lane ${shellWord(lane)}`;
  const release = `argocd-waves release ${namespace}/${name}${inLane} --wave ${wordForWave(command.wave, view)}`;
  return [
    ...(gates.length > 0 ? ['It passes over:', ...gates.map((gate) => `  - ${gate}`)] : ['It passes over nothing.']),
    ...(rollout && !rollout.endedAt ? [`It supersedes ${rollout.name}.`] : []),
    ...(command.revision === undefined ? [] : [`The wave stays at that revision until: ${release}`]),
  ];
}
