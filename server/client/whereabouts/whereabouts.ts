import { isSameRevision, type PinView } from '../../contract/revision-order';
import type { ApplicationView, SetView, WaveView } from '../../contract/set-view';
import { identify, type Facts, type Sought } from './identify';
import { obstacleOf, type Flight, type Obstacle } from './obstacle';
import { holdsIn, sourceOf, type Findings } from './order';
import { follows, presenceOf, type Inquiry, type Presence } from './presence';

/** "Where is my commit?", for the tab and for `status --revision`. */

export interface WaveWhereabouts {
  lane?: string;
  name: string;
  weight: number;
  /** `unchanged`: it has arrived, and none of the Applications needed a sync for it. */
  state: 'arrived' | 'unchanged' | 'syncing' | 'failed' | 'partly' | 'absent' | 'unknown';
  /** Of the Applications that follow its source, and that the caller may get. */
  counts: Record<Presence, number>;
  /** The same in words. */
  summary: string;
  waitsFor?: Obstacle;
}

export interface Whereabouts {
  /** In full, if it is on record. */
  revision: string;
  state: 'everywhere' | 'partly' | 'nowhere' | 'unknown' | 'unrelated' | 'no-waves' | 'ambiguous';
  message: string;
  /** The answer takes a later head of the branch to hold it, which a forced push makes untrue. */
  isPresumed: boolean;
  /** Those that follow its source, lane by lane. */
  waves: WaveWhereabouts[];
  /** If it is ambiguous: what it could mean. */
  choices: Sought[];
}

const UNKNOWN =
  'No rollout on record pinned it, and no Application runs it or is compared with it. It may be mistyped, or part of a later commit, or Argo CD may not have seen it yet.';
const NOWHERE =
  'It is in no revision that the Applications run or are compared with. It may be mistyped, unmerged or of another repository, or Argo CD may not have seen it yet.';

const MOST_NAMED = 5;
const WORDS: Record<Presence, [one: string, many: string]> = {
  has: ['has it', 'have it'],
  unchanged: ['needs no sync for it', 'need no sync for it'],
  syncing: ['is syncing', 'are syncing'],
  failed: ['has failed with it', 'have failed with it'],
  lacks: ['lacks it', 'lack it'],
  unknown: ['may or may not have it', 'may or may not have it'],
};

export function whereabouts(sought: Sought, facts: Facts, findings?: Findings): Whereabouts {
  const { revision, present, past, choices } = identify(sought, facts);
  const unplaced = (state: Whereabouts['state'], message: string): Whereabouts => ({
    revision,
    state,
    message,
    isPresumed: false,
    waves: [],
    choices,
  });
  const isVersion = revision.includes('.');
  const candidates = [...present, ...past];
  if (facts.view.waves.length === 0) return unplaced('no-waves', `The set has no waves. ${facts.view.reason.message}`);
  if (choices.length > 0) return unplaced('ambiguous', `It could mean any of ${choices.length} revisions.`);
  if (candidates.length === 0) {
    const source = isVersion ? 'a chart. For a Git tag, give the SHA of its commit' : 'a source that it could be of';
    return unplaced('unrelated', `No Application that you may see follows ${source}.`);
  }

  const holds = holdsIn(revision, { ...facts, findings });
  const holding = candidates.filter(holds);
  if (holding.length === 0 && !isVersion) {
    return present.some((pin) => holds(pin) === undefined)
      ? unplaced('unknown', UNKNOWN)
      : unplaced('nowhere', NOWHERE);
  }

  const sources = new Set((holding.length > 0 ? holding : candidates).map(sourceOf));
  const others = facts.history.rollouts.flatMap(({ pins }) => pins).filter((pin) => !sources.has(sourceOf(pin)));
  const inquiry = { ...facts, revision, holds, sources, ofOthers: new Set(others.map((pin) => pin.revision)) };
  const waves = wavesOf(inquiry);
  const { state, message } = summaryOf(waves, facts.view);
  const isPresumed = commitsBeside(revision, present).some((pin) => holds(pin) && !findings?.has(pin.revision));
  return { revision, state, message: [message, ...remarksOn(inquiry, revision)].join(' '), isPresumed, waves, choices };
}

/** Whether Git could add to the answer, or change it. */
export function isInDoubt({ state, isPresumed, waves }: Whereabouts): boolean {
  return state === 'unknown' || isPresumed || waves.some(({ counts }) => counts.unknown > 0);
}

/** The commits of which Git's word would count. Those of the past only explain why a wave lacks it. */
export function questionsForGit(sought: Sought, facts: Facts): { commit: string; present: PinView[]; past: PinView[] } {
  const { revision: commit, present, past } = identify(sought, facts);
  return { commit, present: commitsBeside(commit, present), past: commitsBeside(commit, past) };
}

function commitsBeside(commit: string, pins: readonly PinView[]): PinView[] {
  const others = pins.filter(({ revision }) => /^[0-9a-f]{40,64}$/.test(revision) && !isSameRevision(commit, revision));
  return [...new Map(others.map((pin) => [pin.revision, pin])).values()];
}

