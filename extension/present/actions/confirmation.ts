/** What an action will do and whom it will touch, in the words that the user confirms. */
import type { ApplicationView, SetView } from '../../../server/contract/set-view';
import { plural, revisionsOf } from '../format';
import { reachOf, subjectOf, wholeOf } from '../relations';
import { isRollback, titleOf } from '../rollback';
import { NO_ANSWERS, type Answers, type Intent } from './intent';
import { describeForOpen } from './open-confirmation';
import { describePromotion } from './promotion';
import { describeResumption } from './resumption';
import { describeInRollback, describeRollback } from './rollback-confirmation';
import { describeForWave } from './wave-confirmation';

export interface Confirmation {
  title: string;
  effect: string;
  /** In a group: that it does not stop at this set. */
  reach?: string;
  /** What becomes of the other open rollouts. */
  others?: string;
  /** What the user might not expect. */
  caution?: string;
  /** Of a promotion: the waves and gates that do not hold it up. */
  passesOver?: string[];
  touched: Touched[];
  /** It cannot be taken back. */
  destructive?: boolean;
}

export interface Touched {
  heading: string;
  applications: ApplicationView[];
  /** How many more there are, which the user may not see. */
  hidden?: number;
}

export function confirmationOf(intent: Intent, view: SetView, answers = NO_ANSWERS): Confirmation {
  const confirmation =
    describeIfForWave(intent, view, answers) ||
    describeForOpen(intent, view) ||
    (isRollback(view) && describeInRollback(intent, view)) ||
    describe(intent, view, answers);
  const touched = confirmation.touched.filter(({ applications, hidden }) => applications.length > 0 || hidden);
  return { ...confirmation, reach: reachOf(view), touched };
}

function describeIfForWave(
  { action, wave: weight }: Intent,
  view: SetView,
  answers: Answers,
): Confirmation | undefined {
  const wave = view.waves.find((each) => each.weight === weight);
  if (!wave) return undefined;
  if (action === 'promote') return describePromotion(wave, view, answers);
  return action === 'pause' || action === 'resume' || action === 'release'
    ? describeForWave(action, wave, view)
    : undefined;
}

