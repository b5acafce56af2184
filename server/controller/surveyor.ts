import type { Member } from '../argocd/member';
import { closureOf, evaluateWindows } from '../argocd/windows';
import type { ScopeConfig } from '../config/scope-config';
import type { Placement, Plan, Setting } from '../plan/plan';
import { planScope } from '../plan/plan-waves';
import type { Situation } from '../rollout/situation';
import type { Holdings, Inventory } from './inventory';
import type { Records } from './ledger';
import type { ProjectBook } from './project-book';

type Given = Records & Pick<Situation, 'now' | 'watchingSince' | 'setting' | 'asked' | 'dependencies'>;

/** Puts one scope's situation together from the caches. It plans again only when the plan's inputs change. */
export class Surveyor {
  private planning?: { inputs: unknown[]; plan?: Plan; placements: Map<string, Placement> };
  private gathered?: { inputs: unknown[]; members: Map<string, Member> };

  constructor(
    private readonly inventory: Inventory,
    private readonly projects: ProjectBook,
    private readonly scope: string,
  ) {}

  survey({ unread, ...given }: Given): Situation {
    const { inventory, scope } = this;
    const { sets, parsed, moves } = inventory.roster.lineupOf(scope);
    const holdings = sets.map((set) => inventory.holdingsOf(set));
    const members = this.gather();
    return {
      ...given,
      scope,
      allowance: Infinity,
      ...termsIn(inventory, scope),
      parsed,
      moves: { ...moves, joining: [...moves.joining, ...unread] },
      members,
      plan: this.plan(parsed, holdings, members, given.setting),
      closedWindow: this.windowsAt(given.now, given.setting),
      hasSet: (name) => inventory.sets.cache.get(name)?.deleting === false,
      parentOf: (set) => inventory.parentOf(set),
    };
  }

  /** The members of all its sets in one map, which is kept up to date and not made anew. */
  private gather(): Situation['members'] {
    const { inventory } = this;
    const lineup = inventory.roster.lineupOf(this.scope);
    const holdings = lineup.sets.map((set) => inventory.holdingsOf(set));
    const inputs = [lineup, ...holdings.map(({ shape }) => shape)];
    if (!this.gathered || !areSame(inputs, this.gathered.inputs)) {
      this.gathered = { inputs, members: membersOf(holdings) };
    }
    for (const { members, changed } of holdings) {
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
    holdings: readonly Holdings[],
    members: Situation['members'],
    setting: Setting,
  ): Plan | undefined {
    const configs = parsed.config?.sets.values() ?? [];
    const inputs = [parsed.group, setting.clusters, ...configs, ...holdings.map(({ shape }) => shape)];
    if (!this.planning || !areSame(inputs, this.planning.inputs)) {
      const plan = planScope(parsed, [...members.values()], setting);
      const placements = plan ? [...plan.waves.flatMap((wave) => wave.placements), ...plan.leftOut] : [];
      this.planning = { inputs, plan, placements: new Map(placements.map((each) => [each.member.uid, each])) };
    }
    return this.planning.plan;
  }

  private windowsAt(now: number, { clusters }: Setting): Situation['closedWindow'] {
    const byProject = new Map<string, Situation['closedWindow']>();
    return (member: Member) => {
      const judge = byProject.get(member.project) ?? evaluateWindows(this.projects.windowsOf(member.project), now);
      byProject.set(member.project, judge);
      return closureOf(clusters?.(member.destination)) ?? judge(member);
    };
  }
}

/** What people have said of whether we may write. */
export type Terms = Pick<Situation, 'sets' | 'paused' | 'pausedBy' | 'held'>;

export function termsIn(inventory: Inventory, scope: string): Terms {
  const objects = inventory.scopeObjectsOf(scope);
  const pausedBy = objects.find(({ paused }) => paused)?.name;
  return {
    sets: inventory.roster.lineupOf(scope).sets.flatMap((set) => inventory.sets.cache.get(set) ?? []),
    paused: pausedBy !== undefined,
    pausedBy,
    held: new Set(objects.flatMap(({ held }) => [...held])),
  };
}

export function areSame(inputs: readonly unknown[], known: readonly unknown[]): boolean {
  return inputs.length === known.length && inputs.every((input, index) => input === known[index]);
}

function membersOf(holdings: readonly Holdings[]): Map<string, Member> {
  const [only] = holdings;
  return only && holdings.length === 1 ? only.members : new Map(holdings.flatMap(({ members }) => [...members]));
}
