import type { Member } from '../../argocd/application/member';
import { closureOf, evaluateWindows } from '../../argocd/project/windows';
import type { ScopeConfig } from '../../config/scope-config';
import type { Snapshot } from '../../engine/model/snapshot';
import type { Placement, Plan, Setting } from '../../plan/placement/plan';
import { planScope } from '../../plan/plan-waves';
import type { NamespaceCache, SetMembers } from '../cache/namespace-cache';
import type { ProjectCache } from '../cache/projects';
import type { Records } from '../records/records';

type Given = Records & Pick<Snapshot, 'now' | 'watchingSince' | 'setting' | 'asked' | 'dependencies'>;

/** Puts one scope's snapshot together from the caches. It plans again only when the plan's inputs change. */
export class SnapshotBuilder {
  private planning?: { inputs: unknown[]; plan?: Plan; placements: Map<string, Placement> };
  private gathered?: { inputs: unknown[]; members: Map<string, Member> };

  constructor(
    private readonly caches: NamespaceCache,
    private readonly projects: ProjectCache,
    private readonly scope: string,
  ) {}

  snapshot({ unread, ...given }: Given): Snapshot {
    const { caches, scope } = this;
    const { sets, parsed, moves } = caches.scopeIndex.membershipOf(scope);
    const setMembers = sets.map((set) => caches.membersOfSet(set));
    const members = this.gather();
    return {
      ...given,
      scope,
      allowance: Infinity,
      ...termsIn(caches, scope),
      parsed,
      moves: { ...moves, joining: [...moves.joining, ...unread] },
      members,
      plan: this.plan(parsed, setMembers, members, given.setting),
      closedWindow: this.windowsAt(given.now, given.setting),
      sentRefreshes: caches.sentRefreshes.of,
      hasSet: (name) => caches.sets.cache.get(name)?.deleting === false,
      parentOf: (set) => caches.parentOf(set),
    };
  }

  /** The members of all its sets in one map, which is kept up to date and not made anew. */
  private gather(): Snapshot['members'] {
    const { caches } = this;
    const membership = caches.scopeIndex.membershipOf(this.scope);
    const setMembers = membership.sets.map((set) => caches.membersOfSet(set));
    const inputs = [membership, ...setMembers.map(({ shape }) => shape)];
    if (!this.gathered || !areSame(inputs, this.gathered.inputs)) {
      this.gathered = { inputs, members: membersOf(setMembers) };
    }
    for (const { members, changed } of setMembers) {
      for (const uid of changed) {
        const member = members.get(uid);
        if (member) this.gathered.members.set(uid, member);
        // Otherwise the plan would keep a second version of every member alive.
        const placement = this.planning?.placements.get(uid);
        if (member && placement) placement.member = member;
      }
      changed.clear();
    }
    return this.gathered.members;
  }

  private plan(
    parsed: ScopeConfig,
    setMembers: readonly SetMembers[],
    members: Snapshot['members'],
    setting: Setting,
  ): Plan | undefined {
    const configs = parsed.config?.sets.values() ?? [];
    const inputs = [parsed.group, setting.clusters, ...configs, ...setMembers.map(({ shape }) => shape)];
    if (!this.planning || !areSame(inputs, this.planning.inputs)) {
      const plan = planScope(parsed, [...members.values()], setting);
      const placements = plan ? [...plan.waves.flatMap((wave) => wave.placements), ...plan.leftOut] : [];
      this.planning = { inputs, plan, placements: new Map(placements.map((each) => [each.member.uid, each])) };
    }
    return this.planning.plan;
  }

  private windowsAt(now: number, { clusters }: Setting): Snapshot['closedWindow'] {
    const byProject = new Map<string, Snapshot['closedWindow']>();
    return (member: Member) => {
      const judge = byProject.get(member.project) ?? evaluateWindows(this.projects.windowsOf(member.project), now);
      byProject.set(member.project, judge);
      return closureOf(clusters?.(member.destination)) ?? judge(member);
    };
  }
}

/** What people have said of whether we may write. */
export type Terms = Pick<Snapshot, 'sets' | 'paused' | 'pausedBy' | 'wasScopeDeleted' | 'held'>;

export function termsIn(caches: NamespaceCache, scope: string): Terms {
  const objects = caches.scopeObjectsOf(scope);
  const { name: pausedBy, wasDeleted } = objects.find(({ paused }) => paused) ?? {};
  return {
    sets: caches.scopeIndex.membershipOf(scope).sets.flatMap((set) => caches.sets.cache.get(set) ?? []),
    paused: pausedBy !== undefined,
    pausedBy,
    wasScopeDeleted: wasDeleted,
    held: new Set(objects.flatMap(({ held }) => [...held])),
  };
}

export function areSame(inputs: readonly unknown[], known: readonly unknown[]): boolean {
  return inputs.length === known.length && inputs.every((input, index) => input === known[index]);
}

function membersOf(setMembers: readonly SetMembers[]): Map<string, Member> {
  const [only] = setMembers;
  return only && setMembers.length === 1 ? only.members : new Map(setMembers.flatMap(({ members }) => [...members]));
}
