/** What the user confirms for one open rollout, which may have others before and behind it. */
import { coveredBy } from '../../../server/client/changes/proposal';
import type { InFlightView, SetView } from '../../../server/contract/set-view';
import { plural, revisionsOf } from '../format';
import { approvalsSoFar, findOpen, lacksAfterOne, newerThan, supersededBy, waveNameOf } from '../open-rollouts';
import { subjectOf, wholeOf } from '../relations';
import { titleOf, undoneTitle } from '../rollback';
import type { Confirmation } from './confirmation';
import type { Intent } from './intent';

const nameOf = (open: InFlightView): string => titleOf(open).toLowerCase();

/** Undefined where the waves shown say more, since they are that rollout's own. */
export function describeForOpen(intent: Intent, view: SetView): Confirmation | undefined {
  const open = findOpen(view, intent.rollout ?? view.rollout?.name);
  if (!open) return undefined;
  if (intent.action === 'approve') return describeApproval(intent, open, view);
  if (intent.action === 'reject') return describeRejection(open, view);
  return open.name === view.rollout?.name ? undefined : describeForOlder(intent, open, view);
}

export function failureSince({ newerFailure }: InFlightView): string | undefined {
  return newerFailure && `A newer change, ${undoneTitle(newerFailure)}, has since failed or been rolled back.`;
}

function describeApproval({ accept }: Intent, open: InFlightView, view: SetView): Confirmation {
  const { hidden } = view.waves.find(({ weight }) => weight === open.wave) ?? {};
  const covered = coveredBy(view, open, open.wave);
  const wave = waveNameOf(view, open);
  const pins = revisionsOf(open);
  const isAlone = view.inFlight.length === 1 && open.name === view.rollout?.name;
  const what = isAlone ? wave : `${nameOf(open)} for ${wave}`;
  const whilePaused = view.paused && `The ${wholeOf(view)} is paused, so nothing is synced until it is resumed.`;
  const cautions = [accept ? open.reason.message : whilePaused, failureSince(open)];
  const lacking = lacksAfterOne(open);
  const lets = lacking > 0 ? `With ${plural(lacking, 'more approval')} after yours, this lets` : 'This lets';
  return {
    title: `Approve ${what}${view.lane === undefined ? '' : ` in ${subjectOf(view)}`}${accept ? ' anyway' : ''}?`,
    effect: open.catchesUp
      ? `${lets} ${nameOf(open)} bring what is new or back in ${wave} to ${pins}, which that wave has released.`
      : `${lets} ${nameOf(open)} sync the wave to ${pins}. The approval covers no other change.`,
    others: [approvalsSoFar(open), othersAfterApproval(open, view)].filter(Boolean).join(' ') || undefined,
    caution: cautions.filter(Boolean).join(' ') || undefined,
    touched: [{ heading: 'Synced if they differ', applications: covered, hidden: open.catchesUp ? 0 : hidden }],
    destructive: accept !== undefined || open.newerFailure !== undefined,
  };
}

function othersAfterApproval(open: InFlightView, view: SetView): string | undefined {
  const superseded = supersededBy(view, open);
  const approved = superseded.find(({ approvedBy }) => approvedBy);
  const among = approved ? `, including ${nameOf(approved)}, which ${approved.approvedBy ?? ''} has approved` : '';
  const newer = newerThan(view, open).length;
  const ahead = view.inFlight.find(
    (other) =>
      other.number < open.number && other.wave === open.wave && !other.catchesUp && !superseded.includes(other),
  );
  const sentences = [
    superseded.length > 0 && `It supersedes ${plural(superseded.length, 'older candidate')}${among}.`,
    open.isQueued && ahead && `It begins once ${nameOf(ahead)} has left the wave.`,
    newer > 0 && `${plural(newer, 'newer rollout')} ${newer === 1 ? 'stays' : 'stay'} open.`,
  ];
  return sentences.filter(Boolean).join(' ') || undefined;
}

function describeRejection(open: InFlightView, view: SetView): Confirmation {
  const wave = waveNameOf(view, open);
  const title = `Reject ${nameOf(open)} before ${wave}?`;
  if (open.catchesUp) {
    const effect = `It ends, and does not bring ${revisionsOf(open)} to what is new or back in ${wave}. Nothing is paused.`;
    return { title, effect, touched: [], destructive: true };
  }
  return {
    title,
    effect: `It ends for good, and ${wave} does not get ${revisionsOf(open)}. Nothing is paused, the earlier waves keep the change, and other rollouts stay open.`,
    caution: `Newer rollouts carry this change too, unless it is reverted in Git. To enter ${wave}, they will need an approval that names ${nameOf(open)}.`,
    touched: [],
    destructive: true,
  };
}

/** The view has only some of the Applications as this rollout has them, so no list of those could be whole. */
function describeForOlder(
  { action, application = '' }: Intent,
  open: InFlightView,
  view: SetView,
): Confirmation | undefined {
  const [name, pins] = [nameOf(open), revisionsOf(open)];
  const newer = newerThan(view, open).length;
  const common = { touched: [], destructive: true };
  switch (action) {
    case 'abort':
      return {
        ...common,
        title: `Abort ${name}?`,
        effect: `It ends for good at ${waveNameOf(view, open)}, and the ${wholeOf(view)} is paused until someone resumes it, which stops every other rollout too.`,
        others:
          newer > 0 ? `Newer rollouts carry ${pins} too, and will need an approval that names ${name}.` : undefined,
        caution: 'Nothing is rolled back.',
      };
    case 'rollback':
      return {
        ...common,
        title: `Roll back ${name}?`,
        effect: `This ends ${name}. Each Application that still runs its sync of ${pins} goes back to what was released there before, with no approval, check or bake.`,
        others: `${newer > 0 ? `It also ends ${plural(newer, 'newer rollout')}. ` : ''}A wave that a newer rollout has taken over is left as it is.`,
        caution: `The ${wholeOf(view)} is then paused until someone resumes it. Git is not changed.`,
      };
    case 'skip':
      return {
        ...common,
        title: `Skip ${application} in ${name}?`,
        effect: `It is set aside for ${pins} and stays as it is.`,
        caution: open.catchesUp ? undefined : 'Later waves go on without its proof.',
      };
    default:
      return undefined;
  }
}
