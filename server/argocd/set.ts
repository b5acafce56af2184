import { POLICY_ANNOTATION, SYNCSET_ANNOTATION } from '../config/config';
import { convertSteps, type Conversion } from '../convert/rolling-sync';
import { excerpt } from './excerpt';
import { identityOf, type Identity } from './identity';
import { SET_REFRESH, type ApplicationSet, type AppProject, type SyncWindow } from './objects';

/** All that we keep of an ApplicationSet. */
export interface AppSet extends Identity {
  generation: number;
  deleting: boolean;
  syncset?: string;
  policy?: string;
  /** That of every Application that it generates, if its template leaves no doubt. */
  project?: string;
  rollingSync: boolean;
  /** Its RollingSync steps as annotations, if it has any steps. */
  conversion?: Conversion;
  /** The refresh annotation is waiting for the ApplicationSet controller. */
  refreshing: boolean;
  /** The ApplicationSet controller has reported on it at least once. */
  reported: boolean;
  /** Why its Applications could not all be generated. */
  error?: string;
}

function projectOf({ spec }: ApplicationSet): string | undefined {
  const project = spec?.template?.spec?.project;
  // A generator's own template goes before the set's.
  const isOverridden = /"project":"[^"]/.test(JSON.stringify(spec?.generators ?? []));
  return project && !project.includes('{{') && !isOverridden ? project : undefined;
}

export function trimApplicationSet(set: ApplicationSet): AppSet {
  const { annotations = {}, generation = 0, deletionTimestamp } = set.metadata;
  const failure = set.status?.conditions?.find(({ type, status }) => type === 'ErrorOccurred' && status === 'True');
  return {
    ...identityOf(set),
    generation,
    deleting: Boolean(deletionTimestamp),
    syncset: annotations[SYNCSET_ANNOTATION],
    policy: annotations[POLICY_ANNOTATION],
    project: projectOf(set),
    rollingSync: set.spec?.strategy?.type === 'RollingSync',
    conversion: convertSteps(set),
    refreshing: SET_REFRESH in annotations,
    reported: Boolean(set.status?.conditions?.length),
    error: failure && excerpt(failure.message || 'no cause was given'),
  };
}

/** All that we keep of an AppProject. */
export interface Project extends Identity {
  windows: SyncWindow[];
}

export function trimProject(project: AppProject): Project {
  return { ...identityOf(project), windows: project.spec?.syncWindows ?? [] };
}
