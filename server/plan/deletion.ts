import { AUTO_SYNC_ANNOTATION } from '../argocd/application-set/auto-sync';
import { FINALIZER, hasFinalizer } from '../argocd/application-set/deletion';
import type { AppSet } from '../argocd/application-set/set';
import type { Config, Diagnostic } from '../config/config';

// Which sets have our finalizer. `config` is what a set's own annotations say, if they can be read.

export function asksForOrder(config: Config | undefined): boolean {
  return config?.policy.deletion === 'reverse';
}

/** Annotations that cannot be read, or whose keys are misspelt, withdraw nothing: a slip must not lose the order. */
export function isWithdrawn({ autoSync }: AppSet, config: Config | undefined): boolean {
  return !autoSync.isAnnotated || autoSync.mark === 'restored' || (config !== undefined && !asksForOrder(config));
}

/** The write that a set needs while it is not being deleted. `isOurs`: its scope is not only observed. */
export function finalizerChange(
  set: AppSet,
  config: Config | undefined,
  isOurs: boolean,
): 'add' | 'remove' | undefined {
  const { isDeclared, isListCompared, keepsApplications } = set.deletion;
  if (set.deleting) return undefined;
  const isUnwanted = isWithdrawn(set, config) || keepsApplications;
  if (hasFinalizer(set)) return isUnwanted && !isDeclared ? 'remove' : undefined;
  return isOurs && asksForOrder(config) && !isUnwanted && (isDeclared || !isListCompared) ? 'add' : undefined;
}

export const MAY_NOT_DELETE =
  'The backend may not delete Applications in this namespace. Install the component reverse-deletion, and bind its role here.';

/** Why `deletion: reverse` would not do what it says. */
export function deletionWarnings(set: AppSet, config: Config | undefined): Diagnostic[] {
  const cause = asksForOrder(config) && !set.deleting ? whyInVain(set) : undefined;
  return cause === undefined ? [] : [deletionWarning(cause)];
}

export function deletionWarning(cause: string): Diagnostic {
  return {
    severity: 'warning',
    code: 'deletion-order',
    message: `A deletion of this set would not go in order. ${cause}`,
  };
}

function whyInVain({ autoSync, deletion }: AppSet): string | undefined {
  if (autoSync.mark === 'restored')
    return `It was given back with restore-auto-sync. To undo that, remove the annotation ${AUTO_SYNC_ANNOTATION}.`;
  if (deletion.keepsApplications)
    return 'Its syncPolicy.applicationsSync forbids deleting Applications. Remove that, or "deletion: reverse".';
  if (deletion.isListCompared && !deletion.isDeclared) {
    return (
      'Its manifest lists finalizers, so the parent Application would take one more for drift. ' +
      `Add ${FINALIZER} to that list, or apply the set with ServerSideApply=true.`
    );
  }
  return deletion.keepsResources
    ? 'With preserveResourcesOnDeletion only the Applications go, and their resources stay. Remove that, or "deletion: reverse".'
    : undefined;
}
