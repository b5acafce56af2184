/** From a button to the command that it sends. */
import type { ActionName, Command } from '../../../server/contract/commands';
import type { SetView } from '../../../server/contract/set-view';
import { isRollback } from '../rollback';

/** An action that someone has asked for and not yet confirmed. */
export interface Intent {
  action: ActionName;
  application?: string;
  /** The weight of the wave to approve. */
  wave?: number;
  /** What that approval has to name. */
  accept?: string;
}

/** What was filled in to confirm it. */
export interface Answers {
  comment: string;
  all: boolean;
  revision: string;
  /** An index into the set's streams. */
  stream: number;
}

export const NO_ANSWERS: Answers = { comment: '', all: false, revision: '', stream: 0 };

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

export function labelOf({ action, application, wave, accept }: Intent, view: SetView): string {
  const { waves, resolution } = view;
  if (action === 'start') return resolution?.action === action ? 'Start rollout' : 'New rollout';
  const object = action === 'approve' ? waves.find(({ weight }) => weight === wave)?.name : application;
  return [verbOf(action, view), object, accept && 'anyway'].filter(Boolean).join(' ');
}

/** `seen` is the view that the user confirmed, so that the backend can refuse a click on what is past. */
export function commandOf(
  { action, application = '', wave = 0, accept }: Intent,
  seen: SetView,
  answers: Answers,
): Command {
  const common = { rollout: seen.rollout?.name, comment: answers.comment.trim() || undefined };
  const named = { ...common, rollout: common.rollout ?? '' };
  switch (action) {
    case 'start': {
      const revision = answers.revision.trim() || undefined;
      const stream = revision && seen.streams.length > 1 ? seen.streams[answers.stream] : undefined;
      return { action, ...common, all: answers.all || undefined, revision, exact: revision ? true : undefined, stream };
    }
    case 'approve':
      return { action, ...named, wave, accept };
    case 'pause':
      // A stop is never stale.
      return { action, comment: common.comment };
    case 'resume':
      return { action, ...common };
    case 'abort':
    case 'retry':
      return { action, ...named };
    case 'rollback':
      return { action, ...named, rollout: seen.rollbackOf ?? named.rollout };
    case 'skip':
      return { action, ...named, application };
    case 'hold':
    case 'release':
      return { action, ...common, application };
  }
}
