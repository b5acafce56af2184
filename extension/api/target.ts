import type { HostObject, TabProps } from '../host';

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
  parent?: Witness;
  generated: string[];
}

export function targetOf({ resource, application }: TabProps): Target {
  return {
    namespace: resource.metadata.namespace ?? '',
    name: resource.metadata.name,
    // Argo CD's API leaves `kind` out at times, but only an Application has a destination.
    parent: application?.spec?.destination && witnessOf(application),
    generated: generatedBy(resource),
  };
}

export function witnessOf({ metadata, spec }: HostObject): Witness {
  return { namespace: metadata.namespace ?? '', name: metadata.name, project: spec?.project || 'default' };
}

export function generatedBy(set: HostObject): string[] {
  return (set.status?.resources ?? []).flatMap(({ name }) => name ?? []);
}
