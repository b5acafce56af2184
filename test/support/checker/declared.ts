import type { Application } from '../../../server/argocd/objects';
import { milliseconds } from '../../../server/demo/time';
import type { SimulatedFleet } from '../fleet-manifest';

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
  names: string[];
  waitFor: string;
  maxParallel: number;
  maxFailures: number;
  timeout: number;
  prune: boolean;
  approval: boolean;
  bake: number;
  before: DeclaredCheck[];
  after: DeclaredCheck[];
}

export function declaredWave(fleet: SimulatedFleet, index: number, names: string[]): DeclaredWave {
  const own = fleet.style === 'syncWave' ? undefined : fleet.settings?.[index];
  const settings = { ...fleet.policy, ...own };
  // Of annotations given as text the checker knows only the order, and what `policy` repeats.
  const isUnknown = /waitFor/.test(Object.values(fleet.annotations ?? {}).join());
  const bake = milliseconds(String(settings.bake ?? '0s'));
  return {
    index,
    names,
    waitFor: bake > 0 ? 'healthy' : String(settings.waitFor ?? (isUnknown ? 'applied' : 'healthy')),
    maxParallel: Math.max(1, countOf(settings.maxParallel ?? '100%', names.length)),
    maxFailures: countOf(settings.maxFailures ?? 0, names.length),
    timeout: milliseconds(String(settings.timeout ?? '30m')),
    prune: Boolean(settings.prune ?? fleet.syncPolicy?.automated?.prune),
    approval: settings.approval === true,
    bake,
    before: [settings.before ?? []].flat(),
    after: [settings.after ?? []].flat(),
  };
}

/** A count, or a percentage of `whole` rounded down. */
export function countOf(amount: unknown, whole: number): number {
  const number = parseInt(String(amount));
  return String(amount).endsWith('%') ? Math.floor((whole * number) / 100) : number;
}

/** Whether the backend may write to the set and its Applications. */
export function isOptedIn(fleet: SimulatedFleet | undefined): boolean {
  if (!fleet || fleet.managed === false || fleet.policy?.mode === 'observe') return false;
  return (
    !fleet.annotations ||
    Object.values(fleet.annotations).some((text) => !/^\s*(\{\s*\}|\[\s*\])?\s*$/.test(text ?? ''))
  );
}

export function wantsSelfHeal(fleet: SimulatedFleet | undefined, { spec }: Application): boolean {
  return (fleet?.policy?.selfHeal ?? spec.syncPolicy?.automated?.selfHeal) === true;
}
