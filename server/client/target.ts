import type { HostObject, TabProps } from '../contract/argocd-ui';

/** Argo CD's proxy passes a request on only in the name of an Application that the user may read. */
export interface Witness {
  namespace: string;
  name: string;
  project: string;
}

/** The set to show, and what the host knows of its Applications. */
export interface Target {
  namespace: string;
  name: string;
  /** The Application whose page the user is on: the set's parent, or one of its members. */
  onPage?: Witness;
  generated: string[];
  /** It comes from a link, so there may be no such set. */
  isOnlyNamed?: true;
}

export function targetOf({ resource, application }: TabProps): Target {
  return {
    namespace: resource.metadata.namespace ?? '',
    name: resource.metadata.name,
    // Argo CD's API leaves `kind` out at times, but only an Application has a destination.
    onPage: application?.spec?.destination && witnessOf(application),
    generated: generatedBy(resource),
  };
}

/** The set that generated an Application, if one did. */
export function ownerOf(application: HostObject): Target | undefined {
  const { namespace = '', ownerReferences } = application.metadata;
  const owner = ownerReferences?.find(({ kind }) => kind === 'ApplicationSet');
  return owner && { namespace, name: owner.name, onPage: witnessOf(application), generated: [] };
}

export function witnessOf({ metadata, spec }: HostObject): Witness {
  return { namespace: metadata.namespace ?? '', name: metadata.name, project: spec?.project || 'default' };
}

export function generatedBy(set: HostObject): string[] {
  return (set.status?.resources ?? []).flatMap(({ name }) => name ?? []);
}

/** The host may hand over another set without remounting. As a key, this keeps one set's state from the next. */
export function keyOf({ namespace, name }: Pick<Target, 'namespace' | 'name'>): string {
  return `${namespace}/${name}`;
}
