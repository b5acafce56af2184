/** Which buttons the top line and each open rollout have, what they say, and why one cannot be used. */
import type { ActionName } from '../../../server/contract/commands';
import type { InFlightView, SetView } from '../../../server/contract/set-view';
import { plural } from '../format';
import { findOpen, findStandIn } from '../open-rollouts';
import { approvalsOf } from '../lanes/approvals';
import { isRollback, titleOf, undoneTitle } from '../rollback';
import { isForLanes, isKnown, verbOf, type Intent } from './intent';

/** The one that ends the wait, and the others that apply. */
export interface Offers {
  main?: Intent;
  others: Intent[];
}

const IN_ORDER: ActionName[] = ['approve', 'reject', 'resume', 'retry', 'pause', 'abort', 'rollback', 'start'];

/** The buttons of the top line. */
export function setIntents(view: SetView): Offers {
  if (view.lanes) return intentsForLanes(view);
  const standIn = findStandIn(view);
  if (!standIn) return intentsForLatest(view);
  // The view's own resolution reads this rollout's reason as if it were the latest's.
  const { main, others } = rolloutIntents(standIn);
  const all = [...others, ...intentsForLatest({ ...view, resolution: undefined }).others];
  return { main, others: IN_ORDER.flatMap((action) => all.filter((intent) => intent.action === action)) };
}

function intentsForLatest(view: SetView): Offers {
  const { resolution, waves } = view;
  const twin = resolution?.action === 'rollback' ? 'retry' : 'rollback';
  const hasTwins = isRollback(view) && view.offers.includes('retry') && view.offers.includes('rollback');
  const offers = view.offers.filter((action) => !hasTwins || action !== twin);
  const wave = findOpen(view, view.rollout?.name)?.wave ?? waves.find(({ approval }) => approval === 'awaited')?.weight;
  const complete = (intent: Intent): Intent => (intent.action === 'approve' ? { wave, ...intent } : intent);
  const others = IN_ORDER.filter((action) => offers.includes(action) && action !== resolution?.action);
  return {
    main: resolution && isKnown(resolution.action) ? complete(resolution) : undefined,
    others: others.map((action) => complete({ action })),
  };
}

function intentsForLanes(view: SetView): Offers {
  const offers = approvalsOf(view).length > 0 ? ['approve', ...view.offers] : view.offers;
  const intents = IN_ORDER.filter((action) => offers.includes(action)).map((action) => ({ action }));
  const main = intents.find(({ action }) => action === (view.resolution?.action ?? 'approve'));
  return { main, others: intents.filter((intent) => intent !== main) };
}

export function rolloutIntents({ name, wave, offers, resolution }: InFlightView): Offers {
  const tied = (intent: Intent): Intent => ({ ...(intent.action === 'approve' && { wave }), ...intent, rollout: name });
  const others = IN_ORDER.filter((action) => offers.includes(action) && action !== resolution?.action);
  return {
    main: resolution && isKnown(resolution.action) ? tied(resolution) : undefined,
    others: others.map((action) => tied({ action })),
  };
}

/** Why a button cannot be used. */
export function denialOf(intent: Intent, view: SetView): string | undefined {
  const { denied, lane, reason } = view;
  const { action } = intent;
  // The right to one lane is enough to try, and only those who may not even pause have the right to none.
  if (isForLanes(intent, view)) return denied.pause && denied.approve;
  const open = findOpen(view, intent.rollout ?? view.rollout?.name);
  if (open?.offers.includes(action) && intent.application === undefined) return open.denied?.[action];
  const isOfAllLanes = lane !== undefined && action === 'resume' && reason.code === 'Paused';
  return denied[action] ?? (isOfAllLanes ? 'All lanes are paused. Go back to them to resume.' : undefined);
}

export function labelOf(intent: Intent, view: SetView): string {
  const { action, application, wave, accept } = intent;
  const { waves, resolution, rollout, rollbackOf } = view;
  const verb = verbOf(intent, view);
  if (action === 'start') return resolution?.action === action ? 'Start rollout' : 'New rollout';
  if (view.lanes) return `${verb} ${action === 'approve' ? plural(approvalsOf(view).length, 'lane') : 'all lanes'}`;
  // These are for the latest, while the top line tells of another.
  if ((action === 'retry' || action === 'rollback') && !intent.rollout && rollout && findStandIn(view)) {
    if (isRollback(view)) return verb;
    return `${verb} ${action === 'rollback' && rollbackOf ? undoneTitle(rollbackOf) : titleOf(rollout).toLowerCase()}`;
  }
  const object = application ?? waves.find(({ weight }) => weight === wave)?.name;
  return [verb, object, accept && 'anyway'].filter(Boolean).join(' ');
}
