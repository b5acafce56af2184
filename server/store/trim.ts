import { identityOf, type Identity } from '../argocd/identity';
import type { WaveRollout, WaveScope } from './objects';

export interface Scope extends Identity {
  paused: boolean;
  latestRollout?: string;
  orphanedAt?: string;
}

export function trimScope(scope: WaveScope): Scope {
  const { latestRollout, orphanedAt } = scope.status ?? {};
  return { ...identityOf(scope), paused: scope.spec?.paused === true, latestRollout, orphanedAt };
}

export interface StoredRollout extends Identity {
  object: WaveRollout;
}

export function trimRollout(rollout: WaveRollout): StoredRollout {
  // A replace without managedFields leaves them as they are.
  const metadata = { ...rollout.metadata, managedFields: undefined };
  return { ...identityOf(rollout), object: { ...rollout, metadata } };
}
