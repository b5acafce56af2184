import type { Application, ApplicationSpec, OperationRequest, ResourceName, SyncStatus } from '../../argocd/objects';
import { isSame } from '../memory/json';
import { differs, leftovers, type Resource } from '../render';
import type { Target } from './repo-server';
import { pinned, revisionsOf, sourcesOf } from './requests';
import { healthOf, type HookType, type LiveState } from './workloads';

type Status = NonNullable<Application['status']>;

export function nameOf(
  { kind, name }: { kind: string; name: string },
  spec: ApplicationSpec,
): ResourceName & { version: string } {
  if (kind === 'CustomResourceDefinition') return { group: 'apiextensions.k8s.io', version: 'v1', kind, name };
  const group = { Widget: 'example.com', Deployment: 'apps', Job: 'batch' }[kind] ?? '';
  return { group, version: 'v1', kind, namespace: spec.destination?.namespace ?? '', name };
}

export function hookNameOf(application: string, hookType: HookType, spec: ApplicationSpec): ResourceName {
  return nameOf({ kind: 'Job', name: `${application}-${hookType === 'PreSync' ? 'presync' : 'hook'}` }, spec);
}

/** The part of the status that a comparison writes. `asked` are the revisions that the target was asked for at. */
export function compare(
  spec: ApplicationSpec,
  asked: string[],
  target: Target,
  live: LiveState,
  liveHooks: ResourceName[],
): Status {
  const failed = 'error' in target;
  const rendered = failed ? [] : target.resources;
  const entry = (resource: Resource, status: SyncStatus): NonNullable<Status['resources']>[number] => ({
    ...nameOf(resource, spec),
    status: failed ? 'Unknown' : status,
    ...(resource.fields.prune === 'confirm' && { requiresDeletionConfirmation: true }),
  });
  const resources = [
    ...rendered.map((resource) => entry(resource, differs(resource, live.resources) ? 'OutOfSync' : 'Synced')),
    ...leftovers(rendered, live.resources).map((resource) => ({
      ...entry(resource, 'OutOfSync'),
      requiresPruning: true,
    })),
    // Argo CD lists a hook only once it has run, and then as if it were no longer rendered.
    ...liveHooks.map((hook) => ({ ...hook, hook: true, requiresPruning: true, status: undefined })),
  ];
  const verdict = resources.some(({ status }) => status === 'OutOfSync') ? 'OutOfSync' : 'Synced';
  // After a failure `revision` is what was asked for, which may be a branch's name, and `revisions` is gone.
  const unresolved = { revision: spec.sources?.length ? undefined : asked[0] || sourcesOf(spec)[0]?.targetRevision };
  const { revision, revisions } = failed ? { ...unresolved, revisions: undefined } : pinned(spec, target.revisions);
  const { destination = {}, ignoreDifferences } = spec;
  const sourced = spec.sources?.length
    ? { source: { repoURL: '' }, sources: spec.sources }
    : { source: sourcesOf(spec)[0] };
  const isMissing = live.resources.length === 0 && rendered.length > 0;
  return {
    sync: {
      status: failed ? 'Unknown' : verdict,
      revision,
      revisions,
      comparedTo: { ...sourced, destination, ignoreDifferences },
    },
    health: { status: isMissing ? 'Missing' : healthOf(live) },
    resources: resources.length > 0 ? resources : undefined,
    conditions: failed ? [{ type: 'ComparisonError', message: target.error }] : undefined,
  };
}

/** The operation that Argo CD's own auto-sync starts after a comparison, if any. Self-healing is not simulated. */
export function autoSync(
  { metadata, spec = {}, operation, status }: Application,
  compared: Status,
): OperationRequest | undefined {
  const { automated, syncOptions, retry = { limit: 5 } } = spec.syncPolicy ?? {};
  if (!automated || automated.enabled === false || operation || metadata.deletionTimestamp) return undefined;
  if (compared.sync?.status !== 'OutOfSync') return undefined;
  const rendered = (compared.resources ?? []).filter(({ requiresPruning }) => !requiresPruning);
  if (!automated.prune && rendered.every((resource) => resource.status === 'Synced')) return undefined;
  if (automated.prune && !automated.allowEmpty && rendered.length === 0) return undefined;

  const revisions = revisionsOf(spec, compared.sync);
  const last = status?.operationState?.syncResult;
  if (isSame(revisionsOf(spec, last), revisions) && isSame(sourcesOf(last), sourcesOf(spec))) return undefined;
  return {
    sync: { ...pinned(spec, revisions), prune: automated.prune, syncOptions },
    retry,
    initiatedBy: { automated: true },
  };
}
