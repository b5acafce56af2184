import type { Member } from '../../argocd/application/member';
import { append, areSame } from '../../common/lists';
import type { ScopeConfig } from '../../config/scope-config';
import { keepsMembers, sortIntoLanes, type Lane, type LaneRecords } from '../../engine/memory/lanes';
import type { Snapshot } from '../../engine/model/snapshot';
import { DEFAULT_LANE, laneOf } from '../../plan/lanes';
import type { Placement, Plan, Setting } from '../../plan/placement/plan';
import { planScope } from '../../plan/plan-waves';
import type { NamespaceCache, SetMembers } from '../cache/namespace-cache';
import type { Membership } from '../cache/scope-index';

/** A scope's members in their lanes, with the plan of each. */
export interface Sorted {
  /** Of all lanes together. */
  members: Snapshot['members'];
  plan?: Plan;
  /** Only those that have members. */
  lanes: ReadonlyMap<string, Lane>;
}

/** Sorts one scope's members into lanes, and plans them. It does either again only when its inputs change. */
export class LaneIndex {
  private gathered?: { inputs: unknown[]; members: Map<string, Member> };
  private planning?: { inputs: unknown[]; plan?: Plan; placements: Map<string, Placement> };
  private sorting?: { inputs: unknown[]; lanes: Map<string, Lane>; byMember: Map<string, string[]> };
  private bearing?: { records: readonly LaneRecords[]; parts: unknown[] };

  constructor(
    private readonly caches: NamespaceCache,
    private readonly scope: string,
  ) {}

  sorted(records: readonly LaneRecords[], setting: Setting): Sorted {
    const membership = this.caches.scopeIndex.membershipOf(this.scope);
    const setMembers = membership.sets.map((set) => this.caches.membersOfSet(set));
    const shapes = setMembers.map(({ shape }) => shape);
    const members = this.gather(setMembers, [membership, ...shapes]);
    const plan = this.plan(membership.parsed, shapes, members, setting);
    return { members, plan, lanes: this.sort(membership, records, setting, members) };
  }

  /** The lanes that had this member when they were last sorted. Undefined if that is not known. */
  lanesOf(uid: string): readonly string[] | undefined {
    return this.sorting?.byMember.get(uid);
  }

  /** The members of all its sets in one map, which is kept up to date and not made anew. So are those of the lanes. */
  private gather(setMembers: readonly SetMembers[], inputs: unknown[]): Map<string, Member> {
    if (!this.gathered || !areSame(inputs, this.gathered.inputs))
      this.gathered = { inputs, members: membersOf(setMembers) };
    for (const { members, changed } of setMembers) {
      for (const uid of changed) {
        const member = members.get(uid);
        if (!member) continue;
        this.gathered.members.set(uid, member);
        for (const lane of this.lanesOf(uid) ?? []) this.sorting?.lanes.get(lane)?.members.set(uid, member);
        // Otherwise the plan would keep a second version of every member alive.
        const placement = this.planning?.placements.get(uid);
        if (placement) placement.member = member;
      }
      changed.clear();
    }
    return this.gathered.members;
  }

  private plan(
    parsed: ScopeConfig,
    shapes: readonly object[],
    members: Snapshot['members'],
    setting: Setting,
  ): Plan | undefined {
    const inputs = [
      parsed.group,
      setting.clusters,
      setting.endpoints,
      setting.mayUse,
      ...(parsed.config?.sets.values() ?? []),
      ...shapes,
    ];
    if (!this.planning || !areSame(inputs, this.planning.inputs)) {
      const plan = planScope(parsed, [...members.values()], setting);
      const placements = plan ? [...plan.waves.flatMap((wave) => wave.placements), ...plan.leftOut] : [];
      this.planning = { inputs, plan, placements: new Map(placements.map((each) => [each.member.uid, each])) };
    }
    return this.planning.plan;
  }

  private sort(
    { parsed, sets }: Membership,
    records: readonly LaneRecords[],
    { clusters }: Setting,
    members: Map<string, Member>,
  ): Map<string, Lane> {
    const { lanes: split } = parsed.config?.policy ?? {};
    if (!split && records.every(({ lane, former }) => lane === DEFAULT_LANE && former.length === 0)) {
      this.sorting = undefined;
      return new Map([[DEFAULT_LANE, { members, arrived: new Map() }]]);
    }
    const voidUpTo = new Map(sets.map((set) => [set, this.caches.scopes.cache.get(set)?.inherits?.after ?? -1]));
    const inputs = [this.gathered, this.planning, ...voidUpTo.values(), this.bearingOf(records)];
    if (this.sorting && areSame(inputs, this.sorting.inputs)) return this.sorting.lanes;

    // An error in the annotations must not join the lanes, whose rollouts go on.
    const isUnknown = parsed.managed && (!parsed.config || (split && this.planning?.plan?.lanes === undefined));
    const lanes = sortIntoLanes(members.values(), records, {
      laneOf: (member) => (isUnknown ? undefined : split ? laneOf(member, split.by, clusters) : DEFAULT_LANE),
      voidUpTo: ({ set = '' }) => voidUpTo.get(set) ?? -1,
    });
    const byMember = new Map<string, string[]>();
    for (const [name, lane] of lanes) for (const uid of lane.members.keys()) append(byMember, uid, name);
    this.sorting = { inputs, lanes, byMember };
    return lanes;
  }

  /** The same object until the records may move a member. The progress of an open rollout does not. */
  private bearingOf(records: readonly LaneRecords[]): object {
    if (this.bearing?.records === records) return this.bearing.parts;
    const parts = records.flatMap((own) =>
      own.basis ? [keepsMembers(own) ? own.basis.plan : own.basis, own.former] : [],
    );
    this.bearing = { records, parts: this.bearing && areSame(parts, this.bearing.parts) ? this.bearing.parts : parts };
    return this.bearing.parts;
  }
}

function membersOf(setMembers: readonly SetMembers[]): Map<string, Member> {
  const [only] = setMembers;
  return only && setMembers.length === 1 ? only.members : new Map(setMembers.flatMap(({ members }) => [...members]));
}
