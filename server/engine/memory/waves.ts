import type { Plan, WaveSettings } from '../../plan/placement/plan';
import { isRelease, type Basis, type FrozenMember, type FrozenWave } from '../model/rollout';
import type { Snapshot } from '../model/snapshot';
import { basesOf } from './inheritance';

/** A wave that is gone has proved nothing, so each plan remembers which waves are meant to have Applications. */

/** The plan's waves, and those that have gone with their Applications, as when a rule or a sync-wave is lost. */
export function withMemoryOfWaves(snapshot: Snapshot, plan: Plan): FrozenWave[] {
  // Here every candidate counts as changing, so a cap leaves no wave empty that has Applications.
  const { waves: uncapped } = snapshot.plan ?? plan;
  const filled = new Set(uncapped.filter(({ placements }) => placements.length > 0).map(({ weight }) => weight));
  const bases = basesOf(snapshot);
  const expected = new Map(bases.flatMap((basis) => stillExpected(basis, snapshot)));
  // A new lane that lacks a wave of the others may be made of a mistyped label.
  const isMissed = (weight: number): boolean =>
    bases.length === 0 && snapshot.plan?.filledInScope?.has(weight) === true;
  const waves = plan.waves.map((wave): FrozenWave => {
    const { weight, optional, placements } = wave;
    const isFilled = filled.has(weight) || placements.length > 0;
    return {
      ...settingsIn(wave),
      ...(!optional && (isFilled || expected.has(weight) || isMissed(weight)) && { expected: true }),
      ...(!optional && !isFilled && { empty: true }),
    };
  });

  const weights = new Set(waves.map(({ weight }) => weight));
  const lost = [...expected.values()].filter(({ wave }) => !weights.has(wave.weight));
  if (lost.length === 0) return waves;
  const placed = new Set(plan.waves.flatMap(({ placements }) => placements.map(({ member }) => member.name)));
  const gone = lost.filter(({ names }) => !names.some((name) => placed.has(name)));
  return [...waves, ...gone.map(({ wave }) => ({ ...wave, expected: true, empty: true }) as const)].sort(
    (a, b) => a.weight - b.weight,
  );
}

/** By weight, each with the names that it had. */
function stillExpected(basis: Basis, { sets }: Snapshot): [number, { wave: FrozenWave; names: string[] }][] {
  const { plan, progress } = basis;
  const present = new Set(sets.map(({ name }) => name));
  const members = plan.waves.map((): FrozenMember[] => []);
  for (const member of plan.members) members[member.wave ?? -1]?.push(member);
  const approved = plan.members.findLast((_, index) => progress[index]?.despiteEmpty)?.wave ?? 0;
  return plan.waves.flatMap((wave, index) => {
    const own = members[index] ?? [];
    const hasLeftScope = own.length > 0 && !own.some(({ set }) => present.has(set));
    const isExcused = wave.empty && index < approved && isRelease(basis);
    const names = own.map(({ name }) => name);
    // A plan of format 1 has no such mark.
    const isExpected = wave.expected ?? (own.length > 0 && !wave.optional);
    return isExpected && !hasLeftScope && !isExcused ? [[wave.weight, { wave, names }]] : [];
  });
}

export function settingsIn(wave: WaveSettings): WaveSettings {
  const { name, weight, maxParallel, waitFor, timeout, approval, maxFailures, bake, before, after } = wave;
  const { degradedTimeout, optional, approvers } = wave;
  return {
    name,
    weight,
    maxParallel,
    waitFor,
    timeout,
    degradedTimeout,
    optional,
    approval,
    ...(approvers && { approvers }),
    maxFailures,
    bake,
    before,
    after,
  };
}
