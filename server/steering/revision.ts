import type { Member } from '../argocd/member';
import { isSameRevision, streamOf, type Stream } from '../argocd/sources';
import type { Request } from '../rollout/record';
import { CommandRefused } from '../rollout/refusal';
import type { Start } from '../view/commands';

/** By the key of a stream, its head. One that Argo CD could not tell is missing. */
export type Heads = ReadonlyMap<string, string>;

type Pin = NonNullable<Request['pin']>;

/** Finds the one stream that a start's revision is for. */
export function requestedPin(
  members: readonly Member[],
  command: Start,
  heads?: Heads,
): Omit<Pin, 'headOnly'> | undefined {
  const { revision, stream: wanted } = command;
  if (revision === undefined) {
    if (wanted) throw new CommandRefused('not-applicable', 'A stream was given, but no revision for it.');
    return undefined;
  }

  const candidates = new Set<string>();
  const seenAsHead = new Set<string>();
  for (const { streams, comparison } of members) {
    streams.forEach((stream, source) => {
      if (!takes(stream, revision) || !isMeant(stream, wanted)) return;
      candidates.add(stream.key);
      const shown = [comparison.revisions[source], heads?.get(stream.key)];
      if (shown.some((head) => isSameRevision(revision, head))) seenAsHead.add(stream.key);
    });
  }
  const [key, ...others] = seenAsHead.size > 0 ? seenAsHead : candidates;
  if (key === undefined) {
    const hint = 'Git takes a full commit SHA, a chart an exact version, and an OCI repository a digest.';
    throw new CommandRefused(
      'not-applicable',
      `No ${wanted ? 'such ' : ''}source of the set can take ${revision}. ${hint}`,
    );
  }
  if (others.length > 0) {
    const hint = 'Say which, by its repoURL, chart or targetRevision.';
    throw new CommandRefused('not-applicable', `${revision} could be for any of ${others.length + 1} streams. ${hint}`);
  }
  return { key, revision };
}

/** For a caller without override. What passes here may be old news, so the rollout must still prove it the head. */
export function requireHead({ key, revision }: Pin, members: readonly Member[], heads?: Heads): void {
  const showsIt = ({ streams, comparison }: Member): boolean =>
    streams.some((stream, source) => stream.key === key && isSameRevision(revision, comparison.revisions[source]));
  if (heads ? isSameRevision(revision, heads.get(key) ?? revision) : members.some(showsIt)) return;
  const message = `${revision} is not the present target, so it needs override on every Application.`;
  throw new CommandRefused('override-needed', message);
}

/** Argo CD resolves anything else, such as a tag, and its result would then never equal the pin. */
function takes({ repoURL, chart }: Stream, revision: string): boolean {
  if (repoURL.startsWith('oci://')) return revision.startsWith('sha256:');
  return chart === undefined ? /^[0-9a-f]+$/.test(revision) : revision.includes('.');
}

function isMeant({ repoURL, chart, targetRevision }: Stream, wanted: Start['stream']): boolean {
  const own = { repoURL, chart, targetRevision };
  return streamOf({ ...own, ...wanted }).key === streamOf(own).key;
}
