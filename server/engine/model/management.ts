import type { AppSet } from '../../argocd/application-set/set';
import { isGroupScope, type ScopePolicy } from '../../config/scope-config';
import { reason, type Reason } from '../../contract/reasons';
import type { Plan } from '../../plan/placement/plan';
import { hasEnded } from './rollout';
import type { Snapshot } from './snapshot';

/** What the sets' annotations allow. */
export type ManagementState =
  | { is: 'managed'; policy: ScopePolicy; plan: Plan }
  /** Nothing starts, but a frozen rollout goes on. */
  | { is: 'invalid'; reason: Reason }
  /** Nothing is written to the sets or their Applications. */
  | { is: 'unmanaged'; reason: Reason };

export function managementOf(snapshot: Snapshot): ManagementState {
  const { parsed, plan } = snapshot;
  const withdrawal = withdrawalOf(snapshot);
  if (withdrawal) return { is: 'unmanaged', reason: withdrawal };
  const observation = observationOf(snapshot, snapshot.sets);
  if (observation) return { is: 'invalid', reason: observation };
  const error = [...parsed.diagnostics, ...(plan?.diagnostics ?? [])].find(({ severity }) => severity === 'error');
  if (error || !parsed.config || !plan) {
    return { is: 'invalid', reason: reason('InvalidConfiguration', error?.message ?? 'it cannot be read') };
  }
  return { is: 'managed', policy: parsed.config.policy, plan };
}

function withdrawalOf(snapshot: Snapshot): Reason | undefined {
  const { sets, parsed, moves, latest } = snapshot;
  if (sets.length === 0 && moves.elsewhere !== undefined) return reason('Regrouped', moves.elsewhere);
  if (sets.every(({ deleting }) => deleting)) return reason('SetDeleted', isGroupScope(snapshot.scope));
  if (!parsed.managed) return reason('Unmanaged');
  // A set that joins a group does not end the rollout that it has no part in.
  const open = latest && !hasEnded(latest) ? latest.plan?.sets : undefined;
  return observationOf(snapshot, open ? sets.filter(({ name }) => open.includes(name)) : sets);
}

function observationOf({ parsed }: Snapshot, sets: readonly AppSet[]): Reason | undefined {
  const named = (set: string): string | undefined => (parsed.group === undefined ? undefined : set);
  const rolling = sets.find(({ rollingSync }) => rollingSync);
  if (rolling) return reason('RollingSync', named(rolling.name));
  const observed = sets.find(({ name }) => parsed.observed.includes(name));
  return observed && reason('Observing', named(observed.name));
}
