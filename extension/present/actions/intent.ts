/** From a button to the command that it sends. */
import type { ActionName, Command } from '../../../server/contract/commands';
import type { SetView } from '../../../server/contract/set-view';
import { plural } from '../format';
import { approvalsOf } from '../lanes/approvals';
import { isRollback } from '../rollback';
import { namesRevision } from './promotion';

/** An action that someone has asked for and not yet confirmed. */
export interface Intent {
  action: ActionName;
  application?: string;
  /** The weight of the one wave that it is for. */
  wave?: number;
  /** What an approval has to name. */
  accept?: string;
}

/** What was filled in to confirm it. */
export interface Answers {
  comment: string;
  all: boolean;
  /** A promotion names a revision, in place of the latest rollout. */
  pin: boolean;
  revision: string;
  /** An index into the set's streams. */
  stream: number;
}

export const NO_ANSWERS: Answers = { comment: '', all: false, pin: false, revision: '', stream: 0 };

/** The most that the backend takes. */
export const LONGEST_COMMENT = 500;

const VERBS: Record<ActionName, string> = {
  start: 'Start',
  approve: 'Approve',
  pause: 'Pause',
  resume: 'Resume',
  abort: 'Abort',
  retry: 'Retry',
  skip: 'Skip',
  hold: 'Hold',
  release: 'Release',
  rollback: 'Roll back',
  promote: 'Promote',
};

const IN_ORDER: ActionName[] = ['approve', 'resume', 'retry', 'pause', 'abort', 'rollback', 'start'];

export function verbOf(action: ActionName, view: SetView): string {
  return goesOnWithRollback(action, view) ? 'Continue rollback' : VERBS[action];
}

/** After a rollback, a retry and another rollback are one thing: they take back what is still to undo. */
export function goesOnWithRollback(action: ActionName, view: SetView): boolean {
  return isRollback(view) && (action === 'retry' || action === 'rollback');
}

/** A newer backend may offer more than this tab can send. */
export const isKnown = (action: string): boolean => action in VERBS;

/** The buttons of the top line: the one that ends the wait, and the others that apply. */
export function setIntents(view: SetView): { main?: Intent; others: Intent[] } {
  const { resolution, waves } = view;
  if (view.lanes) return intentsForLanes(view);
  const twin = resolution?.action === 'rollback' ? 'retry' : 'rollback';
  const hasTwins = isRollback(view) && view.offers.includes('retry') && view.offers.includes('rollback');
  const offers = view.offers.filter((action) => !hasTwins || action !== twin);
  const wave = waves.find(({ approval }) => approval === 'awaited')?.weight;
  const complete = (intent: Intent): Intent => (intent.action === 'approve' ? { wave, ...intent } : intent);
  const others = IN_ORDER.filter((action) => offers.includes(action) && action !== resolution?.action);
  return {
    main: resolution && isKnown(resolution.action) ? complete(resolution) : undefined,
    others: others.map((action) => complete({ action })),
  };
}

function intentsForLanes(view: SetView): { main?: Intent; others: Intent[] } {
  const offers = approvalsOf(view).length > 0 ? ['approve', ...view.offers] : view.offers;
  const intents = IN_ORDER.filter((action) => offers.includes(action)).map((action) => ({ action }));
  const main = intents.find(({ action }) => action === (view.resolution?.action ?? 'approve'));
  return { main, others: intents.filter((intent) => intent !== main) };
}

/** It approves several lanes, with a command for each. */
export function isForLanes({ action }: Intent, view: SetView): boolean {
  return action === 'approve' && view.lanes !== undefined;
}

/** Why a button of the top line cannot be used. */
export function denialOf(intent: Intent, view: SetView): string | undefined {
  const { denied, lane, reason } = view;
  // The right to one lane is enough to try, and only those who may not even pause have the right to none.
  if (isForLanes(intent, view)) return denied.pause && denied.approve;
  const isOfAllLanes = lane !== undefined && intent.action === 'resume' && reason.code === 'Paused';
  return denied[intent.action] ?? (isOfAllLanes ? 'All lanes are paused. Go back to them to resume.' : undefined);
}

/** What has yet to be filled in. */
export function lackOf({ action, wave }: Intent, view: SetView, answers: Answers): string | undefined {
  if (action !== 'promote') return undefined;
  if (namesRevision(view, wave, answers) && answers.revision.trim() === '') return 'Give a revision.';
  return answers.comment.trim() === '' ? 'Say why in the comment.' : undefined;
}

export function labelOf({ action, application, wave, accept }: Intent, view: SetView): string {
  const { waves, resolution } = view;
  if (action === 'start') return resolution?.action === action ? 'Start rollout' : 'New rollout';
  if (view.lanes)
    return `${VERBS[action]} ${action === 'approve' ? plural(approvalsOf(view).length, 'lane') : 'all lanes'}`;
  const object = application ?? waves.find(({ weight }) => weight === wave)?.name;
  return [verbOf(action, view), object, accept && 'anyway'].filter(Boolean).join(' ');
}

/** `seen` is the view that the user confirmed, so that the backend can refuse a click on what is past. */
export function commandOf(
  { action, application = '', wave, accept }: Intent,
  seen: SetView,
  answers: Answers,
): Command {
  const { lane, streams } = seen;
  const comment = answers.comment.trim();
  const common = { rollout: seen.rollout?.name, lane, comment: comment || undefined };
  const named = { ...common, rollout: common.rollout ?? '' };
  const revision = answers.revision.trim() || undefined;
  const stream = revision && streams.length > 1 ? streams[answers.stream] : undefined;
  switch (action) {
    case 'start':
      return { action, ...common, all: answers.all || undefined, revision, exact: revision ? true : undefined, stream };
    case 'promote': {
      const what = namesRevision(seen, wave, answers) ? { revision, stream } : { rollout: common.rollout };
      return { action, lane, comment, wave: wave ?? 0, ...what };
    }
    case 'approve':
      return { action, ...named, wave: wave ?? 0, accept };
    case 'pause':
      // A stop is never stale.
      return { action, lane, comment: common.comment, wave };
    case 'resume':
      return { action, ...common, wave };
    case 'abort':
    case 'retry':
      return { action, ...named };
    case 'rollback':
      return { action, ...named, rollout: seen.rollbackOf ?? named.rollout };
    case 'skip':
      return { action, ...named, application };
    case 'hold':
      return { action, ...common, application };
    case 'release':
      return { action, ...common, ...(wave === undefined ? { application } : { wave }) };
  }
}
