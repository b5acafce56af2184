/** From a button to the command that it sends. */
import type { ActionName, Command } from '../../../server/contract/commands';
import type { SetView } from '../../../server/contract/set-view';
import { isRollback } from '../rollback';
import { namesRevision } from './promotion';
import { typedRevision } from './typed-revision';

/** An action that someone has asked for and not yet confirmed. */
export interface Intent {
  action: ActionName;
  /** The open rollout that it is for. Without one, it is for the latest. */
  rollout?: string;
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
  reject: 'Reject',
};

export function verbOf({ action, rollout }: Intent, view: SetView): string {
  // After a rollback, a retry and another rollback are one thing: they take back what is still to undo.
  const goesOn = isRollback(view) && rollout === undefined && (action === 'retry' || action === 'rollback');
  return goesOn ? 'Continue rollback' : VERBS[action];
}

/** A newer backend may offer more than this tab can send. */
export const isKnown = (action: string): boolean => action in VERBS;

/** It approves several lanes, with a command for each. */
export function isForLanes({ action }: Intent, view: SetView): boolean {
  return action === 'approve' && view.lanes !== undefined;
}

export function needsComment({ action }: Intent): boolean {
  return action === 'promote' || action === 'reject';
}

/** What has yet to be filled in. */
export function lackOf(intent: Intent, view: SetView, answers: Answers): string | undefined {
  const isPinning = intent.action === 'promote' && namesRevision(view, intent.wave, answers);
  const { revision, fault } = typedRevision(answers.revision, view);
  if (fault && (isPinning || intent.action === 'start')) return fault;
  if (isPinning && revision === undefined) return 'Give a revision.';
  if (!needsComment(intent)) return undefined;
  return answers.comment.trim() === '' ? 'Say why in the comment.' : undefined;
}

/** `seen` is the view that the user confirmed, so that the backend can refuse a click on what is past. */
export function commandOf(
  { action, rollout, application = '', wave, accept }: Intent,
  seen: SetView,
  answers: Answers,
): Command {
  const { lane, streams } = seen;
  const comment = answers.comment.trim();
  const common = { rollout: rollout ?? seen.rollout?.name, lane, comment: comment || undefined };
  const named = { ...common, rollout: common.rollout ?? '' };
  const { revision } = typedRevision(answers.revision, seen);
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
    case 'reject':
      return { action, ...named, comment };
    case 'pause':
      // A stop is never stale.
      return { action, lane, comment: common.comment, wave };
    case 'resume':
      return { action, ...common, wave };
    case 'abort':
    case 'retry':
      return { action, ...named };
    case 'rollback':
      return { action, ...named, rollout: rollout ?? seen.rollbackOf ?? named.rollout };
    case 'skip':
      return { action, ...named, application };
    case 'hold':
      return { action, ...common, application };
    case 'release':
      return { action, ...common, ...(wave === undefined ? { application } : { wave }) };
  }
}
