import { isDeepStrictEqual } from 'node:util';
import { trimApplication, type Member } from '../argocd/member';
import { trimApplicationSet, type AppSet } from '../argocd/set';
import type { Cluster } from '../cluster/cluster';
import { trimRollout, trimScope, type Scope, type StoredRollout } from '../store/trim';
import { Mirror } from './mirror';

/** What belongs to one scope. */
export interface Holdings {
  /** By UID, without those that are being deleted. */
  members: Map<string, Member>;
  /** Replaced whenever the members change in a way that bears on the plan. */
  shape: object;
  /** By name. */
  rollouts: Map<string, StoredRollout>;
}

const NOTHING: Holdings = { members: new Map(), shape: {}, rollouts: new Map() };

/** All that is watched in one namespace, sorted by scope. Today a scope is one set, and has its name. */
export class Inventory {
  readonly applications: Mirror<'Application', Member>;
  readonly sets: Mirror<'ApplicationSet', AppSet>;
  readonly scopes: Mirror<'WaveScope', Scope>;
  readonly rollouts: Mirror<'WaveRollout', StoredRollout>;
  private readonly holdings = new Map<string, Holdings>();

  constructor(
    cluster: Cluster,
    readonly namespace: string,
    private readonly onChange: (scope: string) => void,
  ) {
    const byName = (before?: { name: string }, after = before): void => after && onChange(after.name);
    this.sets = new Mirror(cluster, 'ApplicationSet', namespace, trimApplicationSet, byName);
    this.scopes = new Mirror(cluster, 'WaveScope', namespace, trimScope, byName);
    this.applications = new Mirror(cluster, 'Application', namespace, trimApplication, (before, after) =>
      this.sortMember(before, after),
    );
    this.rollouts = new Mirror(cluster, 'WaveRollout', namespace, trimRollout, (before, after) => {
      if (before) this.change(before.object.spec.scope, ({ rollouts }) => rollouts.delete(before.name));
      if (after) this.change(after.object.spec.scope, ({ rollouts }) => rollouts.set(after.name, after));
    });
  }

  /** The Applications come last, so that they are at least as new as what any record says of them. */
  async relist(): Promise<void> {
    await Promise.all([this.sets.list(), this.scopes.list(), this.rollouts.list()]);
    await this.applications.list();
  }

  holdingsOf(scope: string): Readonly<Holdings> {
    return this.holdings.get(scope) ?? NOTHING;
  }

  private sortMember(before: Member | undefined, after: Member | undefined): void {
    const staysPut = isDeepStrictEqual(placeOf(before), placeOf(after));
    if (before?.set !== undefined && !staysPut) {
      this.change(before.set, (holdings) => {
        holdings.members.delete(before.uid);
        holdings.shape = {};
      });
    }
    if (after?.set !== undefined && !after.deleting) {
      this.change(after.set, (holdings) => {
        holdings.members.set(after.uid, after);
        if (!staysPut) holdings.shape = {};
      });
    }
  }

  private change(scope: string, edit: (holdings: Holdings) => unknown): void {
    const holdings = this.holdings.get(scope) ?? { members: new Map(), shape: {}, rollouts: new Map() };
    edit(holdings);
    if (holdings.members.size + holdings.rollouts.size > 0) this.holdings.set(scope, holdings);
    else this.holdings.delete(scope);
    this.onChange(scope);
  }
}

function placeOf(member: Member | undefined): unknown {
  return member && [member.uid, member.set, member.deleting, member.labels, member.syncWave, member.spec];
}
