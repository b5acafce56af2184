import { isDeepStrictEqual } from 'node:util';
import { afterGap, trimApplication, type Member } from '../argocd/member';
import { trimApplicationSet, type AppSet } from '../argocd/set';
import type { Cluster } from '../cluster/cluster';
import { trimRollout, trimScope, type Scope, type StoredRollout } from '../store/trim';
import { Mirror } from './mirror';
import { Roster } from './roster';

/** One set's Applications. */
export interface Holdings {
  /** By UID, without those that are being deleted. */
  members: Map<string, Member>;
  /** Replaced whenever the members change in a way that bears on the plan. */
  shape: object;
  /** The UIDs of the members that have a new version. The surveyor of the set's scope takes them out. */
  changed: Set<string>;
}

const noHoldings = (): Holdings => ({ members: new Map(), shape: {}, changed: new Set() });
const NOTHING = noHoldings();

/** All that is watched in one namespace, sorted by set and by scope. */
export class Inventory {
  readonly applications: Mirror<'Application', Member>;
  readonly sets: Mirror<'ApplicationSet', AppSet>;
  readonly scopes: Mirror<'WaveScope', Scope>;
  readonly rollouts: Mirror<'WaveRollout', StoredRollout>;
  readonly roster = new Roster();
  private readonly holdings = new Map<string, Holdings>();
  private readonly rolloutsByScope = new Map<string, Map<string, StoredRollout>>();
  private readonly parents = new Map<string, Member>();

  constructor(
    cluster: Cluster,
    readonly namespace: string,
    private readonly onChange: (scope: string) => void,
  ) {
    const enrol = (before?: { name: string }, after = before): void => {
      if (!after) return;
      const { name } = after;
      const scopes = this.roster.update(name, this.sets.cache.get(name), this.scopes.cache.get(name));
      for (const scope of new Set(scopes)) onChange(scope);
    };
    this.sets = new Mirror(cluster, 'ApplicationSet', namespace, trimApplicationSet, enrol);
    this.scopes = new Mirror(cluster, 'WaveScope', namespace, trimScope, enrol);
    this.applications = new Mirror(
      cluster,
      'Application',
      namespace,
      trimApplication,
      (before, after) => {
        this.sortMember(before, after);
        this.sortParent(before, after);
      },
      afterGap,
    );
    this.rollouts = new Mirror(cluster, 'WaveRollout', namespace, trimRollout, (before, after) => {
      if (before) this.changeRollouts(before.object.spec.scope, (rollouts) => rollouts.delete(before.name));
      if (after) this.changeRollouts(after.object.spec.scope, (rollouts) => rollouts.set(after.name, after));
    });
  }

  /** The Applications come last, so that they are at least as new as what any record says of them. */
  async relist(): Promise<void> {
    await Promise.all([this.sets.list(), this.scopes.list(), this.rollouts.list()]);
    await this.applications.list();
  }

  holdingsOf(set: string): Readonly<Holdings> {
    return this.holdings.get(set) ?? NOTHING;
  }

  /** The members of the set's scope. */
  membersBeside(set: string): Member[] {
    const { sets } = this.roster.lineupOf(this.roster.scopeOf(set));
    return sets.flatMap((name) => [...this.holdingsOf(name).members.values()]);
  }

  /** Newest first. */
  rolloutsOf(scope: string): StoredRollout[] {
    const rollouts = [...(this.rolloutsByScope.get(scope)?.values() ?? [])];
    return rollouts.sort((a, b) => b.object.spec.number - a.object.spec.number);
  }

  /** The scope's WaveScope, and then in a group those of its sets. */
  scopeObjectsOf(scope: string): Scope[] {
    const { sets, moves } = this.roster.lineupOf(scope);
    return [...new Set([scope, ...sets, ...moves.leaving])].flatMap((name) => this.scopes.cache.get(name) ?? []);
  }

  /** Whether a set that has moved still needs this rollout. */
  isInherited({ uid }: StoredRollout): boolean {
    return this.scopes.cache.all().some(({ inherits }) => inherits?.uid === uid);
  }

  parentOf(set: string): Member | undefined {
    return this.parents.get(set);
  }

  private sortMember(before: Member | undefined, after: Member | undefined): void {
    const staysPut = isDeepStrictEqual(placeOf(before), placeOf(after));
    if (before?.set !== undefined && !staysPut) {
      this.changeMembers(before.set, (holdings) => {
        holdings.members.delete(before.uid);
        holdings.changed.delete(before.uid);
        holdings.shape = {};
      });
      this.onChange(this.roster.scopeOf(before.set));
    }
    if (after?.set !== undefined && !after.deleting) {
      this.changeMembers(after.set, (holdings) => {
        holdings.members.set(after.uid, after);
        holdings.changed.add(after.uid);
        if (!staysPut) holdings.shape = {};
      });
      // Argo CD writes to each Application whenever it polls, mostly nothing that we keep.
      const isNews = !isDeepStrictEqual({ ...before, resourceVersion: after.resourceVersion }, after);
      if (isNews) this.onChange(this.roster.scopeOf(after.set));
    }
  }

  private sortParent(before: Member | undefined, after: Member | undefined): void {
    if (!before?.children && !after?.children) return;
    const [were, are] = [before?.children ?? [], after?.children ?? []];
    for (const { name } of were) if (this.parents.get(name) === before) this.parents.delete(name);
    for (const { name } of are) if (after && !after.deleting) this.parents.set(name, after);
    for (const scope of new Set([...were, ...are].map(({ name }) => this.roster.scopeOf(name)))) this.onChange(scope);
  }

  private changeMembers(set: string, edit: (holdings: Holdings) => unknown): void {
    const holdings = this.holdings.get(set) ?? noHoldings();
    edit(holdings);
    if (holdings.members.size > 0) this.holdings.set(set, holdings);
    else this.holdings.delete(set);
  }

  private changeRollouts(scope: string, edit: (rollouts: Map<string, StoredRollout>) => unknown): void {
    const rollouts = this.rolloutsByScope.get(scope) ?? new Map<string, StoredRollout>();
    edit(rollouts);
    if (rollouts.size > 0) this.rolloutsByScope.set(scope, rollouts);
    else this.rolloutsByScope.delete(scope);
    this.onChange(scope);
  }
}

function placeOf(member: Member | undefined): unknown {
  return member && [member.uid, member.set, member.deleting, member.labels, member.syncWave, member.spec];
}
