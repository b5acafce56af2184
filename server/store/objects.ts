import type { Identity } from '../argocd/identity';
import type { KubeObject } from '../argocd/objects';
import type { Stops } from '../engine/model/stops';
import { DEFAULT_LANE, laneObjectName } from '../plan/lanes';
import type { MemoryRecord, RolloutRecord, RolloutStatus, StoredAuditEntry } from './schema';
import type { WaveSummary } from './summary';

/** The Kubernetes objects that the backend keeps. `schema.ts` has their contents. */

export const API_VERSION = 'argocd-waves.io/v1alpha1';
export const FORMAT = 2;
export const SCOPE_LABEL = 'argocd-waves.io/scope';
export const ROLLOUT_LABEL = 'argocd-waves.io/rollout-uid';

export interface WaveScope extends KubeObject {
  spec?: { paused?: boolean; held?: string[] } & Partial<Stops>;
  status?: {
    latestRollout?: string;
    /** When its last set was found to be gone. */
    orphanedAt?: string;
    /** It took the place of one that was deleted, and is paused for that reason. */
    wasDeleted?: boolean;
    actions?: StoredAuditEntry[];
    ownStops?: string[];
    /** The group whose scope steers this set. */
    group?: string;
    inherits?: Inheritance;
    /** What is still to be told. It is checked apart, so that no damage to it can stop the set. */
    notifications?: unknown;
  };
}

/** After a move: what the scope that the set has left knew of its Applications. */
export interface Inheritance {
  /** The name and the id of that scope's newest frozen rollout. */
  rollout: string;
  uid: string;
  /** The id of the new scope's newest frozen rollout at the time, which is older than that knowledge. */
  over?: string;
  /** The generation of the new scope's newest plan at the time, in whichever lane. */
  after?: number;
  /** Absent in format 1. */
  memory?: MemoryRecord;
}

/** All that a lane's decisions rest on. One guarded write to it is one decision. */
export interface WaveLane extends KubeObject {
  spec: { format: number; scope: string; lane?: string };
  /** A `LaneStatus`, once it is parsed. */
  status: unknown;
}

/** A copy of one rollout's record, for people and for the history. */
export interface WaveRollout extends KubeObject {
  /** `id` is absent from one that was written in format 1, where the object's UID stands for it. */
  spec: { format: number; scope: string; lane?: string; id?: string } & Pick<RolloutRecord, 'number' | 'trigger'>;
  /** `summary` is absent from one that an earlier release wrote, and until there is a plan. */
  status: RolloutStatus & { summary?: WaveSummary[] };
}

/** A ControllerRevision that holds one piece of a frozen plan. */
export interface PlanChunk extends KubeObject {
  revision: number;
  data: { part: string };
}

/** One lane of a scope. `name` is that of its WaveLane. */
export interface LaneRef {
  scope: string;
  lane: string;
  name: string;
}

export function laneRef(scope: string, lane = DEFAULT_LANE): LaneRef {
  return { scope, lane, name: laneObjectName(scope, lane) };
}

/** The namespace and the owner of all that belongs to one scope. */
export type Ownership = Pick<KubeObject['metadata'], 'namespace' | 'ownerReferences'>;

export function ownedBy({ namespace, name, uid }: Identity): Ownership {
  return { namespace, ownerReferences: [{ apiVersion: API_VERSION, kind: 'WaveScope', name, uid, controller: true }] };
}

export function refuseNewerFormat({ kind, metadata, spec }: WaveLane | WaveRollout): void {
  if (spec.format <= FORMAT) return;
  throw new Error(`the ${kind} ${metadata.name} has format ${spec.format}, which needs a newer argocd-waves`);
}
