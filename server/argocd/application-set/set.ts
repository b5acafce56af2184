import { excerpt } from '../../common/text';
import { POLICY_ANNOTATION, SYNCSET_ANNOTATION, type Diagnostic } from '../../config/config';
import { identityOf, type Identity } from '../identity';
import { SET_REFRESH, type ApplicationSet } from '../objects';
import { autoSyncOf, type SetAutoSync } from './auto-sync';
import { deletionOf, type SetDeletion } from './deletion';
import { listedIn, type Listed } from './not-generated';

/** A person has paused the set or held an Application, before we had synced any. It outlasts all our records. */
export const STEERED_LABEL = 'argocd-waves.io/steered';

/** All that we keep of an ApplicationSet. */
export interface AppSet extends Identity {
  generation: number;
  deleting: boolean;
  deletion: SetDeletion;
  syncset?: string;
  policy?: string;
  /** That of every Application that it generates, if its template leaves no doubt. */
  project?: string;
  steered?: string;
  rollingSync: boolean;
  autoSync: SetAutoSync;
  /** Its RollingSync steps as annotations, if it has any steps. */
  conversion?: Conversion;
  /** The refresh annotation is waiting for the ApplicationSet controller. */
  refreshing: boolean;
  /** The ApplicationSet controller has reported on it at least once. */
  reported: boolean;
  /** Why its last pass stopped short, which may leave its Applications a mix of old and new. */
  error?: string;
  /** Why its last pass left out some Applications, having written all the others. */
  invalid?: string;
  /** With `invalid`: the Applications that it may be about. */
  candidates?: Listed[];
}

function projectOf({ spec }: ApplicationSet): string | undefined {
  const project = spec?.template?.spec?.project;
  // A generator's own template goes before the set's.
  const isOverridden = /"project":"[^"]/.test(JSON.stringify(spec?.generators ?? []));
  return project && !project.includes('{{') && !isOverridden ? project : undefined;
}

export function trimApplicationSet(set: ApplicationSet): AppSet {
  const { annotations = {}, labels = {}, generation = 0, deletionTimestamp } = set.metadata;
  const failure = set.status?.conditions?.find(({ type, status }) => type === 'ErrorOccurred' && status === 'True');
  const cause = failure && excerpt(failure.message || 'no cause was given');
  const isPartial = failure?.reason === 'ApplicationValidationError';
  return {
    ...identityOf(set),
    generation,
    deleting: Boolean(deletionTimestamp),
    deletion: deletionOf(set),
    syncset: annotations[SYNCSET_ANNOTATION],
    policy: annotations[POLICY_ANNOTATION],
    project: projectOf(set),
    steered: labels[STEERED_LABEL],
    rollingSync: set.spec?.strategy?.type === 'RollingSync',
    autoSync: autoSyncOf(set),
    refreshing: SET_REFRESH in annotations,
    reported: Boolean(set.status?.conditions?.length),
    error: isPartial ? undefined : cause,
    invalid: isPartial ? cause : undefined,
    candidates: isPartial ? listedIn(set, failure.message ?? '') : undefined,
  };
}

/** The annotations that would stand for a set's RollingSync steps, and how they would behave otherwise. */
export interface Conversion extends AnnotationTexts {
  diagnostics: Diagnostic[];
}

export interface AnnotationTexts {
  syncset: string;
  policy: string;
}
