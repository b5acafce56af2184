import { Recent } from '../common/recent';
import { isSameRevision, repositoryOf, withoutCredentials } from '../contract/revision-order';
import { normalFingerprint } from './fingerprint';
import type { ApplicationSpec, Revised, Source, Sourced } from './objects';

export { isSameRevision };

const MOST_SHARED = 1000;
const sharedRevisions = new Recent<string[]>(MOST_SHARED);
const sharedStreams = new Recent<Stream[]>(MOST_SHARED);

/** What a source follows. All members that follow one stream get the same revision in a rollout. */
export interface Stream {
  /** Equal for two streams that Argo CD resolves alike. */
  key: string;
  /** Without credentials. */
  repoURL: string;
  chart?: string;
  targetRevision: string;
}

export function isMultiSource(spec: ApplicationSpec): boolean {
  return !spec.sourceHydrator && (spec.sources?.length ?? 0) > 0;
}

/** The sources that an Application is synced from. With a hydrator that is the hydrated branch. */
export function sourcesOfSpec(spec: ApplicationSpec): Source[] {
  if (!spec.sourceHydrator) return sourcesIn(spec);
  const { drySource, syncSource } = spec.sourceHydrator;
  const repoURL = syncSource?.repoURL || drySource?.repoURL;
  return [{ repoURL, path: syncSource?.path, targetRevision: syncSource?.targetBranch }];
}

export function sourcesIn({ source, sources }: Sourced): Source[] {
  if (sources?.length) return sources;
  return source?.repoURL ? [source] : [];
}

/** One revision per source. Argo CD reads only the field that suits the number of sources, and so do we. */
export function revisionsIn({ revision, revisions }: Revised, multiSource: boolean): string[] {
  const all = multiSource ? (revisions ?? []) : revision ? [revision] : [];
  return sharedRevisions.get(JSON.stringify(all), () => [...all]);
}

/** An Application has the same sources in its spec, in its operation and in most of its history. */
let last: { text: string; fingerprint: string } | undefined;

export function sourcesFingerprint(sources: Source[]): string {
  const text = JSON.stringify(sources);
  if (last?.text !== text) last = { text, fingerprint: normalFingerprint(sources) };
  return last.fingerprint;
}

export function streamsOf(sources: Source[]): Stream[] {
  const followed = sources.map(({ repoURL = '', chart, targetRevision, tagPrefix }) => [
    repoURL,
    chart,
    targetRevision,
    tagPrefix,
  ]);
  return sharedStreams.get(JSON.stringify(followed), () => sources.map(streamOf));
}

export function streamOf({ repoURL = '', chart, targetRevision, tagPrefix }: Source): Stream {
  const url = withoutCredentials(repoURL);
  const target = targetRevision || 'HEAD';
  return {
    key: JSON.stringify([repositoryOf(repoURL), chart ?? '', target, tagPrefix ?? '']),
    repoURL: url,
    ...(chart ? { chart } : {}),
    targetRevision: target,
  };
}

/** Compares by position. An empty list is an unknown revision and equals nothing. */
export function areSameRevisions(a: readonly string[], b: readonly (string | undefined)[]): boolean {
  return a.length > 0 && a.length === b.length && a.every((revision, index) => isSameRevision(revision, b[index]));
}
