import { flagAt, listAt, textAt, valueAt } from '../../common/fields';
import { objectIn } from '../../contract/json';
import { isApply, managedFieldsOf, parentEntriesOf } from './managed-fields';

/** Keeps a deleted set, and so its Applications, until we have deleted those. An admission policy names it too. */
export const FINALIZER = 'argocd-waves.io/reverse-deletion';

/** The ApplicationSet controller takes this off a deleted set once it has let go of the Applications that it keeps. */
export const ARGOCD_FINALIZER = 'resources-finalizer.argocd.argoproj.io';

/** What an ApplicationSet says about its own deletion. */
export interface SetDeletion {
  finalizers: readonly string[];
  /** The manifest has our finalizer, so whoever applies that would put it back. */
  isDeclared: boolean;
  /** A parent Application compares the whole list of finalizers with Git's, so one more would be drift. */
  isListCompared: boolean;
  /** Its `applicationsSync` forbids deleting Applications. */
  keepsApplications: boolean;
  /** Its Applications get no finalizer, so they go at once and their resources stay. */
  keepsResources: boolean;
}

const FINALIZERS = ['metadata', 'finalizers'];
const LAST_APPLIED = ['metadata', 'annotations', 'kubectl.kubernetes.io/last-applied-configuration'];
const OWNED_FINALIZERS = ['fieldsV1', 'f:metadata', 'f:finalizers'];

/** Never throws, whatever the set holds. */
export function deletionOf(set: unknown): SetDeletion {
  const managers = managedFieldsOf(set);
  const ofParent = parentEntriesOf(set);
  const manifest = textAt(set, LAST_APPLIED) ?? '';
  const applied = manifest.includes('finalizers') ? listAt(objectIn(manifest), FINALIZERS) : [];
  const isListed = applied.length > 0 || ofParent.some((entry) => valueAt(entry, OWNED_FINALIZERS));
  return {
    finalizers: listAt(set, FINALIZERS).map(String),
    isDeclared:
      applied.includes(FINALIZER) ||
      [...ofParent, ...managers.filter(isApply)].some((entry) =>
        valueAt(entry, [...OWNED_FINALIZERS, `v:"${FINALIZER}"`]),
      ),
    isListCompared: isListed && ofParent.length > 0 && !ofParent.some(isApply),
    keepsApplications: /^create-(only|update)$/.test(textAt(set, ['spec', 'syncPolicy', 'applicationsSync']) ?? ''),
    keepsResources:
      flagAt(set, ['spec', 'syncPolicy', 'preserveResourcesOnDeletion']) === true &&
      !JSON.stringify(valueAt(set, ['spec'])).includes('finalizers'),
  };
}

interface Versioned {
  resourceVersion: string;
  deletion: SetDeletion;
}

export function hasFinalizer({ deletion }: Pick<Versioned, 'deletion'>): boolean {
  return deletion.finalizers.includes(FINALIZER);
}

/** A merge patch replaces the whole list, so it lands on the version that it was made for, or not at all. */
export function finalizerPatch({ resourceVersion, deletion }: Versioned, isWanted: boolean): { metadata: object } {
  const others = deletion.finalizers.filter((finalizer) => finalizer !== FINALIZER);
  return { metadata: { resourceVersion, finalizers: isWanted ? [...others, FINALIZER] : others } };
}
