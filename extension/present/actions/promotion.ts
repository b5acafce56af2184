/** What a promotion gives a wave, and what it passes over on the way. */
import type { RolloutView, SetView, WaveView } from '../../../server/contract/set-view';
import { count, plural, shortRevision } from '../format';
import { bakeLength } from '../gates';
import { isMet, waveSubjectOf, wholeOf } from '../relations';
import { isRollback, titleOf } from '../rollback';
import type { Confirmation } from './confirmation';
import type { Answers } from './intent';

const MOST_NAMED = 5;

/** The rollout whose revisions the wave can be given. Without one, a promotion has to name a revision. */
export function promotable(view: SetView, weight: number | undefined): RolloutView | undefined {
  const isPinned = view.waves.some((wave) => wave.weight === weight && wave.pinned);
  return view.rollout?.counts && !isRollback(view) && !isPinned ? view.rollout : undefined;
}

export function namesRevision(view: SetView, weight: number | undefined, { pin }: Pick<Answers, 'pin'>): boolean {
  return pin || !promotable(view, weight);
}

export function offerOf(rollout: RolloutView): string {
  const pins = rollout.pins.map(({ revision }) => shortRevision(revision));
  return `The change of ${titleOf(rollout).toLowerCase()}${pins.length > 0 ? `: ${some(pins)}` : ''}`;
}

export function describePromotion(wave: WaveView, view: SetView, answers: Pick<Answers, 'pin'>): Confirmation {
  const isPinning = namesRevision(view, wave.weight, answers);
  const open = view.rollout && !view.rollout.endedAt ? [...view.inFlight, view.rollout] : view.inFlight;
  const superseded = open.map((rollout) => titleOf(rollout).toLowerCase());
  const free = wave.applications.filter(({ held, state }) => !held && state !== 'dropped');
  return {
    title: `Promote to ${waveSubjectOf(view, wave)}?`,
    effect: isPinning
      ? `${wave.name} gets the revision at once, and stays pinned there until someone releases it. The other waves do not get it.`
      : `${wave.name} gets the change at once. The other waves follow in a later rollout.`,
    caution: superseded.length > 0 ? `This supersedes ${some(superseded)}.` : undefined,
    passesOver: passedOver(wave, view, isPinning),
    touched: [{ heading: 'Synced if they differ', applications: free, hidden: wave.hidden }],
    destructive: true,
  };
}

/** What the latest rollout has passed says nothing of another revision. */
function passedOver(wave: WaveView, view: SetView, isPinning: boolean): string[] {
  const { name, approval, bakeSeconds, checks } = wave;
  const earlier = view.waves
    .filter(({ weight, state }) => weight < wave.weight && state !== 'empty' && (isPinning || state !== 'passed'))
    .map((each) => each.name);
  const dependencies = view.dependencies.filter((each) => isPinning || !isMet(each)).map((each) => each.name);
  const endpoints = checks.map(({ endpoint }) => endpoint);
  const needsApproval = approval !== 'none' && (isPinning || approval !== 'given' || wave.rollout !== undefined);
  return [
    earlier.length > 0 && `${plural(earlier.length, 'earlier wave')}, with any bakes and checks: ${some(earlier)}`,
    dependencies.length > 0 && `The wait for ${some(dependencies)}`,
    needsApproval && `The approval of ${name}`,
    checks.length > 0 && `${plural(checks.length, 'check')} of ${name}: ${some(endpoints)}`,
    bakeSeconds > 0 && `The bake of ${name}, ${bakeLength(bakeSeconds)}`,
    view.paused && `The pause of the ${wholeOf(view)}, which stays`,
    wave.paused && `The pause of ${name}, which stays`,
  ].filter((line) => typeof line === 'string');
}

function some(names: string[]): string {
  const distinct = [...new Set(names)];
  const rest = distinct.length > MOST_NAMED ? ` and ${count(distinct.length - MOST_NAMED)} more` : '';
  return distinct.slice(0, MOST_NAMED).join(', ') + rest;
}
