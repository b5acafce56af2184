import { identityOf, type Identity } from '../argocd/identity';
import type { KubeObject } from '../argocd/objects';
import type { AuditEntry } from '../engine/model/rollout';
import type { Stops } from '../engine/model/stops';
import type { Inheritance, WaveScope } from './objects';

export interface Scope extends Identity {
  paused: boolean;
  held: ReadonlySet<string>;
  stops: Stops;
  /** Digests of the pauses, holds and pins that came from us. */
  ownStops: ReadonlySet<string>;
  audit: AuditEntry[];
  latestRollout?: string;
  orphanedAt?: string;
  wasDeleted?: boolean;
  group?: string;
  inherits?: Inheritance;
  /** A `NotificationRecord`, unless it is damaged. */
  notifications?: unknown;
}

export function trimScope(scope: WaveScope): Scope {
  const { paused = false, held = [], pausedLanes = [], pausedWaves = [], pinnedWaves = [] } = scope.spec ?? {};
  const { latestRollout, orphanedAt, wasDeleted, actions = [], group, inherits, notifications } = scope.status ?? {};
  return {
    ...identityOf(scope),
    paused,
    held: new Set(held),
    stops: { pausedLanes, pausedWaves, pinnedWaves },
    ownStops: new Set(scope.status?.ownStops),
    audit: actions,
    latestRollout,
    orphanedAt,
    wasDeleted,
    group,
    inherits,
    notifications,
  };
}

export interface Stored<Whole> extends Identity {
  object: Whole;
}

export function keepWhole<Whole extends KubeObject>(object: Whole): Stored<Whole> {
  // A replace without managedFields leaves them as they are.
  return { ...identityOf(object), object: { ...object, metadata: { ...object.metadata, managedFields: undefined } } };
}
