import type { KubeObject } from '../argocd/objects';
import type { Reason } from '../contract/reasons';
import type { Answer } from '../engine/model/check-request';
import type { Counts } from '../engine/model/counts';
import type { AuditEntry, CheckRecord, Claim, Message, Obstacle, Phase, Pin, Request } from '../engine/model/rollout';

/** The stored objects. Every later release must open what is written in this shape: docs/reference/stored-format.md. */

export const API_VERSION = 'argocd-waves.io/v1alpha1';
export const FORMAT = 1;
export const SCOPE_LABEL = 'argocd-waves.io/scope';
export const ROLLOUT_LABEL = 'argocd-waves.io/rollout-uid';

export interface WaveScope extends KubeObject {
  spec?: { paused?: boolean; held?: string[] };
  status?: {
    latestRollout?: string;
    /** When its last set was found to be gone. */
    orphanedAt?: string;
    actions?: AuditEntry[];
    /** The group whose scope steers this set. */
    group?: string;
    inherits?: Inheritance;
  };
}

/** After a move: the rollout, of another scope, that holds what is known of the set's Applications. */
export interface Inheritance {
  rollout: string;
  uid: string;
  /** The UID of the new scope's newest frozen rollout at the time, which is older than that knowledge. */
  over?: string;
}

export interface WaveRollout extends KubeObject {
  spec: { format: number; scope: string; number: number; trigger: Reason };
  status: {
    phase: Phase;
    reason: Reason['code'];
    message: string;
    about?: string;
    startedAt: string;
    frozenAt?: string;
    endedAt?: string;
    obstacle?: Obstacle;
    /** Finds the frozen plan's chunks. */
    plan?: { digest: string; chunks: number };
    /** For people: the first few pins and waves, and counts. The backend reads the plan and `members` instead. */
    pins?: Omit<Pin, 'key'>[];
    waves?: { name: string; weight: number }[];
    counts?: Counts;
    wavesPassed?: number;
    waveEnds?: string[];
    /** Each member's progress, packed. */
    members?: string;
    claims?: Claim[];
    messages?: Message[];
    failure?: Reason;
    askedApproval?: number;
    bakingSince?: string;
    checks?: StoredCheck[];
    undoes?: string;
    sets?: string[];
    request?: Request;
    next?: Request;
    actions?: AuditEntry[];
  };
}

export interface StoredCheck extends Omit<CheckRecord, 'since' | 'last'> {
  since?: string;
  last?: Answer & { askedAt: string };
}

/** A ControllerRevision that holds one piece of a frozen plan. */
export interface PlanChunk extends KubeObject {
  revision: number;
  data: { part: string };
}
