import type { Member } from '../argocd/member';
import { subjectOf, type Receipt } from './actions';
import type { Verdict } from './evidence';
import type { Pin } from './record';

/**
 * What the engine knows between two steps without storing it. Losing it in a crash costs a few more refreshes and
 * never a guarantee. Unless said otherwise the keys are Applications' UIDs.
 */
export interface Scratch {
  /** The UID of the open rollout that all this is about; empty between rollouts. */
  rollout: string;
  barriers: Map<string, { key: string; sentAt: number; answered: boolean }>;
  /** What status said while it was at the pins, and the mark of the operation before that. */
  verdicts: Map<string, { mark: string; verdict: Verdict }>;
  /** Members that were OutOfSync at the pins in the version that our sync was written to. */
  wereOutOfSync: Set<string>;
  /** By topic: since when something has been as it is, and how often we have acted on that. */
  timers: Map<string, { state: string; since: number; count: number }>;
  failures: Map<string, { cause: string; at: number; count: number }>;
  /** Comparisons that looked like a change and proved to be none. This alone outlasts a rollout. */
  dismissed: Map<string, string>;
  settling?: { reading: string; listed: boolean; spoilt: boolean };
  /** The members as they were when two readings agreed. */
  settled?: { reading: string; members: ReadonlyMap<string, Member> };
  /** By stream. */
  pins: Map<string, Pin>;
}

export function emptyScratch(rollout = ''): Scratch {
  return {
    rollout,
    barriers: new Map(),
    verdicts: new Map(),
    wereOutOfSync: new Set(),
    timers: new Map(),
    failures: new Map(),
    dismissed: new Map(),
    pins: new Map(),
  };
}

/** A copy for one step to write in, with the outcome of the last step's actions entered. */
export function carryOver(last: Scratch, receipts: readonly Receipt[], rollout: string, now: number): Scratch {
  const dismissed = new Map(last.dismissed);
  if (last.rollout !== rollout) return { ...emptyScratch(rollout), dismissed };
  const scratch: Scratch = {
    ...last,
    barriers: new Map(last.barriers),
    verdicts: new Map(last.verdicts),
    wereOutOfSync: new Set(last.wereOutOfSync),
    timers: new Map(last.timers),
    failures: new Map(last.failures),
    dismissed,
    pins: new Map(last.pins),
  };
  for (const receipt of receipts) enter(scratch, receipt, now);
  return scratch;
}

function enter(scratch: Scratch, receipt: Receipt, now: number): void {
  const { action } = receipt;
  const { uid } = subjectOf(action);
  if (receipt.result === 'failed') {
    scratch.failures.set(uid, { cause: receipt.cause, at: now, count: (scratch.failures.get(uid)?.count ?? 0) + 1 });
    return;
  }
  scratch.failures.delete(uid);
  if (receipt.result === 'outdated') return;
  if (action.type === 'refresh' && action.barrier !== undefined) {
    scratch.barriers.set(uid, { key: action.barrier, sentAt: now, answered: false });
  } else if (action.type === 'refreshSet') {
    scratch.settling = { reading: action.reading, listed: false, spoilt: false };
  } else if (action.type === 'listMembers' && scratch.settling) {
    scratch.settling = { ...scratch.settling, listed: true };
  }
}
