import type { Clock } from '../../runtime/clock';
import { messageOf, type Logger } from '../../runtime/logger';
import { Loop } from '../../runtime/loop';

interface TermOptions {
  clock: Clock;
  log: Logger;
  /** Without it there is one replica, which always leads. */
  leaseTerm?: () => number | undefined;
  relist: () => Promise<unknown>;
  onBegun: () => void;
}

/**
 * When this replica may decide. Holding the Lease is not enough: a process that was frozen or cut off has watches that
 * look well and are behind. So each term begins with a list of everything.
 */
export class LeaderTerm {
  readonly loop: Loop;
  private begun?: { term: number; at: number };
  private readonly leaseTerm: () => number | undefined;

  constructor({ clock, log, leaseTerm, relist, onBegun }: TermOptions) {
    this.leaseTerm = leaseTerm ?? (() => 0);
    if (!leaseTerm) this.begun = { term: 0, at: -Infinity };
    const catchUp = async (): Promise<number> => {
      const term = this.leaseTerm();
      if (term === undefined || term === this.begun?.term) return Infinity;
      await relist();
      this.begun = { term, at: clock.now() };
      onBegun();
      return Infinity;
    };
    this.loop = new Loop(clock, catchUp, (error) => log.warn({}, `Cannot begin to lead yet. ${messageOf(error)}`));
  }

  isFollowing(): boolean {
    return this.leaseTerm() === undefined;
  }

  /** Undefined while we follow, or catch up. */
  current(): { term: number; at: number } | undefined {
    return this.leaseTerm() === this.begun?.term ? this.begun : undefined;
  }
}
