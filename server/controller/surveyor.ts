import type { Clusters } from '../argocd/clusters';
import type { Member } from '../argocd/member';
import type { AppSet, Project } from '../argocd/set';
import { evaluateWindows } from '../argocd/windows';
import type { ParsedConfig } from '../config/config';
import { parseConfig } from '../config/parse';
import type { Plan } from '../plan/plan';
import { planWaves } from '../plan/plan-waves';
import type { Situation } from '../rollout/situation';
import type { Cache } from './cache';
import type { Inventory } from './inventory';

type Given = Pick<Situation, 'latest' | 'basis' | 'now' | 'watchingSince' | 'setting' | 'asked'>;

/** Puts one scope's situation together from the caches. It parses and plans again only when their inputs change. */
export class Surveyor {
  private parsing?: { syncset?: string; policy?: string; parsed: ParsedConfig };
  private planning?: { parsed: ParsedConfig; shape: object; clusters?: Clusters; plan?: Plan };

  constructor(
    private readonly inventory: Inventory,
    private readonly projects: Cache<Project>,
    private readonly scope: string,
  ) {}

  survey(given: Given): Situation {
    const { now, setting } = given;
    const { clusters } = setting;
    const { inventory, scope } = this;
    const set = inventory.sets.cache.get(scope);
    const { members, shape } = inventory.holdingsOf(scope);
    const { paused = false, held = new Set<string>() } = inventory.scopes.cache.get(scope) ?? {};
    const parsed = this.parse(set);
    if (this.planning?.parsed !== parsed || this.planning.shape !== shape || this.planning.clusters !== clusters) {
      const plan = parsed.config && planWaves(parsed.config, [...members.values()], setting);
      this.planning = { parsed, shape, clusters, plan };
    }
    return {
      ...given,
      scope,
      paused,
      held,
      set,
      parsed,
      members,
      plan: this.planning.plan,
      closedWindow: this.windowsAt(now),
    };
  }

  private parse(set: AppSet | undefined): ParsedConfig {
    const annotations = { syncset: set?.syncset, policy: set?.policy };
    if (!this.parsing || this.parsing.syncset !== annotations.syncset || this.parsing.policy !== annotations.policy) {
      this.parsing = { ...annotations, parsed: parseConfig(annotations) };
    }
    return this.parsing.parsed;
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
