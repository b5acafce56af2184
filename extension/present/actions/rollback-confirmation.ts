/** What the user confirms to open a rollback, and to steer one. */
import type { ApplicationView, SetView } from '../../../server/contract/set-view';
import { subjectOf, wholeOf } from '../relations';
import { undoneTitle } from '../rollback';
import { everyApplication } from '../tally';
import type { Confirmation, Touched } from './confirmation';
import type { Intent } from './intent';

const RETURNS = 'The next commit carries the rolled-back change through the waves again, unless it is reverted in Git.';

export function describeRollback(view: SetView): Confirmation {
  const { rollout, rollbackOf } = view;
  const ends = rollout && !rollout.endedAt ? `This ends rollout ${rollout.number}. ` : '';
  const isOfEarlier = rollbackOf !== undefined && rollbackOf !== rollout?.name;
  const earlier = isOfEarlier
    ? `The latest rollout has synced nothing, so this takes back ${undoneTitle(rollbackOf)}, which succeeded. `
    : '';
  const hasOlder = view.inFlight.some(({ name, catchesUp }) => name !== rollout?.name && !catchesUp);
  return {
    title: `Roll back ${subjectOf(view)}?`,
    effect: `${ends}${earlier}Each Application below goes back to the revisions and sources that were released there before this change, in reverse wave order, with no approval, check or bake. A sync that Waves still runs on one of them is terminated.`,
    others: hasOlder ? 'Only the newest change is taken back. The older rollouts stay open.' : undefined,
    caution: `The ${wholeOf(view)} is then paused until someone resumes it. Git is not changed.`,
    touched: toUndo(view, 'Taken back'),
    destructive: true,
  };
}

/** Undefined for an action that means the same after a rollback as at any other time. */
export function describeInRollback({ action, application = '' }: Intent, view: SetView): Confirmation | undefined {
  const { rollout, waves } = view;
  const undone = undoneTitle(rollout?.undoes ?? '');
  const isOpen = !rollout?.endedAt;
  const members = waves.flatMap(({ applications }) => applications);
  const those = (heading: string, ...states: ApplicationView['state'][]): Touched => ({
    heading,
    applications: members.filter(({ name, state }) => states.includes(state) && name !== application),
  });
  const underWay = those('Under way, and not interrupted', 'syncing', 'verifying');
  const toCome = those('Still to take back', 'pending', 'waiting');

  switch (action) {
    case 'retry':
    case 'rollback':
      return {
        title: `Continue the rollback of ${undone}?`,
        effect: 'Another rollback takes back what is still to undo, in reverse wave order. Nothing moves forward.',
        touched: toUndo(view, 'Still to take back'),
      };
    case 'skip':
      return {
        title: `Skip ${application} and continue the rollback?`,
        effect: `The rollback of ${undone} goes on without it.`,
        caution: `${application} stays as it is, which may be with the change that is being taken back.`,
        touched: [toCome],
        destructive: true,
      };
    case 'pause':
      if (!isOpen) return undefined;
      return {
        title: `Pause the rollback of ${undone}?`,
        effect: `No new sync starts, and so nothing more is taken back, until someone resumes the ${wholeOf(view)}.`,
        touched: [underWay, toCome],
      };
    case 'abort':
      return {
        title: `Abort the rollback of ${undone}?`,
        effect: `The rollback ends where it is, and the ${wholeOf(view)} is paused until someone resumes it.`,
        caution: 'What it has not reached keeps the change.',
        touched: [those('Already taken back', 'passed'), underWay, those('Not reached', 'pending', 'waiting')],
        destructive: true,
      };
    case 'resume':
      if (isOpen) {
        const effect = `The rollback of ${undone} goes on. The ${wholeOf(view)} is paused again when it ends.`;
        return { title: `Resume ${subjectOf(view)}?`, effect, touched: [toCome] };
      }
      return {
        title: `Resume ${subjectOf(view)}?`,
        effect: 'Rollouts can open again. If a commit has come since the rollback, one may start at once.',
        caution: RETURNS,
        touched: [{ heading: 'Not taken back', applications: everyApplication(view).filter(({ undo }) => undo) }],
        destructive: true,
      };
    case 'start':
      return {
        title: `Start a rollout of ${subjectOf(view)}?`,
        effect: 'It takes the present heads through the waves, and syncs each Application that differs.',
        caution: 'That carries the rolled-back change again, unless it is reverted in Git.',
        touched: [
          { heading: 'In its waves', applications: members.filter(({ held, state }) => !held && state !== 'deferred') },
        ],
        destructive: true,
      };
    default:
      return undefined;
  }
}

function toUndo(view: SetView, heading: string): Touched[] {
  const all = everyApplication(view);
  const undoable = all.filter(({ undo }) => undo === 'yes');
  return [
    { heading, applications: undoable },
    { heading: 'Of those, being synced now', applications: undoable.filter(({ state }) => state === 'syncing') },
    {
      heading: 'Cannot be taken back, and left as they are',
      applications: all.filter(({ undo }) => undo === 'cannot'),
    },
  ];
}
