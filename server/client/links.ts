/** Pages of the Argo CD UI, relative to where that is served. */
import { pathOf } from './http';
import { keyOf, type Target } from './target';

type Named = Pick<Target, 'namespace' | 'name'>;

export const OVERVIEW_PATH = 'waves';

/** The set's page, with its details open on the first tab that an extension has added. */
export function tabLink({ namespace, name }: Named): string {
  const query = { node: `argoproj.io/ApplicationSet/${namespace}/${name}/0`, tab: 'extension-0' };
  return pathOf(['applicationsets', namespace, name], query);
}

/** The same tab under the overview page, where it needs neither Argo CD 3.5 nor `get` on the ApplicationSet. */
export function overviewLink(set: Named): string {
  return pathOf([OVERVIEW_PATH], { set: keyOf(set) });
}

/** The set that an `overviewLink` names. */
export function setIn(search: string): Named | undefined {
  const named = new URLSearchParams(search).get('set') ?? '';
  const [, namespace, name] = /^([a-z0-9][a-z0-9-]*)\/([a-z0-9][a-z0-9.-]*)$/.exec(named) ?? [];
  return namespace && name ? { namespace, name } : undefined;
}
