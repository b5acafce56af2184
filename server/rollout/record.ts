import type { Deployed } from '../argocd/member';
import type { Stream } from '../argocd/sources';
import type { Policy } from '../config/config';
import type { WaveSettings } from '../plan/plan';
import type { Reason } from './reasons';

export type OpenPhase = 'Preparing' | 'Running' | 'Waiting' | 'Paused';
export type EndPhase = 'Succeeded' | 'Failed' | 'Aborted' | 'Superseded';
export type Phase = OpenPhase | EndPhase;

export interface Pin extends Stream {
  revision: string;
}

/** What a member last had when its wave succeeded. */
export interface Released {
  revisions: string[];
  sources: string;
  /** Unknown for a member that we adopted and that has not passed since. */
  spec?: string;
  /** Finds the entry of `status.history` that deployed it. */
  entry?: Omit<Deployed, 'id'>;
}

/** A member as the rollout found it. */
export interface FrozenMember {
  uid: string;
  name: string;
  set: string;
  /** An index into the plan's waves. Absent if the member is left out. */
  wave?: number;
  placedBy: string;
  spec: string;
  sources: string;
  /** Per source, an index into the plan's pins; -1 for a stream that only left-out members follow. */
  pins: number[];
  prune: boolean;
  leftovers: number;
  /** The mark of its latest operation and its newest history entry: anything later happened during the rollout. */
  operation: string;
  deployed?: Deployed;
  released?: Released;
  /** It has received something that its wave has not yet succeeded with; 'failed' if it also failed with it. */
  unproved?: 'untested' | 'failed';
}

/** Written once, when the rollout is frozen. The members are in wave order, then by name. */
export interface FrozenPlan {
  onNewChange: Policy['onNewChange'];
  pins: Pin[];
  waves: WaveSettings[];
  members: FrozenMember[];
}

export type MemberState = 'pending' | 'syncing' | 'applied' | 'passed' | 'failed' | 'dropped';

/** The part of a member's record that changes. */
export interface Progress {
  readonly state: MemberState;
  /** We sent it a sync, or may have. */
  readonly synced: boolean;
  /** Someone else synced it during the rollout. */
  readonly touched: boolean;
  /** Its last sync failed or skipped the hooks, so it needs one even if nothing differs. */
  readonly mustSync: boolean;
  /** A whole sync at the pins succeeded during the rollout. */
  readonly applied: boolean;
  /** That sync pruned, so whatever is left over now is meant to stay. */
  readonly pruned: boolean;
  /** Someone else synced it to something other than the pins. */
  readonly diverged: boolean;
  /** Its timeout's stopwatch: see `stopwatch.ts`. */
  readonly stopwatch: number;
}

/** A sync that holds a slot and has not been seen on its Application yet. */
export interface Claim {
  /** An index into the plan's members. */
  member: number;
  /** The only version of the Application that the sync may be written to. */
  resourceVersion: string;
  /** The mark of the operation that the sync would replace. */
  replaces: string;
}

export interface Message extends Reason {
  application: string;
}

/** What stopped a rollout from being frozen. No other opens while all of it still holds. */
export interface Obstacle {
  specs: string;
  comparisons: { uid: string; outcome: string }[];
}

/** One rollout. Times are milliseconds since the epoch, on our own clock. */
export interface Rollout {
  name: string;
  /** Empty until it is stored. */
  uid: string;
  number: number;
  trigger: Reason;
  phase: Phase;
  reason: Reason;
  startedAt: number;
  endedAt?: number;
  obstacle?: Obstacle;
  plan?: FrozenPlan;
  /** How many waves have succeeded, which is also the index of the present one. */
  wave: number;
  /** When each of the first waves succeeded. */
  waveEnds: number[];
  /** One per member of the plan. */
  progress: readonly Progress[];
  claims: Claim[];
  messages: Message[];
}

export type FrozenRollout = Rollout & { plan: FrozenPlan };

export function isFrozen(rollout: Rollout | undefined): rollout is FrozenRollout {
  return rollout?.plan !== undefined;
}

export function hasEnded({ phase }: { phase: Phase }): boolean {
  return phase === 'Succeeded' || phase === 'Failed' || phase === 'Aborted' || phase === 'Superseded';
}

export const UNTOUCHED: Progress = {
  state: 'pending',
  synced: false,
  touched: false,
  mustSync: false,
  applied: false,
  pruned: false,
  diverged: false,
  stopwatch: 0,
};

/** The revision that each of a member's sources is pinned to. */
export function pinsOf(plan: FrozenPlan, member: FrozenMember): string[] {
  return member.pins.map((index) => plan.pins[index]?.revision ?? '');
}

/** A claim that is still open when a rollout ends may yet be sent, so its member stays marked as synced. */
export function ended<R extends Rollout>(rollout: R, phase: EndPhase, reason: Reason, now: number): R {
  return { ...rollout, phase, reason, endedAt: now, claims: [] };
}
