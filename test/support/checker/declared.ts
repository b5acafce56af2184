import type { Application } from '../../../server/argocd/objects';
import { milliseconds } from '../../../server/demo/time';
import type { SimulatedFleet } from '../fleet-manifest';
import { weightOf } from '../fleet-sets';

export interface DeclaredCheck {
  webhook?: string;
  prometheus?: string;
  query?: string;
  min?: number;
  max?: number;
  failureLimit?: number;
}

/** What a Fleet asks for, read without the backend's parser or planner. */
export interface DeclaredWave {
  index: number;
  weight: number;
  names: string[];
  waitFor: string;
  maxParallel: number;
  maxFailures: number;
  timeout: number;
  approval: boolean;
  bake: number;
  before: DeclaredCheck[];
  after: DeclaredCheck[];
  /** A setting for which two sets give different values. */
  disputed?: string;
}

type Settings = Record<string, unknown>;

/** These have one spelling for each value, so two that read differently are different. */
const COMPARED = ['maxParallel', 'waitFor', 'approval', 'maxFailures'];

/** What one set asks of the wave, or of the rule, with this index. */
export function settingsAt(fleet: SimulatedFleet, index: number): Settings {
  const own = fleet.style === 'syncWave' ? undefined : fleet.settings?.[index];
  // Of annotations given as text the checker knows only the order, and what `policy` repeats.
  const isUnknown = /waitFor/.test(Object.values(fleet.annotations ?? {}).join());
  return { ...fleet.policy, ...own, isUnknown };
}

/** `wishes` has the settings of each set that has a share in the wave. A percentage is of `size`. */
export function declaredWave(
  place: Pick<DeclaredWave, 'index' | 'weight' | 'names'>,
  wishes: Settings[],
  size = place.names.length,
): DeclaredWave {
  const given = (key: string) => wishes.map((wish) => wish[key]).filter((value) => value !== undefined);
  const settings = Object.fromEntries(wishes.flatMap(Object.keys).map((key) => [key, given(key)[0]]));
  const bake = milliseconds(String(settings.bake ?? '0s'));
  return {
    ...place,
    disputed: COMPARED.find((key) => new Set(given(key).map(String)).size > 1),
    waitFor:
      bake > 0
        ? 'healthy'
        : String(settings.waitFor ?? (wishes.some(({ isUnknown }) => isUnknown) ? 'applied' : 'healthy')),
    maxParallel: Math.max(1, countOf(settings.maxParallel ?? '100%', size)),
    maxFailures: countOf(settings.maxFailures ?? 0, size),
    timeout: milliseconds(String(settings.timeout ?? '30m')),
    approval: settings.approval === true,
    bake,
    before: [settings.before ?? []].flat() as DeclaredCheck[],
    after: [settings.after ?? []].flat() as DeclaredCheck[],
  };
}

export function declaredWeight(fleet: SimulatedFleet, index: number): number {
  return weightOf(fleet, index) * (fleet.style === 'labels' && !fleet.rules ? 10 : 1);
}

export function prunes({ policy, syncPolicy }: SimulatedFleet): boolean {
  return Boolean(policy?.prune ?? syncPolicy?.automated?.prune);
}

/** A count, or a percentage of `whole` rounded down. */
export function countOf(amount: unknown, whole: number): number {
  const number = parseInt(String(amount));
  return String(amount).endsWith('%') ? Math.floor((whole * number) / 100) : number;
}

/** Whether the backend may write to the set and its Applications. */
export function isOptedIn(fleet: SimulatedFleet | undefined): boolean {
  if (!fleet || fleet.managed === false || fleet.rollingSync || fleet.policy?.mode === 'observe') return false;
  return (
    !fleet.annotations ||
    Object.values(fleet.annotations).some((text) => !/^\s*(\{\s*\}|\[\s*\])?\s*$/.test(text ?? ''))
  );
}

export function wantsSelfHeal(fleet: SimulatedFleet | undefined, { spec }: Application): boolean {
  return (fleet?.policy?.selfHeal ?? spec.syncPolicy?.automated?.selfHeal) === true;
}
