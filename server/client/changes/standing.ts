/** What an Application itself says of how it can be compared. */
import { isMapping } from '../../contract/json';
import { isSameRevision, repositoryOf, withoutCredentials } from '../../contract/revision-order';
import type { Application, Source, Sourced } from './argocd-api';
import type { LiveCause } from './changes';
import { differenceOf, type Difference } from './diffs';
import type { Move } from './proposal';
import type { Fields } from './yaml-lines';

/** Argo CD's last comparison was with these revisions, and so its own diff is the one that is wanted. */
export function isComparedAt({ spec, status }: Application, wanted: readonly string[]): boolean {
  const { status: verdict, revision, revisions = [] } = status?.sync ?? {};
  const { drySHA, hydratedSHA } = status?.sourceHydrator?.lastSuccessfulOperation ?? {};
  const single = isNamedByDryCommit(spec) ? revision === hydratedSHA && drySHA : revision;
  const compared = spec.sources?.length && !spec.sourceHydrator ? revisions : [single || undefined];
  return verdict !== 'Unknown' && wanted.every((each, index) => isSameRevision(each, compared[index]));
}

/** With `hydrateTo` the revisions are those of the synced branch, and Argo CD renders only the dry source. */
export function isRenderable({ spec }: Application): boolean {
  return !spec.sourceHydrator || isNamedByDryCommit(spec);
}

function isNamedByDryCommit({ sourceHydrator }: Application['spec']): boolean {
  return sourceHydrator !== undefined && !sourceHydrator.hydrateTo?.targetBranch;
}

/** Undefined if today's spec renders what it runs. Argo CD renders any revision, but with no other spec. */
export function whyLive(application: Application, { sources, runsInPart }: Move): LiveCause | undefined {
  if (runsInPart) return 'synced-in-part';
  const deployed = application.status?.history?.at(-1);
  if (!deployed) return 'never-synced';
  if (application.spec.sourceHydrator) return 'hydrated';
  const apartFromRevision = (sourced: Sourced): Source[] =>
    sourcesIn(sourced).map((source) => ({ ...source, targetRevision: undefined }));
  if (sourcesDifference(apartFromRevision(deployed), apartFromRevision(application.spec))) return 'spec-changed';
  return sources.some(({ from }) => from === undefined) ? 'never-synced' : undefined;
}

/** Between the sources of its last sync and today's. Argo CD keeps no more of an earlier spec, and none of a hydrator's. */
export function specDifference({ spec, status }: Application, name: string): Difference | undefined {
  const deployed = status?.history?.at(-1);
  return deployed && !spec.sourceHydrator ? sourcesDifference(sourcesIn(deployed), sourcesIn(spec), name) : undefined;
}

/** Per source: the revision that it runs, if that is one of the repository that it now follows. */
export function startsOf({ spec, status }: Application, { sources }: Move): (string | undefined)[] {
  const deployed = status?.history?.at(-1);
  const before = sourcesIn(deployed ?? {});
  return sources.map(({ stream, from }, index) => {
    if (spec.sourceHydrator) return isNamedByDryCommit(spec) && from === deployed?.revision ? undefined : from;
    const { repoURL = '', chart } = before[index] ?? {};
    return repositoryOf(repoURL) === repositoryOf(stream.repoURL) && chart === stream.chart ? from : undefined;
  });
}

function sourcesIn({ source, sources }: Sourced): Source[] {
  return sources?.length ? sources : source?.repoURL ? [source] : [];
}

function sourcesDifference(before: Source[], after: Source[], name = ''): Difference | undefined {
  const isSingle = before.length === 1 && after.length === 1;
  const [old, next] = [before, after].map((sources) => {
    const shown = sources.map((source) =>
      withoutEmpty({ ...source, repoURL: withoutCredentials(source.repoURL ?? '') }),
    );
    return {
      kind: 'Application',
      name,
      isSecret: false,
      body: { spec: isSingle ? { source: shown[0] } : { sources: shown } },
    };
  });
  const difference = differenceOf(old, next, 'spec');
  // An image among Helm's values is also in the manifests, if it counts.
  return difference && { ...difference, images: [] };
}

/** Argo CD writes `helm: {}` in one place and leaves it out in another. Helm's values are the user's, and stay as they are. */
function withoutEmpty(fields: Fields): Fields {
  const entries = Object.entries(fields).map(([key, value]): [string, unknown] => [
    key,
    isMapping(value) && key !== 'valuesObject' ? withoutEmpty(value) : value,
  ]);
  const isEmpty = (value: unknown): boolean => !value || (typeof value === 'object' && Object.keys(value).length === 0);
  return Object.fromEntries(entries.filter(([, value]) => !isEmpty(value)));
}
