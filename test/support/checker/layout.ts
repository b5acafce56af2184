import type { FrozenPlan } from '../../../server/rollout/record';
import type { SimulatedFleet } from '../fleet-manifest';
import { declaredWave, type DeclaredWave } from './declared';

/** The index of a member that no rule takes, and that so goes before all others. */
export const UNLISTED = -1;
export const LEFT_OUT = Infinity;

/**
 * A rollout's waves under one version of the fleet. Whom `rules` take depends on what changes, so there the placement
 * is the plan's, and the guarantee Caps judges it.
 */
export class Layout {
  readonly waves: DeclaredWave[];
  private readonly byName: Map<string, DeclaredWave>;
  private readonly unlisted: DeclaredWave;

  constructor(
    readonly fleet: SimulatedFleet,
    plan: FrozenPlan,
  ) {
    const placed = plan.members.map(({ name, wave }) => ({ name, index: (plan.waves[wave]?.weight ?? LEFT_OUT) - 1 }));
    const placedAt = (wanted: number) => placed.filter(({ index }) => index === wanted).map(({ name }) => name);
    const names = fleet.rules?.map((_, index) => placedAt(index)) ?? fleet.waves;
    this.waves = names.map((each, index) => declaredWave(fleet, index, each));
    const leftOut = declaredWave(fleet, LEFT_OUT, fleet.rules ? placedAt(LEFT_OUT) : []);
    this.byName = new Map([...this.waves, leftOut].flatMap((wave) => wave.names.map((name) => [name, wave] as const)));
    const others = placed.map(({ name }) => name).filter((name) => !this.byName.has(name));
    this.unlisted = declaredWave(fleet, UNLISTED, others);
  }

  waveOf(name: string): DeclaredWave {
    return this.byName.get(name) ?? this.unlisted;
  }

  /** The waves that go before a member's. */
  before(name: string): DeclaredWave[] {
    return this.waves.slice(0, Math.max(0, this.waveOf(name).index));
  }
}
