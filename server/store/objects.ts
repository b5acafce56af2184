import type { KubeObject } from '../argocd/objects';
import type { Reason } from '../rollout/reasons';
import type { Claim, Message, Obstacle, Phase, Pin } from '../rollout/record';

/** The stored objects. Every later release must open what is written in this shape: see docs/stored-format.md. */

export const FORMAT = 1;
export const SCOPE_LABEL = 'argocd-waves.io/scope';
export const ROLLOUT_LABEL = 'argocd-waves.io/rollout-uid';

export interface WaveScope extends KubeObject {
  spec?: { paused?: boolean };
  status?: {
    latestRollout?: string;
    /** When its last set was found to be gone. */
    orphanedAt?: string;
  };
}

export interface WaveRollout extends KubeObject {
  spec: { format: number; scope: string; number: number; trigger: Reason };
  status: {
    phase: Phase;
    reason: Reason['code'];
    message: string;
    startedAt: string;
    endedAt?: string;
    obstacle?: Obstacle;
    /** Finds the frozen plan's chunks. */
    plan?: { digest: string; chunks: number };
    /** For people: the first few pins, and counts. The backend reads the plan and `members` instead. */
    pins?: Omit<Pin, 'key'>[];
    counts?: { waves: number; members: number; passed: number; failed: number; synced: number; leftOut: number };
    wavesPassed?: number;
    waveEnds?: string[];
    /** Each member's progress, packed. */
    members?: string;
    claims?: Claim[];
    messages?: Message[];
  };
}

/** A ControllerRevision that holds one piece of a frozen plan. */
export interface PlanChunk extends KubeObject {
  revision: number;
  data: { part: string };
}
