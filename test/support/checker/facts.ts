import type { Purpose } from '../../../server/argocd/application/operation-id';
import type { OperationRequest, SyncWindow } from '../../../server/argocd/objects';
import type { Command } from '../../../server/contract/commands';
import type { SetView } from '../../../server/contract/set-view';
import type { Truth } from '../../../server/demo/argocd/context';
import type { Kind } from '../../../server/kube/cluster';
import type { PlanChunk, WaveLane, WaveRollout, WaveScope } from '../../../server/store/objects';
import type { SimulatedFleet } from '../fleet-manifest';
import type { FleetFact } from '../world';

/** Everything that the checker is told. */
export type Fact =
  | Truth
  | FleetFact
  | { type: 'head'; repoURL: string; ref: string; commit: string }
  /** Without a fleet, the set is deleted. */
  | { type: 'fleet'; set: string; fleet?: SimulatedFleet }
  | { type: 'paused'; scope: string; paused: boolean }
  /** A command may take effect from when it is asked, and must have once it is acknowledged. */
  | { type: 'asked' | 'acknowledged'; set: string; command: Command; changed?: boolean }
  /** Someone has deleted the scope's WaveLane, or its WaveScope too. */
  | { type: 'lost'; scope: string; kind: 'WaveLane' | 'WaveScope' }
  | { type: 'windows'; windows: SyncWindow[] }
  | { type: 'wrote'; kind: Kind; name: string; purpose?: Purpose }
  | { type: 'lane'; object: WaveLane }
  /** The latest record of that lane. */
  | { type: 'rollout'; object: WaveRollout }
  | { type: 'copy'; object: WaveRollout; previous?: WaveRollout }
  | { type: 'chunk'; object: PlanChunk }
  | { type: 'scope'; object: WaveScope }
  | { type: 'view'; view: SetView };

/** No backend can act on what it cannot know yet. These are the times up to which it must have known. */
export interface Horizon {
  /** For what it reads afresh before it sends: the pause, and whether the set is managed. */
  read: number;
  /** For what it learns from its watches. */
  watched: number;
}

export interface Moment {
  at: number;
  horizon: Horizon;
  /** How far Argo CD's own view of the resources may be behind. */
  cacheLag: number;
}

export type TimedFact = Fact & Moment;

/** The operation that this write to an Application requests, if it does. */
export function newRequest(fact: Fact): OperationRequest | undefined {
  if (fact.type !== 'application') return undefined;
  const [before, after] = [fact.previous?.operation, fact.next?.operation];
  return before === after || (before && JSON.stringify(before) === JSON.stringify(after)) ? undefined : after;
}
