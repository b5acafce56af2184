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
  // Each lane numbers its own rollouts.
  const lanes = new Map<string | undefined, HistoryView>();
  for (const rollout of history.rollouts) {
    const own = lanes.get(rollout.lane) ?? { deeds: history.deeds, rollouts: [] };
    lanes.set(rollout.lane, own);
    own.rollouts.push(rollout);
  }
  const isHead = (stream: StreamView, revision: string): boolean =>
    compared.some((each) => isMeant(each, stream) && each.compared.length === 1 && each.compared[0] === revision);

  const histories = [...lanes.values()];
  const having = histories.filter(({ rollouts }) =>
    rollouts.some(({ pins }) => pins.some(({ revision }) => isSameRevision(sought, revision))),
  );

  const byRecord: Holds = (pin) => {
    let wasHead = false;
    for (const own of having) {
      const [ours, theirs] = [sought, pin.revision].map((each) => firstAsHead(own, pin, each));
      if (ours !== undefined && theirs !== undefined) return ours < theirs;
      wasHead ||= ours !== undefined;
    }
    // Today's head is newer than any that a rollout has pinned.
    if (wasHead && isHead(pin, pin.revision)) return true;
    const isOlder = isHead(pin, sought) && histories.some((own) => firstAsHead(own, pin, pin.revision) !== undefined);
    return isOlder ? false : undefined;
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

function holdsVersion(version: string, sought: string): boolean | undefined {
  if (version.replace(/^v/, '') === sought.replace(/^v/, '') || isLaterVersion(version, sought)) return true;
  return isLaterVersion(sought, version) ? false : undefined;
}
