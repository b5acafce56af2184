import type { LaneView, SetView } from '../../contract/set-view';
import { laneTitle } from '../lane-name';
import { table, type Line, type Span } from '../terminal';
import { standingOf } from './focus';
import { othersInFlight } from './in-flight-text';
import { nextSteps } from './next-step';
import { coloured, heading, pinsOf, stopsOf } from './words';

const MOST_EXPLAINED = 20;
const NEEDS_A_LOOK: LaneView['phase'][] = ['Failed', 'Waiting', 'Incomplete', 'Aborted', 'RolledBack'];

/** A row for each lane and a column for each wave, and then what the lanes that have stopped are waiting for. */
export function lanesText(whole: SetView, everything: boolean): Line[] {
  const { waves } = whole;
  const lanes = (whole.lanes ?? []).map((lane) => ({ ...lane, ...standingOf(lane) }));
  if (lanes.length === 0) return [];
  const rows = lanes.map((lane): Line => {
    const { name, phase, paused, rollout, waves: own } = lane;
    const others = othersInFlight(lane).length;
    return [
      laneTitle(name),
      coloured(phase, paused && phase !== 'Paused' ? ['paused'] : []),
      `${rollout?.name ?? '-'}${others > 0 ? `, ${others} more open` : ''}`,
      (rollout && pinsOf(rollout)) || '-',
      ...waves.map(({ weight }) => cellOf(own.find((wave) => wave.weight === weight))),
    ];
  });
  const stopped = lanes.filter(
    ({ phase, reason, resolution, inFlight }) =>
      (resolution !== undefined || inFlight.some((open) => open.resolution) || NEEDS_A_LOOK.includes(phase)) &&
      reason.message !== whole.reason.message,
  );
  const explained = everything ? stopped : stopped.slice(0, MOST_EXPLAINED);
  const rest = stopped.length - explained.length;
  return [
    [],
    ...table([heading('LANE', 'PHASE', 'ROLLOUT', 'REVISIONS', ...waves.map(({ name }) => name)), ...rows]),
    ...(stopped.length > 0 ? [[]] : []),
    ...explained.flatMap((lane) => explanationOf(lane, whole)),
    ...(rest > 0 ? [[`and ${rest} more, which --all lists`]] : []),
  ];
}

function cellOf(wave: LaneView['waves'][number] | undefined): Span {
  if (!wave) return '-';
  const { state, approval, behind } = wave;
  return coloured(state, [
    ...(approval === 'awaited' ? ['awaits approval'] : []),
    ...(behind > 0 ? [`${behind} behind`] : []),
    ...stopsOf(wave),
  ]);
}

function explanationOf({ name, reason, rollout, inFlight, resolution }: LaneView, whole: SetView): Line[] {
  const steps = nextSteps({ ...whole, lane: name, rollout, inFlight, resolution }, whole);
  return [[{ text: laneTitle(name), colour: 'bold' }, `: ${reason.message}`], ...steps.map((step) => [`  ${step}`])];
}
