import type { Member } from '../../argocd/application/member';

/** Argo CD may be upgraded while we run, so what it has shown counts no longer than its controller takes to be replaced. */
const LIFETIME = 30_000;

/**
 * Up to 3.5, Argo CD writes the status and removes the refresh annotation in one request. From 3.6 on it sends two, and
 * the second also when the first has failed. No object that we may read tells its version, but its writes do.
 */
export class RefreshAnswers {
  private atomicAt = -Infinity;

  /** `after` must be the version that directly follows `before`, which only a watch can vouch for. */
  note(before: Member, after: Member, now: number): void {
    const isAnswer = before.uid === after.uid && before.refresh !== undefined && after.refresh === undefined;
    if (isAnswer && after.reconciled && before.reconciled && after.reconciled.at !== before.reconciled.at)
      this.atomicAt = now;
  }

  areAtomic(now: number): boolean {
    return now < this.atomicAt + LIFETIME;
  }
}