function describe({ action, application = '', wave: weight }: Intent, view: SetView, answers: Answers): Confirmation {
  const { rollout, waves, paused } = view;
  const members = waves.flatMap(({ applications }) => applications);
  // The others are shown as an older rollout, or a catch-up, has them.
  const own = members.filter((member) => member.rollout === undefined);
  const those = (heading: string, ...states: ApplicationView['state'][]): Touched => ({
    heading,
    applications: (action === 'pause' || action === 'resume' ? members : own).filter(({ state }) =>
      states.includes(state),
    ),
  });
  const number = rollout ? titleOf(rollout).toLowerCase() : 'the rollout';
  const pins = revisionsOf(rollout);
  const isOpen = rollout !== undefined && !rollout.endedAt;
  const beside = view.inFlight.filter(({ name }) => name !== rollout?.name).length;
  const whilePaused = paused ? `The ${wholeOf(view)} is paused, so nothing is synced until it is resumed.` : undefined;
  const underWay = those('Under way, and not interrupted', 'syncing', 'verifying');

  switch (action) {
    case 'start':
      return {
        title: `Start a rollout of ${subjectOf(view)}?`,
        effect: `It takes the present heads through ${plural(waves.length, 'wave')}, and syncs each Application that differs.`,
        caution: cautionOnStart(view, answers),
        touched: [
          { heading: 'In its waves', applications: members.filter(({ held, state }) => !held && state !== 'deferred') },
        ],
        destructive: isOpen,
      };
    case 'pause':
      return {
        title: `Pause ${subjectOf(view)}?`,
        effect: `No new sync starts, in this rollout or a later one, until someone resumes the ${wholeOf(view)}.`,
        touched: [underWay],
      };
    case 'resume':
      if (view.lanes) {
        const effect =
          'Every paused lane goes on, and a change that is waiting may start at once. Paused waves stay so.';
        const caution = 'That includes any lane that an abort or a rollback has paused.';
        return { title: `Resume ${subjectOf(view)}?`, effect, caution, touched: [] };
      }
      return {
        title: `Resume ${subjectOf(view)}?`,
        ...describeResumption(view),
        touched: isOpen ? [those('Still to come', 'pending', 'waiting')] : [],
      };
    case 'abort':
      return {
        title: `Abort ${number}?`,
        effect: `The rollout ends for good, and the ${wholeOf(view)} is paused until someone resumes it.`,
        others: beside > 0 ? `The pause also stops ${plural(beside, 'other open rollout')}.` : undefined,
        caution: view.offers.includes('rollback')
          ? 'Nothing is rolled back. You can still roll back afterwards.'
          : 'Nothing is rolled back.',
        touched: [
          { heading: `Already given ${pins}`, applications: own.filter(hasBeenSynced) },
          underWay,
          { heading: 'Not reached', applications: own.filter(isUnreached) },
        ],
        destructive: true,
      };
    case 'retry':
      return {
        title: `Retry ${number}?`,
        effect:
          rollout?.promotes === undefined
            ? `A new rollout opens at ${pins}. It syncs again what failed, asks before it overwrites someone else's sync, and goes on through the waves.`
            : `Another promotion takes ${pins} to the same wave, again past the earlier waves and the gates.`,
        caution: isOpen ? `This supersedes ${number}, which is still open.` : undefined,
        touched: [those('Synced again', 'failed'), those('Still to come', 'pending', 'waiting')],
      };
    case 'skip': {
      const reopens = !isOpen || members.some(({ name, state }) => name === application && state === 'failed');
      return {
        title: `Skip ${application}?`,
        effect: `It is set aside for this change and stays as it is.${reopens ? ` A new rollout opens at ${pins}.` : ''}`,
        caution: 'Later waves go on without its proof.',
        touched: [withoutItself(those('Still to come', 'pending', 'waiting'), application)],
        destructive: true,
      };
    }
    case 'hold':
      return {
        title: `Hold ${application}?`,
        effect:
          'No rollout syncs it until someone releases it, and it gates nothing meanwhile. A sync under way runs on. Self-heal, if it is on, keeps it at what it runs.',
        touched: [],
      };
    case 'release':
      return {
        title: `Release ${application}?`,
        effect: 'It takes its place in the waves again, and a rollout brings it what it has missed.',
        caution: whilePaused,
        touched: [],
      };
    case 'rollback':
      return describeRollback(view);
    case 'approve':
    case 'reject':
      throw new Error(`There is no open rollout to ${action}.`);
    case 'promote':
      throw new Error(`There is no wave of weight ${String(weight)} to promote to.`);
  }
}

/** The view does not have the policy, which decides whether a newer change goes on beside an open rollout. */
function cautionOnStart({ rollout, inFlight }: SetView, { revision }: Answers): string | undefined {
  if (revision.trim() !== '' && inFlight.some(({ name }) => name !== rollout?.name))
    return `A revision that is not the head supersedes ${plural(inFlight.length, 'open rollout')}.`;
  if (!rollout || rollout.endedAt) return undefined;
  const beside = revision.trim() === '' ? ', or has left its first wave under onNewChange: finish' : '';
  return `This supersedes ${titleOf(rollout).toLowerCase()}, unless that carries the same change${beside}.`;
}

function hasBeenSynced({ synced, state }: ApplicationView): boolean {
  return synced && state !== 'syncing' && state !== 'verifying';
}

function isUnreached({ synced, state }: ApplicationView): boolean {
  return !synced && (state === 'pending' || state === 'waiting');
}

function withoutItself(touched: Touched, application: string): Touched {
  return { ...touched, applications: touched.applications.filter(({ name }) => name !== application) };
}
