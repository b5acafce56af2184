import type { FrozenPlan } from '../../../server/engine/model/rollout';
import type { SimulatedFleet } from '../fleet-manifest';
import { declaredWave, declaredWeight, prunes, settingsAt, type DeclaredWave } from './declared';

/** The index, and the weight, of a member that no rule takes, and that so goes before all others. */
export const UNLISTED = -1;
export const LEFT_OUT = Infinity;

/** The Applications that the rule with this index may take. */
type MayMatch = (fleet: SimulatedFleet, index: number) => string[];

/**
 * One set's share of a rollout, by the indexes of its own waves or rules. Whom `rules` take depends on what changes, so
 * there the placement is the plan's, and the guarantee Caps judges it.
 */
export class Share {
  readonly waves: { index: number; weight: number; names: string[]; size: number }[];
  readonly leftOut: string[];
  private readonly indexes: Map<string, number>;

  constructor(
    readonly set: string,
    readonly fleet: SimulatedFleet,
    plan: FrozenPlan,
    mayMatch: MayMatch,
  ) {
    const placedAt = (weight: number) =>
      plan.members
        .filter((member) => member.set === set && (plan.waves[member.wave]?.weight ?? LEFT_OUT) === weight)
        .map(({ name }) => name);
    this.waves = (fleet.rules ?? fleet.waves).map((_, index) => {
      const weight = declaredWeight(fleet, index);
      const names = fleet.rules ? placedAt(weight) : fleet.waves[index];
      // A catch-up's plan has only some of its wave.
      const whole = fleet.rules && plan.catchesUpAfter ? mayMatch(fleet, index) : names;
      return { index, weight, names, size: whole.length };
    });
    this.leftOut = fleet.rules ? placedAt(LEFT_OUT) : [];
    const all = [...this.waves, { index: LEFT_OUT, names: this.leftOut }];
    this.indexes = new Map(all.flatMap(({ index, names }) => names.map((name) => [name, index] as const)));
  }

  indexOf(name: string): number {
    return this.indexes.get(name) ?? UNLISTED;
  }
}

/** A rollout's waves under one version of each of its sets. Those of equal weight are one wave. */
export class Layout {
  readonly waves: DeclaredWave[];
  private readonly byName: Map<string, DeclaredWave>;
  private readonly owners: Map<string, Share>;
  private readonly unlisted: DeclaredWave;

  constructor(
    readonly shares: Share[],
    private readonly plan: FrozenPlan,
  ) {
    const all = shares.flatMap(({ fleet, waves }) =>
      // Without rules, a wave that has none of the set's Applications is none of its business.
      waves.map((wave) => ({ ...wave, fleet, hasSay: fleet.style !== 'syncWave' || wave.names.length > 0 })),
    );
    const weights = [...new Set(all.map(({ weight }) => weight))].sort((a, b) => a - b);
    this.waves = weights.map((weight, index) => {
      const own = all.filter((wave) => wave.weight === weight && wave.hasSay);
      const wishes = own.map((wave) => settingsAt(wave.fleet, wave.index));
      const size = own.reduce((sum, wave) => sum + wave.size, 0);
      return declaredWave({ index, weight, names: own.flatMap(({ names }) => names) }, wishes, size);
    });
    const outside = (index: number, names: string[]) =>
      declaredWave(
        { index, weight: index, names },
        shares.map(({ fleet }) => settingsAt(fleet, index)),
      );
    const leftOut = outside(
      LEFT_OUT,
      shares.flatMap((share) => share.leftOut),
    );
    this.byName = new Map([...this.waves, leftOut].flatMap((wave) => wave.names.map((name) => [name, wave] as const)));
    this.unlisted = outside(
      UNLISTED,
      plan.members.map(({ name }) => name).filter((name) => !this.byName.has(name)),
    );
    this.owners = new Map([
      ...plan.members.map(({ name, set }) => [name, shares.find((share) => share.set === set)] as const),
      ...shares.flatMap((share) => share.fleet.waves.flat().map((name) => [name, share] as const)),
    ]);
  }

  shareOf(name: string): Share {
    return this.owners.get(name) ?? this.shares[0];
  }

  waveOf(name: string): DeclaredWave {
    return this.byName.get(name) ?? this.unlisted;
  }

  waveAt(weight: number): DeclaredWave | undefined {
    return this.waves.find((wave) => wave.weight === weight);
  }

  /** What it takes for a member to pass. */
  termsOf(name: string) {
    return { waitFor: this.waveOf(name).waitFor, prune: prunes(this.shareOf(name).fleet) };
  }

  /** The waves that go before a member's. None does in a catch-up, which the guarantee Sequence judges instead. */
  before(name: string): DeclaredWave[] {
    if (this.plan.catchesUpAfter) return [];
    return this.waves.slice(0, Math.max(0, this.waveOf(name).index));
  }
}

/** A layout for each way to take one version of every set. */
export function layoutsOf(
  versions: (readonly [string, SimulatedFleet[]])[],
  plan: FrozenPlan,
  mayMatch: MayMatch,
): Layout[] {
  let choices: Share[][] = [[]];
  for (const [set, fleets] of versions) {
    const shares = fleets.map((fleet) => new Share(set, fleet, plan, mayMatch));
    choices = choices.flatMap((chosen) => shares.map((share) => [...chosen, share]));
  }
  return choices.map((shares) => new Layout(shares, plan));
}
