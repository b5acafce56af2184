import { reason, type ReasonCode } from '../../contract/reasons';
import { attention, type Attention, type ListedSet, type ListedState } from '../../contract/set-list';
import type { LaneView, RolloutView, SetView } from '../../contract/set-view';

/** A set's row in the list. It is made from the redacted view alone, so it can tell no more than that does. */

const MOST_OTHERS = 4;

/** No action of ours ends these waits, and they do not end by themselves. */
const TO_BE_MENDED: ReadonlySet<string> = new Set<ReasonCode>([
  'AutoSync',
  'CounterpartsUnknown',
  'DeletionBlocked',
  'DependencyMissing',
  'GeneratorError',
  'LeftStoppedLane',
  'PruneConfirmation',
  'SkipReconcile',
  'Unmatched',
]);
const PROGRESSING: SetView['phase'][] = ['Preparing', 'Running', 'Waiting', 'RollingBack', 'Deleting'];

/** What the sets of a group have in common. */
export type Summary = Omit<ListedSet, 'namespace' | 'name'>;

type Flight = Pick<LaneView, 'phase' | 'reason' | 'rollout' | 'inFlight' | 'resolution' | 'behind'>;

export function rankOf(state: Pick<ListedState, 'attention'>): number {
  return attention.options.indexOf(state.attention);
}

export function needsPerson(state: Pick<ListedState, 'attention'>): boolean {
  return rankOf(state) <= rankOf({ attention: 'paused' });
}

export function summaryOf(view: SetView): Summary {
  const [first = stateOf(view, view.rollout), ...rest] = withPausedWaves(view, statesIn(view)).sort(byUrgency);
  const others = rest.filter(needsPerson);
  const lane = view.lanes?.find(({ name }) => name === first.lane);
  return {
    ...first,
    group: view.group?.name,
    paused: view.paused,
    others: others.slice(0, MOST_OTHERS),
    omitted: Math.max(0, others.length - MOST_OTHERS),
    lanes: view.lanes?.length,
    waves: (view.lanes ? (lane?.waves ?? []) : view.waves)
      .map(({ weight, state, behind, paused }) => {
        const { name = '' } = view.waves.find((wave) => wave.weight === weight) ?? {};
        return { name, weight, state, behind, paused };
      })
      .sort((a, b) => a.weight - b.weight),
  };
}

/** For a set whose records are yet to be read, of which the view would say that it is idle. */
export function unreadSummaryOf({ group, paused }: SetView): Summary {
  const state = { attention: 'progressing', phase: 'Idle', reason: reason('Starting') } as const;
  return { ...state, group: group?.name, paused, others: [], omitted: 0, waves: [] };
}

/** The phase of a set with lanes also counts those that the caller may not see, so its lanes speak for it. */
function statesIn(view: SetView): ListedState[] {
  const { lanes, reason: own } = view;
  if (!lanes) return statesOf(view);
  const ofLanes = lanes.flatMap((lane) => statesOf(lane, lane.name));
  if (own.code === 'Lanes') return ofLanes;
  // What holds for the whole set is said once, and not for each lane.
  const isOwn = ({ reason: { code }, attention: level }: ListedState): boolean =>
    code !== own.code && rankOf({ attention: level }) < rankOf({ attention: 'paused' });
  return [stateOf({ ...view, behind: undefined }), ...ofLanes.filter(isOwn)];
}

/** A paused wave needs a person before any rollout reaches it. One that is paused in all lanes is named once. */
function withPausedWaves(view: SetView, states: ListedState[]): ListedState[] {
  const paused = view.waves.flatMap(({ name, weight, paused: isForAll }) => {
    const lanes = view.lanes?.filter(({ waves }) => waves.some((own) => own.weight === weight && own.paused)) ?? [];
    const standing = {
      phase: 'Paused',
      reason: reason('WavePaused', name),
      resolution: { action: 'resume', wave: weight },
    } as const;
    return (isForAll ? [undefined] : lanes).map((lane) => stateOf(standing, undefined, lane?.name));
  });
  const isSaid = ({ lane, resolution }: ListedState): boolean =>
    states.some(
      (each) =>
        each.reason.code === 'WavePaused' &&
        each.resolution?.wave === resolution?.wave &&
        (lane === undefined || each.lane === lane),
    );
  return [...states, ...paused.filter((state) => !isSaid(state))];
}

/** Its own, and one for each other wait in flight. Of the rollouts that wait for the same thing, the newest is named. */
function statesOf(flight: Flight, lane?: string): ListedState[] {
  const { rollout, inFlight, phase, resolution } = flight;
  const newest = inFlight.at(-1);
  // Once the latest has ended, the phase and the reason may be those of one that is still open.
  const standIn = rollout?.endedAt !== undefined && newest?.phase === phase ? newest : undefined;
  const own = stateOf({ ...flight, resolution: resolution ?? standIn?.resolution }, standIn ?? rollout, lane);
  const states = new Map<string, ListedState>();
  for (const state of [own, ...inFlight.toReversed().map((open) => stateOf(open, open, lane))]) {
    const wait = JSON.stringify(state.resolution ?? state.reason.code);
    if (!states.has(wait)) states.set(wait, state);
  }
  return [...states.values()];
}

function stateOf(
  standing: Pick<Flight, 'phase' | 'reason' | 'resolution' | 'behind'>,
  rollout?: RolloutView,
  lane?: string,
): ListedState {
  const { phase, resolution } = standing;
  return {
    attention: attentionOf(standing),
    lane,
    phase,
    reason: standing.reason,
    rollout: rollout && {
      name: rollout.name,
      startedAt: rollout.startedAt,
      endedAt: rollout.endedAt,
      pins: rollout.pins,
    },
    resolution,
    behind: standing.behind,
  };
}

function attentionOf({ phase, reason: { code }, resolution }: Parameters<typeof stateOf>[0]): Attention {
  if (phase === 'Failed' || phase === 'Invalid' || code === 'BackendError') return 'failed';
  if (resolution) return resolution.action === 'resume' ? 'paused' : 'waiting';
  if (phase === 'Incomplete' || TO_BE_MENDED.has(code)) return 'waiting';
  if (phase === 'Paused' || code === 'WavePaused') return 'paused';
  return PROGRESSING.includes(phase) ? 'progressing' : 'none';
}

/** Of those that need nobody, one that has Applications behind speaks, or else the newest. */
function byUrgency(a: ListedState, b: ListedState): number {
  const startOf = ({ rollout }: ListedState): number => Date.parse(rollout?.startedAt ?? '') || 0;
  if (rankOf(a) !== rankOf(b) || needsPerson(a)) return rankOf(a) - rankOf(b);
  return (b.behind ?? 0) - (a.behind ?? 0) || startOf(b) - startOf(a);
}
