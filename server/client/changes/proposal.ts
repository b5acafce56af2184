/** Which Applications would be synced, from what and to what. All of it follows from the view. */
import { everyApplication } from '../../contract/applications';
import { isMeant } from '../../contract/revision-order';
import type { ApplicationView, RolloutView, SetView, StreamView } from '../../contract/set-view';

export interface MovingSource {
  stream: StreamView;
  /** Absent if the Application was never synced. */
  from?: string;
  /** Absent if the view does not tell. */
  to?: string;
}

export interface Move {
  name: string;
  project: string;
  sources: MovingSource[];
  runsInPart: boolean;
}

export interface Proposal {
  namespace: string;
  weight: number;
  /** Absent for a revision that a person has named. */
  rollout?: Pick<RolloutView, 'name' | 'number' | 'lane'>;
  moves: Move[];
  /** How many more Applications the wave has, which the user may not get. */
  hidden: number;
  /** The rollout's wave has Applications that the view shows in another, and that are not among the moves. */
  hasOthers: boolean;
}

/** The Applications that a rollout would sync in a wave, if they differ. The view may be that of all lanes. */
export function coveredBy(view: SetView, rollout: RolloutView, weight: number | undefined): ApplicationView[] {
  // Between rollouts the view has today's plan, which may put a catch-up's Applications in another wave.
  if (rollout.catchesUp) {
    const all = everyApplication(view);
    return all.filter((application) => application.rollout === rollout.name || isLatestOf(view, application, rollout));
  }
  const catchUps = openIn(view).flatMap(({ catchesUp, name }) => (catchesUp ? name : []));
  return (view.waves.find((wave) => wave.weight === weight)?.applications ?? []).filter(
    (application) =>
      (!view.lanes || (application.lane ?? '') === (rollout.lane ?? '')) &&
      !['held', 'deferred', 'skipped', 'dropped'].includes(application.state) &&
      !catchUps.includes(application.rollout ?? ''),
  );
}

export function proposalOf(
  view: SetView,
  rollout: RolloutView,
  weight: number,
  applications = coveredBy(view, rollout, weight),
): Proposal {
  const { name, number, lane, pins, catchesUp } = rollout;
  const moves = applications.map((application) => {
    const isOwn = application.rollout === name || isLatestOf(view, application, rollout);
    return moveOf(view, application, (stream, source) => {
      // Streams that differ only in `tagPrefix` look alike here, and neither's pin may be taken for the other's.
      const [pin, other] = pins.filter((each) => each.chart === stream.chart && isMeant(each, stream));
      return (isOwn ? application.to[source] : undefined) ?? (other ? undefined : pin?.revision);
    });
  });
  const open = openIn(view).find((each) => each.name === name);
  return {
    namespace: view.namespace,
    weight,
    rollout: { name, number, lane },
    moves,
    hidden: catchesUp ? 0 : hiddenIn(view, weight),
    hasOthers: !catchesUp && open?.wave === weight && open.hasOtherWaves,
  };
}

/** Of a promotion that names a revision of one stream. The other sources stay as they are. */
export function proposalOfRevision(
  view: SetView,
  pin: { stream: StreamView | undefined; revision: string },
  weight: number,
  applications: ApplicationView[],
): Proposal {
  const moves = applications.map((application) =>
    moveOf(view, application, (stream, source) => (stream === pin.stream ? pin.revision : application.runs[source])),
  );
  return { namespace: view.namespace, weight, moves, hidden: hiddenIn(view, weight), hasOthers: false };
}

function moveOf(
  view: SetView,
  { name, project, streams, runs, runsInPart = false }: ApplicationView,
  targetOf: (stream: StreamView, source: number) => string | undefined,
): Move {
  const sources = streams.flatMap((index, source) => {
    const stream = view.streams[index];
    const from = runs.length === streams.length ? runs[source] : undefined;
    return stream ? { stream, from: from || undefined, to: targetOf(stream, source) } : [];
  });
  return { name, project, sources, runsInPart };
}

function isLatestOf(view: SetView, { rollout, lane = '', to }: ApplicationView, { name }: RolloutView): boolean {
  const latest = view.lanes ? view.lanes.find((each) => each.name === lane)?.rollout : view.rollout;
  return rollout === undefined && to.length > 0 && latest?.name === name;
}

function openIn({ lanes, inFlight }: SetView): SetView['inFlight'] {
  return lanes?.flatMap((lane) => lane.inFlight) ?? inFlight;
}

function hiddenIn({ waves }: SetView, weight: number): number {
  return waves.find((wave) => wave.weight === weight)?.hidden ?? 0;
}
