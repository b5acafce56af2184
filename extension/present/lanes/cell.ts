/** What the grid says of one wave of one lane. */
import type { ApplicationView, InFlightView, WaveView } from '../../../server/contract/set-view';
import { plural, shortRevision } from '../format';
import { findOpen } from '../open-rollouts';
import { GATES, mark, waveMark, type Mark } from '../marks';
import { isRollback } from '../rollback';
import { revisionsRun } from '../running';
import type { LaneRow } from './rows';

const MOST_REVISIONS = 2;

export interface Cell {
  mark: Mark;
  stops: Pick<WaveView, 'paused' | 'pinned'>;
  /** The revisions that its Applications run. */
  runs: string;
  /** Those that are on their way to it. Empty if there are none. */
  gets: string;
  /** The rollouts that wait before it, where `gets` does not tell of them all. */
  queue?: string;
}

/** Undefined if the lane has nothing in that wave. */
export function cellOf({ lane, applications }: LaneRow, weight: number): Cell | undefined {
  const wave = lane.waves.find((each) => each.weight === weight);
  if (!wave || wave.state === 'empty') return undefined;
  const own = (applications.get(weight) ?? []).filter(({ state }) => state !== 'dropped');
  const isOpen = ({ rollout }: ApplicationView): boolean =>
    rollout ? findOpen(lane, rollout) !== undefined : lane.rollout !== undefined && !lane.rollout.endedAt;
  const coming = own.filter((each) => each.state === 'failed' || (isOpen(each) && isDue(each)));
  // The wave may be shown as of a rollout that has nothing to ask, with another before it that has.
  const isAsked =
    !['running', 'failed'].includes(wave.state) &&
    lane.inFlight.some((open) => open.wave === weight && open.reason.code === 'AwaitingApproval');
  const { tone, shape } = GATES.awaited;
  return {
    mark:
      wave.approval === 'awaited' || isAsked
        ? mark('To approve', tone, shape)
        : waveMark({ ...wave, checks: [], applications: own }, isRollback(lane)),
    // The revision of a pin is the one that it runs.
    stops: { paused: wave.paused, pinned: wave.pinned && {} },
    runs: listed(own.flatMap(revisionsRun)),
    gets: listed(coming.flatMap(({ runs, to }) => to.filter((revision, source) => revision !== runs[source]))),
    queue: queueOf(lane.inFlight.filter((open) => open.wave === weight)),
  };
}

function queueOf(rollouts: InFlightView[]): string | undefined {
  const changes = rollouts.filter(({ catchesUp }) => !catchesUp);
  const newest = changes.at(-1);
  const parts = [
    newest &&
      changes.length > 1 &&
      `${plural(changes.length, 'rollout')}, newest ${listed(newest.pins.map(({ revision }) => revision))}`,
    changes.length < rollouts.length && plural(rollouts.length - changes.length, 'catch-up'),
  ];
  return parts.filter(Boolean).join('; ') || undefined;
}

function isDue({ state }: ApplicationView): boolean {
  return ['pending', 'waiting', 'syncing', 'verifying'].includes(state);
}

function listed(revisions: string[]): string {
  const distinct = [...new Set(revisions)];
  const rest = distinct.length > MOST_REVISIONS ? ` +${distinct.length - MOST_REVISIONS}` : '';
  return distinct.slice(0, MOST_REVISIONS).map(shortRevision).join(', ') + rest;
}
