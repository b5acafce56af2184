import { laneObjectName } from '../../../server/plan/lanes';
import type { Command } from '../../../server/contract/commands';
import { clusterNameOf } from '../fleet-clusters';
import type { SimulatedFleet } from '../fleet-manifest';
import type { Checker } from './checker';
import type { TimedFact } from './facts';

/** Read without the backend's planner. */
export function laneIn(fleet: SimulatedFleet, name: string): string {
  const { by } = fleet.policy.lanes as { by: string };
  return by === 'cluster' ? (clusterNameOf(fleet, name) ?? 'in-cluster') : (fleet.labels?.[name]?.[by] ?? '');
}

/**
 * Each guarantee holds per lane, so each lane has a checker that is told of that lane alone. Once an Application has changed
 * its lane, only Content is judged, within the lanes as they first were. That takes one set that has had its lanes from the
 * start: of any other with lanes, the test has to judge.
 */
export class Checkers {
  readonly whole: Checker;
  private readonly byLane = new Map<string, Checker>();
  private readonly homes = new Map<string, string>();
  /** All that has happened, for a lane that comes later. */
  private log: TimedFact[] | undefined = [];
  private mode: 'whole' | 'lanes' | 'none' = 'whole';
  private set?: string;
  private hasMoved = false;

  constructor(private readonly create: () => Checker) {
    this.whole = create();
  }

  violations() {
    return [this.whole, ...this.byLane.values()].flatMap(({ violations }) => violations);
  }

  unjudged() {
    return this.mode === 'none' ? [] : [this.whole, ...this.byLane.values()].flatMap((each) => each.unjudged());
  }

  observe(fact: TimedFact) {
    if (fact.type === 'fleet') this.sort(fact.set, fact.fleet);
    if (this.mode === 'whole') this.whole.observe(fact);
    if (this.mode === 'lanes') for (const lane of this.byLane.keys()) this.tell(lane, fact);
    if (this.mode === 'none' || (this.mode === 'whole' && fact.type === 'fleet')) this.log = undefined;
    this.log?.push(fact);
  }

  private sort(set: string, fleet: SimulatedFleet | undefined) {
    const isSplit = fleet?.policy?.lanes !== undefined;
    if (this.mode === 'whole' && !isSplit) return;
    this.set ??= set;
    const lanes = isSplit ? fleet.waves.flat().map((name) => [name, laneIn(fleet, name)]) : [];
    this.hasMoved ||= !isSplit || lanes.some(([name, lane]) => (this.homes.get(name) ?? lane) !== lane);
    this.mode = !this.log || set !== this.set ? 'none' : 'lanes';
    if (this.mode === 'none') return;
    for (const [name, lane] of lanes) if (!this.homes.has(name)) this.homes.set(name, lane);
    for (const lane of new Set(this.homes.values())) {
      if (this.byLane.has(lane)) continue;
      this.byLane.set(lane, this.create());
      for (const fact of this.log) this.tell(lane, fact);
    }
  }

  private tell(lane: string, fact: TimedFact) {
    const share = this.shareOf(lane, fact);
    this.byLane.get(lane).isContentOnly = this.hasMoved;
    if (share) this.byLane.get(lane).observe(share);
  }

  private shareOf(lane: string, fact: TimedFact): TimedFact | undefined {
    const isOwn = (name: string) => this.homes.get(name) === lane;
    const isOwnRollout = (name: string) =>
      this.hasMoved || name.replace(/-\d+$/, '') === laneObjectName(this.set, lane);
    const isMeant = (command: Command & { application?: string }) => {
      if (command.application !== undefined) return isOwn(command.application);
      if (command.lane !== undefined) return this.hasMoved || command.lane === lane;
      return ['pause', 'resume'].includes(command.action) || !command.rollout || isOwnRollout(command.rollout);
    };
    switch (fact.type) {
      case 'fleet': {
        if (!fact.fleet) return fact;
        const { waves, rules } = fact.fleet;
        const own = rules?.map((rule) => ({
          ...rule,
          ...(rule.applications && { applications: rule.applications.filter(isOwn) }),
        }));
        return { ...fact, fleet: { ...fact.fleet, waves: waves.map((names) => names.filter(isOwn)), rules: own } };
      }
      case 'scope': {
        const { spec = {} } = fact.object;
        const paused = spec.paused || spec.pausedLanes?.includes(lane);
        return { ...fact, object: { ...fact.object, spec: { ...spec, paused } } };
      }
      case 'lane':
      case 'rollout':
      case 'copy':
        return this.hasMoved || (fact.object.spec.lane ?? '') === lane ? fact : undefined;
      case 'asked':
      case 'acknowledged':
        return isMeant(fact.command) ? fact : undefined;
      case 'called':
      case 'answered':
        return !fact.call.rollout || isOwnRollout(fact.call.rollout) ? fact : undefined;
      default:
        return fact.type !== 'cluster' && 'name' in fact && this.homes.has(fact.name) && !isOwn(fact.name)
          ? undefined
          : fact;
    }
  }
}
