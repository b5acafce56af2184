import { isMapping, valueAt } from '../common/fields';

/** What the `argocd` command prints has no kind, so its spec has to tell. */
export function kindOf(object: unknown): unknown {
  const has = (field: string): boolean => valueAt(object, ['spec', field]) !== undefined;
  if (!isMapping(object) || 'kind' in object) return valueAt(object, ['kind']);
  if (has('generators') && has('template')) return 'ApplicationSet';
  return has('destination') && has('project') ? 'Application' : undefined;
}

/** As `kubectl get` prints one, or Argo CD's API, which gives it no kind. */
export function isList(object: unknown): object is { items: unknown } {
  if (!isMapping(object) || !('items' in object)) return false;
  const { kind = 'List' } = object;
  return typeof kind === 'string' && kind.endsWith('List');
}
