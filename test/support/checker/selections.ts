import { clusterNameOf } from '../fleet-clusters';
import type { SimulatedFleet } from '../fleet-manifest';
import type { Conditions, FleetRule, Labels } from '../world';
import type { History } from './history';
import { seatOf } from './records';
import type { Constellation } from './sets';
import { Timeline } from './timeline';

interface Defer {
  selector?: { matchLabels: Conditions };
  clusters?: { selector: { matchLabels: Conditions } };
}

/** Who is selected by labels. Labels change, so each answer lists every verdict that was right at some time. */
export class Selections {
  private readonly clusters = new Map<string, Timeline<Labels>>();

  constructor(private readonly history: Pick<History, 'sets' | 'member' | 'setOf' | 'people' | 'rollouts'>) {}

  label(cluster: string, labels: Labels, at: number) {
    if (this.clusters.has(cluster)) this.clusters.get(cluster).set(at, labels);
    else this.clusters.set(cluster, new Timeline(labels));
  }

  matches(fleet: SimulatedFleet, rule: FleetRule, name: string, since: number, until = Infinity): boolean[] {
    if (rule.applications && !rule.applications.includes(name)) return [false];
    const ofMember = this.history.member(name).labels.during(since, until);
    const ofCluster = this.clusters.get(clusterNameOf(fleet, name))?.during(since, until) ?? [{}];
    return ofMember.flatMap((own) => ofCluster.map((its) => meet(own, rule.labels) && meet(its, rule.clusters)));
  }

  deferrals(name: string, since: number): boolean[] {
    const set = this.history.setOf(name);
    return this.history.sets.during(since).flatMap((sets) => {
      const defer: Defer = sets.policyOf(sets.scopeOf(set)).defer;
      if (this.mayBeUnregistered(sets.fleets.get(set), name, since)) return [true, false];
      if (this.mayBeBlocked(sets, set)) return [true, false];
      if (!defer) return false;
      const rule = { labels: defer.selector?.matchLabels, clusters: defer.clusters?.selector.matchLabels };
      return this.matches(sets.fleets.get(set), rule, name, since);
    });
  }

  /** Whether anything has ever been amiss in a set that it depends on with `per`. */
  private mayBeBlocked(sets: Constellation, set: string): boolean {
    const { history } = this;
    const isAmiss = (name: string) =>
      history.member(name).wasTroubled ||
      history.people.log.some(({ command }) => 'application' in command && command.application === name) ||
      [...history.rollouts.values()].some((rollout) => seatOf(rollout, name)?.state === 'failed');
    return sets
      .dependenciesOf(sets.scopeOf(set), ({ per }) => per !== undefined)
      .flatMap((other) => sets.setsOf(sets.scopeOf(other)))
      .some((other) => sets.fleets.get(other).waves.flat().some(isAmiss));
  }

  private mayBeUnregistered(fleet: SimulatedFleet | undefined, name: string, since: number): boolean {
    const cluster = fleet && clusterNameOf(fleet, name);
    const labels = this.clusters.get(cluster);
    return labels ? labels.during(since).includes(undefined) : fleet?.clusters?.[cluster]?.unregistered === true;
  }
}

function meet(labels: Labels = {}, conditions: Conditions = {}): boolean {
  return Object.entries(conditions).every(([key, wanted]) =>
    typeof wanted === 'object' ? labels[key] !== wanted.not : labels[key] === String(wanted),
  );
}
