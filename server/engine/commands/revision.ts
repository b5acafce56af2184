import type { Member } from '../../argocd/application/member';
import { isSameRevision, type Stream } from '../../argocd/sources';
import type { Start } from '../../contract/commands';
import type { HistoryView } from '../../contract/history';
import { firstAsHead, isMeant, takes } from '../../contract/revision-order';
import type { Request } from '../model/rollout';
import { followedBy, type Followed } from './followed';
import type { Heads } from './look';
import { CommandRefused } from './refusal';

type Pin = NonNullable<Request['pin']>;

export interface Target extends Omit<Pin, 'headOnly'> {
  stream: Stream;
  /** `stream` is a dry source, and `key` that of a branch that is hydrated from it. */
  isDry: boolean;
}

/** The backend cannot ask Git, so a mistyped commit and one that was the head for a moment look alike to it. */
export class RevisionUnknown extends CommandRefused {
  constructor(revision: string) {
    const advice = 'If you know that it is on the branch, send onBranch. To roll it out whatever it is, send exact.';
    super('not-applicable', `${revision} is not the head, and no rollout on record had it as the head. ${advice}`);
  }
}

/** Finds the one stream that a start's revision is for. */
export function requestedTarget(
  members: readonly Member[],
  command: Pick<Start, 'revision' | 'stream' | 'exact' | 'onBranch'>,
  heads: Heads | undefined,
  history: HistoryView,
): Target | undefined {
  const { revision, stream: wanted } = command;
  if (revision === undefined) {
    if (wanted) throw new CommandRefused('not-applicable', 'A source was given, but no revision for it.');
    return undefined;
  }

  const candidates = new Map<string, Followed>();
  const seenAsHead = new Set<string>();
  for (const followed of members.flatMap(followedBy)) {
    const { stream, compared } = followed;
    if (!takes(stream, revision) || !isMeant(stream, wanted)) continue;
    if (!candidates.has(stream.key)) candidates.set(stream.key, followed);
    if ([compared, heads?.get(stream.key)].some((head) => isSameRevision(revision, head))) seenAsHead.add(stream.key);
  }
  const all = [...candidates.values()].map(({ stream }) => stream);
  const likeliest = [
    all.filter(({ key }) => seenAsHead.has(key)),
    all.filter((each) => firstAsHead(history, each, revision) !== undefined),
  ].find(({ length }) => length > 0);
  const [stream, ...others] = likeliest ?? all;
  if (!stream) {
    const hint = 'Git takes a full commit SHA, a chart an exact version, and an OCI repository a digest.';
    throw new CommandRefused(
      'not-applicable',
      `No ${wanted ? 'such ' : ''}source of the set can take ${revision}. ${hint}`,
    );
  }
  if (others.length > 0) {
    // Git can tell the command line which of them has the commit.
    if (!likeliest && stream.chart === undefined && !command.exact && !command.onBranch)
      throw new RevisionUnknown(revision);
    const hint = 'Say which, by its repoURL, chart or targetRevision.';
    throw new CommandRefused('not-applicable', `${revision} could be for any of ${others.length + 1} sources. ${hint}`);
  }
  const key = candidates.get(stream.key)?.pinKey ?? stream.key;
  return { key, revision, stream, isDry: key !== stream.key };
}

/** For a caller without override. What passes here may be old news, so the rollout must still prove it the head. */
export function requireHead({ key, revision }: Pin, members: readonly Member[], heads?: Heads): void {
  const showsIt = (member: Member): boolean =>
    followedBy(member).some(({ pinKey, compared }) => pinKey === key && isSameRevision(revision, compared));
  if (heads ? isSameRevision(revision, heads.get(key) ?? revision) : members.some(showsIt)) return;
  const message = `${revision} is not the present target, so it needs override on every Application.`;
  throw new CommandRefused('override-needed', message);
}
