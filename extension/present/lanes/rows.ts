/** Which lanes the grid shows, and in what order. */
import type { ApplicationView, LaneView, SetView } from '../../../server/contract/set-view';
import { clusterName } from '../format';
import { laneTitle } from '../lane-names';

const MOST_ROWS = 25;
const LEAST_ROWS = 4;
const MOST_CELLS = 150;

export interface LaneRow {
  lane: LaneView;
  needsPerson: boolean;
  /** By the weight of their wave. */
  applications: Map<number, ApplicationView[]>;
}

export interface LaneFilter {
  /** Words, each of which must be part of the lane's name, or of the name or cluster of one of its Applications. */
  text: string;
  onlyNeedy: boolean;
  page: number;
}

export const NO_LANE_FILTER: LaneFilter = { text: '', onlyNeedy: false, page: 0 };

/** The most urgent first, and otherwise in the backend's order. */
export function rowsOf({ lanes = [], waves, paused }: SetView): LaneRow[] {
  const rows = new Map<string | undefined, LaneRow>(
    lanes.map((lane) => [lane.name, { lane, needsPerson: needsPerson(lane, paused), applications: new Map() }]),
  );
  for (const { weight, applications } of waves) {
    for (const application of applications) {
      const cells = rows.get(application.lane)?.applications;
      if (!cells?.get(weight)?.push(application)) cells?.set(weight, [application]);
    }
  }
  return [...rows.values()].sort((a, b) => rankOf(a) - rankOf(b));
}

/** A pause of all lanes asks nothing of any one of them. */
function needsPerson({ phase, resolution, inFlight }: LaneView, areAllPaused: boolean): boolean {
  if (inFlight.some((open) => open.resolution)) return true;
  return phase === 'Failed' || (resolution !== undefined && !(areAllPaused && resolution.action === 'resume'));
}

function rankOf({ lane: { phase, rollout, inFlight }, needsPerson }: LaneRow): number {
  if (needsPerson) return phase === 'Failed' ? 0 : 1;
  return inFlight.length > 0 || (rollout && !rollout.endedAt) ? 2 : 3;
}

export function matchingRows(rows: LaneRow[], { text, onlyNeedy }: LaneFilter): LaneRow[] {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  return rows.filter((row) => {
    if (onlyNeedy && !row.needsPerson) return false;
    const searched = words.length > 0 ? searchedIn(row) : '';
    return words.every((word) => searched.includes(word));
  });
}

function searchedIn({ lane, applications }: LaneRow): string {
  const names = [...applications.values()].flat().map(({ name, cluster }) => `${name} ${clusterName(cluster)}`);
  return [laneTitle(lane.name), ...names].join(' ').toLowerCase();
}

/** So that the size of the document depends neither on the number of lanes nor on that of waves. */
export function rowsPerPage(waves: number): number {
  return Math.max(LEAST_ROWS, Math.min(MOST_ROWS, Math.floor(MOST_CELLS / waves)));
}
