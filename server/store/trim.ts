import { identityOf, type Identity } from '../argocd/identity';
import type { AuditEntry } from '../engine/model/rollout';
import type { Inheritance, WaveRollout, WaveScope } from './objects';

export interface Scope extends Identity {
  paused: boolean;
  held: ReadonlySet<string>;
  audit: AuditEntry[];
  latestRollout?: string;
  orphanedAt?: string;
  group?: string;
  inherits?: Inheritance;
}

export function trimScope(scope: WaveScope): Scope {
  const { paused = false, held = [] } = scope.spec ?? {};
  const { latestRollout, orphanedAt, actions = [], group, inherits } = scope.status ?? {};
  return {
    ...identityOf(scope),
    paused,
    held: new Set(held),
    audit: actions,
    latestRollout,
    orphanedAt,
    group,
    inherits,
  };
}

export interface StoredRollout extends Identity {
  object: WaveRollout;
}

export function trimRollout(rollout: WaveRollout): StoredRollout {
  // A replace without managedFields leaves them as they are.
  const metadata = { ...rollout.metadata, managedFields: undefined };
  return { ...identityOf(rollout), object: { ...rollout, metadata } };
}
