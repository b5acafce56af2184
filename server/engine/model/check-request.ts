import type { Check } from '../../config/config';

/** One question to a check's endpoint. */
export interface CheckRequest {
  check: Check;
  /** The same for every repetition of one question, from any replica. It changes after a failed answer. */
  idempotencyKey: string;
  when: 'before' | 'after';
  namespace: string;
  set: string;
  /** Absent unless the rollout is of a named lane. */
  lane?: string;
  rollout: string;
  wave: { name: string; weight: number };
  /** The members that the wave is about to change, or has changed. `cluster` is a name if one is known. */
  applications: { name: string; cluster: string; namespace: string; revisions: string[] }[];
}

export interface Answer {
  /** `pending`: the endpoint says "ask again". `error`: no usable answer came. Neither passes or fails. */
  outcome: 'pass' | 'fail' | 'pending' | 'error';
  /** For people: one line, with no URL or header of the endpoint. */
  text: string;
  /** With `error`: the metric's source is out of order, which no timeout holds against the release. */
  isOutage?: true;
}

/** A question that was sent. It has no `answer` while it is under way. */
export interface Asked {
  askedAt: number;
  answer?: Answer;
}
