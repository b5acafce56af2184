/** Which sources move, and by which revisions. */
import type { HistoryView, PastRolloutView } from '../../contract/history';
import { isSameRevision, repositoryOf } from '../../contract/revision-order';
import type { StreamView } from '../../contract/set-view';
import type { Move, Proposal } from './proposal';

/** One source of the wave, whose Applications all get one revision of it. */
export interface Range {
  stream: StreamView;
  to: string;
  /** Each Application that moves, with the place of this source among its own. */
  movers: { move: Move; source: number; from?: string }[];
}

export function rangesOf({ moves }: Proposal): Range[] {
  const ranges = new Map<string, Range>();
  for (const move of moves) {
    move.sources.forEach(({ stream, from, to }, source) => {
      if (to === undefined || (isSameRevision(to, from) && !move.runsInPart)) return;
      const key = JSON.stringify([repositoryOf(stream.repoURL), stream.chart, to]);
      const range = ranges.get(key) ?? { stream, to, movers: [] };
      range.movers.push({ move, source, from });
      ranges.set(key, range);
    });
  }
  return [...ranges.values()];
}

export interface Way {
  /** Newest first, from the one that the wave would get. */
  revisions: string[];
  /** The revision that the wave had before those, if the history reaches back to it. */
  base?: string;
}

/** The revisions of the rollouts since the last that all of the wave got. */
export function wayOf({ stream, to, movers }: Range, { rollout, weight }: Proposal, { rollouts }: HistoryView): Way {
  const ofLane = rollouts.filter(({ lane = '' }) => lane === (rollout?.lane ?? ''));
  const undone = new Set(ofLane.map(({ undoes }) => undoes));
  const revisions = new Set([to]);
  for (const past of ofLane) {
    const isAside = past.undoes !== undefined || past.catchesUp === true || past.promotes !== undefined;
    const revision = pinOf(past, stream);
    if (!rollout || past.number >= rollout.number || isAside || revision === undefined) continue;
    // A retry and a catch-up have the revision of a rollout before them.
    if (revision === to) continue;
    const isRunByAll = movers.every(({ from }) => isSameRevision(revision, from));
    if (isRunByAll || (hasReachedAll(past, weight) && !undone.has(past.name)))
      return { revisions: [...revisions], base: revision };
    revisions.add(revision);
  }
  return { revisions: [...revisions] };
}

/** Whether any rollout has had this revision of the stream's repository. */
export function isOnRecord(revision: string, stream: StreamView, { rollouts }: HistoryView): boolean {
  return rollouts.some((past) => isSameRevision(revision, pinOf(past, stream)));
}

function hasReachedAll({ waves }: PastRolloutView, weight: number): boolean {
  const wave = waves.find((each) => each.weight === weight);
  return wave?.endedAt !== undefined && !wave.outcome && !wave.behind;
}

/** A template may move a source from one tag or version to the next, and it is the same source then. */
function pinOf({ pins }: PastRolloutView, { repoURL, chart, targetRevision }: StreamView): string | undefined {
  const same = pins.filter((pin) => repositoryOf(pin.repoURL) === repositoryOf(repoURL) && pin.chart === chart);
  return (same.length === 1 ? same[0] : same.find((pin) => pin.targetRevision === targetRevision))?.revision;
}
