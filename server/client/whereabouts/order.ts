import { isLaterVersion } from '../../contract/chart-version';
import type { HistoryView } from '../../contract/history';
import { firstAsHead, isMeant, isSameRevision, repositoryOf, type PinView } from '../../contract/revision-order';
import type { RevisionsView } from '../../contract/revisions';
import type { StreamView } from '../../contract/set-view';

/** Undefined if nothing says. */
export type Holds = (pin: PinView) => boolean | undefined;

/** What Git has said: by revision, whether the sought commit is in its history. */
export type Findings = ReadonlyMap<string, boolean>;

interface Evidence {
  history: HistoryView;
  compared: RevisionsView['streams'];
  findings?: Findings;
}

/** A commit belongs to a repository, whichever branch is followed, and a version to a chart. */
export function sourceOf({ repoURL, chart = '' }: Pick<StreamView, 'repoURL' | 'chart'>): string {
  return `${repositoryOf(repoURL)} ${chart}`;
}

/** Returns the function that says whether a revision is the sought one or comes after it. Git's word counts first. */
export function holdsIn(sought: string, { history, compared, findings }: Evidence): Holds {
  const lanesWith = lanesByRevision(history);
  const ofSought = new Set(
    [...lanesWith].flatMap(([revision, lanes]) => (isSameRevision(sought, revision) ? [...lanes] : [])),
  );
  const isHead = (stream: StreamView, revision: string): boolean =>
    compared.some((each) => each.compared.length === 1 && each.compared[0] === revision && isMeant(each, stream));
  const wasHead = (stream: StreamView, revision: string, lanes: Iterable<HistoryView>): boolean =>
    [...lanes].some((lane) => firstAsHead(lane, stream, revision) !== undefined);

  const byRecord: Holds = (pin) => {
    const ofPin = lanesWith.get(pin.revision) ?? [];
    for (const lane of ofPin) {
      if (!ofSought.has(lane)) continue;
      const [ours, theirs] = [sought, pin.revision].map((each) => firstAsHead(lane, pin, each));
      if (ours !== undefined && theirs !== undefined) return ours < theirs;
    }
    // Today's head is newer than any that a rollout has pinned.
    if (isHead(pin, pin.revision) && wasHead(pin, sought, ofSought)) return true;
    return isHead(pin, sought) && wasHead(pin, pin.revision, ofPin) ? false : undefined;
  };
  const known = new Map<string, boolean | undefined>();
  return (pin) => {
    const { revision, chart, targetRevision } = pin;
    if (isSameRevision(sought, revision)) return true;
    if (chart !== undefined) return holdsVersion(revision, sought);
    const key = `${sourceOf(pin)} ${targetRevision} ${revision}`;
    if (!known.has(key)) known.set(key, findings?.get(revision) ?? byRecord(pin));
    return known.get(key);
  };
}

/** The history of each lane that has pinned a revision. Lanes number their own rollouts, so each has its own order. */
function lanesByRevision({ rollouts, deeds }: HistoryView): Map<string, Set<HistoryView>> {
  const lanes = new Map<string | undefined, HistoryView>();
  const byRevision = new Map<string, Set<HistoryView>>();
  for (const rollout of rollouts) {
    const lane = lanes.get(rollout.lane) ?? { deeds, rollouts: [] };
    lanes.set(rollout.lane, lane);
    lane.rollouts.push(rollout);
    for (const { revision } of rollout.pins)
      byRevision.set(revision, (byRevision.get(revision) ?? new Set<HistoryView>()).add(lane));
  }
  return byRevision;
}

function holdsVersion(version: string, sought: string): boolean | undefined {
  if (version.replace(/^v/, '') === sought.replace(/^v/, '') || isLaterVersion(version, sought)) return true;
  return isLaterVersion(sought, version) ? false : undefined;
}
