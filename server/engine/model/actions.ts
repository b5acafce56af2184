import type { AppSet } from '../../argocd/application-set/set';
import type { JobOutcome } from '../../argocd/application/jobs';
import type { Member } from '../../argocd/application/member';
import type { Order } from '../../argocd/application/operation-request';

/** What a step asks the controller to do. Each write is guarded by the version of the object that it carries. */
export type Action =
  /** With a `confirmed refresh`, the annotation's removal will count as one. Without, the write only changes the object. */
  | {
      type: 'refresh';
      member: Member;
      value: string;
      confirmation?: Confirmation;
    }
  /** Another `value` than the annotation has makes a failing set try again. */
  | { type: 'refreshSet'; set: AppSet; reading: string; number: number; value?: string }
  | { type: 'hydrate'; member: Member }
  /** Of the Applications. Then the sets named in `sets` are read again, so that none is older than what its parent says of it. */
  | { type: 'updateCache'; set: AppSet; sets: string[]; reading: string }
  /** Asks the Events how the member's unwatched Jobs have ended. */
  | { type: 'readJobs'; member: Member }
  | OperateAction
  | { type: 'terminate'; member: Member }
  /** Removes an operation of ours that has not started. */
  | { type: 'withdraw'; member: Member }
  /** Takes the selection of resources off the record of an operation of ours that has ended. */
  | { type: 'tidy'; member: Member };

export interface OperateAction extends Order {
  type: 'operate';
  member: Member;
}

/** What it takes to know that a refresh has been answered. */
export interface Confirmation {
  /** Of the operation and the hydration that it follows. */
  key: string;
  sentAt: number;
  /** The `reconciledAt` that its answer has to replace. */
  outdated?: string;
  /** Argo CD has compared once since `sentAt`, and had `outdated` afterwards. Any later comparison is an answer. */
  wasCompared?: boolean;
}

/** A refresh that was not sent, because the very same write was. */
export interface Twin {
  asked: Action;
  sent: Action;
}

/** What came of an action. `outdated`: its object had changed, so nothing was written. */
export type ActionResult = { action: Action } & (
  { result: 'done' | 'outdated'; jobs?: JobOutcome } | { result: 'failed'; cause: string }
);

/** Whether it makes Argo CD ask its repo server, and so counts against the rate limit. */
export function isRationed({ type }: Action): boolean {
  return type === 'refresh' || type === 'refreshSet' || type === 'hydrate' || type === 'operate';
}

/** Whether it starts or ends an operation. The others only make Argo CD, or us, look. */
export function isOperation(action: Action): action is Extract<Action, { type: 'operate' | 'terminate' }> {
  return action.type === 'operate' || action.type === 'terminate';
}

export function subjectOf(action: Action): Member | AppSet {
  return 'member' in action ? action.member : action.set;
}
