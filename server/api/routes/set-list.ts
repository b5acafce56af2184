import type { Request } from 'express';
import { byName } from '../../common/text';
import { listQuery, type ListedSet, type ListQuery, type SetList } from '../../contract/set-list';
import type { ManagedScope } from '../../controller/controller';
import { redactView } from '../access/redact';
import type { Rights } from '../access/rights';
import { Standing } from '../access/standing';
import { needsPerson, rankOf, summaryOf, unreadSummaryOf } from '../view/listed-set';
import type { Sources } from './admission';
import { Refusal } from './refusal';

/** A name or a project that only a wildcard matches. */
const ANY = '*';

interface Row {
  /** `namespace/name` */
  name: string;
  /** In lower case. */
  searched: string;
  isUnread: boolean;
  set: ListedSet;
}

export function listQueryIn({ query }: Request): ListQuery {
  const { data, error } = listQuery.safeParse(query);
  if (data) return data;
  const faults = error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`);
  throw new Refusal('bad-request', `The query is not valid. ${faults.join('; ')}.`);
}

/** Lists the managed sets. A poll makes a view only of those that have changed since that caller last asked. */
export class SetLister {
  private readonly rows = new WeakMap<object, WeakMap<Rights, Row[]>>();

  constructor(private readonly controller: Sources['controller']) {}

  list(rights: Rights, query: ListQuery): SetList {
    const all = this.controller.managedScopes().flatMap((scope) => this.rowsOf(scope, rights));
    const words = query.search?.toLowerCase().split(/\s+/) ?? [];
    const matching = all
      .filter(
        ({ set, searched }) =>
          (!query.needsPerson || needsPerson(set)) && words.every((word) => searched.includes(word)),
      )
      .sort((a, b) => rankOf(a.set) - rankOf(b.set) || byName(a, b));
    const { limit = matching.length, offset: asked = 0 } = query;
    const lastPage = Math.max(0, Math.ceil(matching.length / Math.max(1, limit)) - 1) * limit;
    const offset = asked < matching.length ? asked : lastPage;
    return {
      phase: 'Succeeded',
      sets: matching.slice(offset, offset + limit).map(({ set }) => set),
      offset,
      matching: matching.length,
      total: all.length,
      needPerson: all.filter(({ set }) => needsPerson(set)).length,
      unread: all.filter(({ isUnread }) => isUnread).length,
    };
  }

  private rowsOf(scope: ManagedScope, rights: Rights): Row[] {
    const byRights = this.rows.get(scope.edition) ?? new WeakMap<Rights, Row[]>();
    const rows = byRights.get(rights) ?? makeRows(this.controller, scope, rights);
    this.rows.set(scope.edition, byRights.set(rights, rows));
    return rows;
  }
}

/** A set is listed for what is its own. To see another set of its group is not enough. */
function makeRows(
  controller: Sources['controller'],
  { namespace, sets, isLoaded }: ManagedScope,
  rights: Rights,
): Row[] {
  const scope = { namespace, name: sets[0] ?? '' };
  const [members, related] = [controller.members(scope), controller.related(scope)];
  const sees = ({ name, project }: { name: string; project: string }): boolean =>
    rights.may('get', { namespace, name, project });

  const filled = new Set(members.map(({ set }) => set));
  const seen = new Set(members.filter(sees).map(({ set }) => set));
  for (const { name, project = ANY } of related.sets) {
    const parent = related.parents.get(name);
    if ((parent && sees(parent)) || (!filled.has(name) && sees({ name: ANY, project }))) seen.add(name);
  }
  const visible = sets.filter((name) => seen.has(name));

  const whole = visible[0] === undefined ? undefined : controller.view({ namespace, name: visible[0] });
  if (!whole) return [];
  const view = redactView(new Standing(rights, whole, members, related));
  const isUnread = !isLoaded && ![view, ...(view.lanes ?? [])].some(({ reason }) => reason.code === 'BackendError');
  const summary = isUnread ? unreadSummaryOf(view) : summaryOf(view);
  const shared = [summary.group ?? '', ...(view.lanes ?? []).map(({ name }) => name)].join(' ');
  return visible.map((name) => ({
    name: `${namespace}/${name}`,
    searched: `${namespace}/${name} ${shared}`.toLowerCase(),
    isUnread,
    set: { namespace, name, ...summary },
  }));
}