function wavesOf(inquiry: Inquiry): WaveWhereabouts[] {
  const { view } = inquiry;
  const flights = view.lanes?.map((lane): Flight => ({ ...lane, lane: lane.name })) ?? [view];
  // A rollback shows them in reverse.
  const waves = [...view.waves]
    .sort((a, b) => a.weight - b.weight)
    .map((wave) => {
      const byLane = new Map<string | undefined, ApplicationView[]>();
      for (const application of wave.applications.filter((each) => follows(inquiry, each))) {
        const lane = application.lane ?? view.lane;
        if (!byLane.get(lane)?.push(application)) byLane.set(lane, [application]);
      }
      return { wave, byLane };
    });
  return flights.flatMap((flight) =>
    waves.flatMap(({ wave, byLane }) => {
      const applications = byLane.get(flight.lane);
      return applications ? waveOf(inquiry, flight, wave, applications) : [];
    }),
  );
}

function waveOf(inquiry: Inquiry, flight: Flight, wave: WaveView, applications: ApplicationView[]): WaveWhereabouts {
  const counts = { has: 0, unchanged: 0, syncing: 0, failed: 0, lacks: 0, unknown: 0 };
  const lacking = applications.filter((application) => {
    const presence = presenceOf(inquiry, application, wave);
    counts[presence]++;
    return presence !== 'has' && presence !== 'unchanged';
  });
  const { name, weight } = wave;
  const summary = (Object.keys(WORDS) as Presence[])
    .filter((presence) => counts[presence] > 0)
    .map((presence) => `${counts[presence]} ${WORDS[presence][counts[presence] === 1 ? 0 : 1]}`)
    .join(', ');
  const waitsFor = lacking.length > 0 ? obstacleOf(inquiry, flight, weight, lacking) : undefined;
  return { lane: flight.lane, name, weight, state: stateOf(counts), counts, summary, waitsFor };
}

function stateOf({ has, syncing, failed, lacks, unknown }: WaveWhereabouts['counts']): WaveWhereabouts['state'] {
  if (failed > 0) return 'failed';
  if (syncing > 0) return 'syncing';
  if (lacks + unknown === 0) return has > 0 ? 'arrived' : 'unchanged';
  if (has > 0) return 'partly';
  return lacks > 0 ? 'absent' : 'unknown';
}

function summaryOf(waves: readonly WaveWhereabouts[], { lanes }: SetView): Pick<Whereabouts, 'state' | 'message'> {
  const having = (...states: WaveWhereabouts['state'][]): WaveWhereabouts[] =>
    waves.filter(({ state }) => states.includes(state));
  if (waves.length === 0) return { state: 'unrelated', message: 'No Application in a wave follows its source.' };
  if (having('unchanged').length === waves.length)
    return { state: 'everywhere', message: 'There is nothing to sync for it in any wave.' };
  if (having('arrived', 'unchanged').length === waves.length)
    return { state: 'everywhere', message: 'It has arrived in every wave.' };
  const nameOf = ({ lane, name }: WaveWhereabouts): string => (lanes && lane ? `${name} (${lane})` : name);
  const say = (opening: string, some: WaveWhereabouts[]): string[] => {
    const rest = some.length > MOST_NAMED ? ` and ${some.length - MOST_NAMED} more` : '';
    return some.length > 0 ? [`${opening} ${some.slice(0, MOST_NAMED).map(nameOf).join(', ')}${rest}.`] : [];
  };
  const message = [
    ...say('It has arrived in', having('arrived')),
    // In a repository of many services, that would be most lanes.
    ...say('There is nothing to sync for it in', lanes ? [] : having('unchanged')),
    ...say('It has failed in', having('failed')),
    ...say('It is in part of', having('partly', 'syncing')),
    ...say('It is not in', having('absent')),
    ...say('Nothing on record says whether it is in', having('unknown')),
  ].join(' ');
  if (having('arrived', 'failed', 'partly', 'syncing').length > 0) return { state: 'partly', message };
  return { state: having('unknown').length > 0 ? 'unknown' : 'nowhere', message };
}

function remarksOn(inquiry: Inquiry, revision: string): string[] {
  const { view, history } = inquiry;
  const own = history.rollouts.filter(
    ({ undoes, pins }) => !undoes && pins.some((pin) => isSameRevision(revision, pin.revision)),
  );
  const undone = own.find(({ name }) => history.rollouts.some(({ undoes }) => undoes === name));
  const outside = [...view.leftOut, ...view.newcomers].filter(
    (each) => follows(inquiry, each) && !['has', 'unchanged'].includes(presenceOf(inquiry, each)),
  );
  return [
    undone && `Its rollout ${undone.name} had a rollback, so a later commit may have reverted it.`,
    outside.length > 0 && `Of the Applications in no wave, ${outside.length} may lack it.`,
    view.hidden > 0 &&
      `This leaves out the ${view.hidden} Application${view.hidden === 1 ? '' : 's'} that you may not get.`,
  ].filter((remark) => typeof remark === 'string');
}
