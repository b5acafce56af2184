import type { Member } from '../argocd/member';
import type { Project } from '../argocd/set';
import { evaluateWindows } from '../argocd/windows';
import type { ScopeConfig } from '../config/scope-config';
import type { Plan, Setting } from '../plan/plan';
import { planScope } from '../plan/plan-waves';
import type { Situation } from '../rollout/situation';
import type { Cache } from './cache';
import type { Holdings, Inventory } from './inventory';
import type { Records } from './ledger';

type Given = Records & Pick<Situation, 'now' | 'watchingSince' | 'setting' | 'asked' | 'dependencies'>;

/** Puts one scope's situation together from the caches. It plans again only when the plan's inputs change. */
export class Surveyor {
  private planning?: { inputs: unknown[]; plan?: Plan };

  constructor(
    private readonly inventory: Inventory,
    private readonly projects: Cache<Project>,
    private readonly scope: string,
  ) {}

  survey({ unread, ...given }: Given): Situation {
    const { inventory, scope } = this;
    const { sets, parsed, moves } = inventory.roster.lineupOf(scope);
    const holdings = sets.map((set) => inventory.holdingsOf(set));
    const members = membersOf(holdings);
    return {
      ...given,
      scope,
      ...termsIn(inventory, scope),
      parsed,
      moves: { ...moves, joining: [...moves.joining, ...unread] },
      members,
      plan: this.plan(parsed, holdings, members, given.setting),
      closedWindow: this.windowsAt(given.now),
      hasSet: (name) => inventory.sets.cache.get(name)?.deleting === false,
      parentOf: (set) => inventory.parentOf(set),
    };
  }

  private plan(
    parsed: ScopeConfig,
    holdings: readonly Holdings[],
    members: Situation['members'],
    setting: Setting,
  ): Plan | undefined {
    const configs = parsed.config?.sets.values() ?? [];
    const inputs = [parsed.group, setting.clusters, ...configs, ...holdings.map(({ shape }) => shape)];
    const known = this.planning?.inputs;
    if (known?.length !== inputs.length || inputs.some((input, index) => input !== known[index])) {
      this.planning = { inputs, plan: planScope(parsed, [...members.values()], setting) };
    }
    return this.planning?.plan;
  }

  private windowsAt(now: number): Situation['closedWindow'] {
    const byProject = new Map<string, Situation['closedWindow']>();
    return (member: Member) => {
      const judge =
        byProject.get(member.project) ?? evaluateWindows(this.projects.get(member.project)?.windows ?? [], now);
      byProject.set(member.project, judge);
      return judge(member);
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

function membersOf(holdings: readonly Holdings[]): Situation['members'] {
  const [only] = holdings;
  return only && holdings.length === 1 ? only.members : new Map(holdings.flatMap(({ members }) => [...members]));
}
