/** What the user confirms to open a rollback, and to steer one. */
import { everyApplication } from '../../../server/contract/applications';
import type { ApplicationView, SetView } from '../../../server/contract/set-view';
import { shortRevisions } from '../format';
import { subjectOf, wholeOf } from '../relations';
import { undoneTitle } from '../rollback';
import type { Confirmation, Touched } from './confirmation';
import type { Intent } from './intent';
import { cautionOnTakenBack, describeResumption } from './resumption';

const MOST_TARGETS = 4;

export function describeRollback(view: SetView): Confirmation {
  const { rollout, rollbackOf } = view;
  const ends = rollout && !rollout.endedAt ? `This ends rollout ${rollout.number}. ` : '';
  const isOfEarlier = rollbackOf !== undefined && rollbackOf !== rollout?.name;
  const earlier = isOfEarlier
    ? `The latest rollout has synced nothing, so this takes back ${undoneTitle(rollbackOf)}, which succeeded. `
    : '';
  const targets = [...byTarget(view).keys()];
  const hasOlder = view.inFlight.some(({ name, catchesUp }) => name !== rollout?.name && !catchesUp);
  return {
    title: `Roll back ${subjectOf(view)}${targets.length === 1 ? ` to ${targets.join()}` : ''}?`,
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
        ...describeResumption(view),
        touched: [{ heading: 'Not taken back', applications: everyApplication(view).filter(({ undo }) => undo) }],
      };
    case 'start':
      return {
        title: `Start a rollout of ${subjectOf(view)}?`,
        effect: 'It takes the present heads through the waves, and syncs each Application that differs.',
        caution: cautionOnTakenBack(view),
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
  const kept = all.filter(({ undo }) => undo === 'cannot');
  const isAway = ({ held, state }: ApplicationView): boolean => held || state === 'deferred';
  return [
    ...[...byTarget(view)]
      .slice(0, MOST_TARGETS)
      .map(([target, applications]) => ({ heading: `${heading} to ${target}`, applications })),
    { heading: `${heading} to other revisions`, applications: [...byTarget(view).values()].slice(MOST_TARGETS).flat() },
    { heading: 'Of those, being synced now', applications: undoable.filter(({ state }) => state === 'syncing') },
    { heading: 'Held or deferred, and left as they are', applications: kept.filter(isAway) },
    { heading: 'Cannot be taken back, and left as they are', applications: kept.filter((each) => !isAway(each)) },
  ];
}

/** Each goes back to its own last release, so there may be several. */
function byTarget(view: SetView): Map<string, ApplicationView[]> {
  const groups = new Map<string, ApplicationView[]>();
  for (const application of everyApplication(view).filter(({ undo }) => undo === 'yes')) {
    const target = shortRevisions(application.undoTo ?? []);
    if (!groups.get(target)?.push(application)) groups.set(target, [application]);
  }
  return groups;
}
