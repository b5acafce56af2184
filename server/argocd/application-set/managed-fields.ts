import { listAt, textAt } from '../../common/fields';

/** The application controller applies under the first name, and creates and replaces under the second. */
const PARENT_MANAGERS = ['argocd-controller', 'argocd-application-controller'];

export function managedFieldsOf(set: unknown): unknown[] {
  return listAt(set, ['metadata', 'managedFields']);
}

export function isApply(entry: unknown): boolean {
  return textAt(entry, ['operation']) === 'Apply';
}

/** The entries that a parent Application's syncs have made. */
export function parentEntriesOf(set: unknown): unknown[] {
  return managedFieldsOf(set).filter((entry) => PARENT_MANAGERS.includes(textAt(entry, ['manager']) ?? ''));
}

/** Whether a parent Application applies it with `ServerSideApply=true`. */
export function isAppliedServerSide(set: unknown): boolean {
  return parentEntriesOf(set).some(isApply);
}
