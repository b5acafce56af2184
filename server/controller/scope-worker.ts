import { excerpt } from '../argocd/excerpt';
import type { Project } from '../argocd/set';
import type { Cluster } from '../cluster/cluster';
import type { Action, Receipt } from '../rollout/actions';
import type { Report } from '../rollout/run';
import { emptyScratch } from '../rollout/scratch';
import { mandateOf, type Situation } from '../rollout/situation';
import { step } from '../rollout/step';
import type { Clock } from '../runtime/clock';
import { messageOf, type Logger } from '../runtime/logger';
import { viewOf } from '../view/set-view';
import type { SetView } from '../view/view';
import type { Cache } from './cache';
import { carryOut } from './effects';
import type { Inventory } from './inventory';
import { Journal } from './journal';
import { Ledger } from './ledger';
import { Loop } from './loop';
import { ensureScope, tendScope } from './scope-object';
import { Surveyor } from './surveyor';

export interface Surroundings {
  cluster: Cluster;
  clock: Clock;
  log: Logger;
  projects: Cache<Project>;
  /** Since when every watch has been up; undefined while one is not, or once the controller is stopping. */
  watchingSince: () => number | undefined;
}

/** Drives one scope: step, store the record, carry out the actions, and again. No scope waits for another. */
export class ScopeWorker {
  readonly loop: Loop;
  private readonly ledger: Ledger;
  private readonly surveyor: Surveyor;
  private readonly journal: Journal;
  private scratch = emptyScratch();
  private receipts: Receipt[] = [];
  private report?: Report;
  private trouble?: string;

  constructor(
    private readonly surroundings: Surroundings,
    private readonly inventory: Inventory,
    private readonly name: string,
    private readonly onGone: () => void,
  ) {
    const { cluster, clock, log, projects } = surroundings;
    this.ledger = new Ledger(cluster, inventory, name);
    this.surveyor = new Surveyor(inventory, projects, name);
    this.journal = new Journal(log, { namespace: inventory.namespace, scope: name });
    const pass = async (): Promise<number> => {
      const next = await this.pass();
      this.trouble = undefined;
      return next;
    };
    this.loop = new Loop(clock, pass, (error) => {
      this.trouble = excerpt(messageOf(error));
      this.journal.error(error);
    });
  }

  view(): SetView | undefined {
    return viewOf(this.survey(), this.report, this.trouble);
  }

  private survey(): Situation {
    const now = this.surroundings.clock.now();
    return this.surveyor.survey(this.ledger.records, now, this.surroundings.watchingSince() ?? now);
  }

  private isWatching(): boolean {
    return this.surroundings.watchingSince() !== undefined;
  }

  private async pass(): Promise<number> {
    const { inventory, ledger, name } = this;
    if (!this.isWatching()) return Infinity;
    if (mandateOf(this.survey()).is === 'given') await ensureScope(inventory, name);
    if (await ledger.load()) {
      // What we have seen may be about other pins than those that were stored.
      this.scratch = emptyScratch();
      this.receipts = [];
    }
    if (!this.isWatching()) return Infinity;

    const situation = this.survey();
    this.journal.diagnostics(situation);
    const { rollout, actions, wakeAt, scratch, report } = step(situation, this.scratch, this.receipts);
    this.scratch = scratch;
    this.receipts = [];
    if (rollout) {
      if (!(await ledger.save(rollout))) return situation.now;
      this.journal.rollout(situation.latest, rollout);
    }
    this.report = report;
    if (actions.length > 0) {
      this.receipts = await this.act(situation, actions);
      this.journal.receipts(this.receipts);
      return situation.now;
    }
    return Math.min(wakeAt, await this.tidy());
  }

  private async act({ set, paused }: Situation, actions: readonly Action[]): Promise<Receipt[]> {
    const { sets, scopes } = this.inventory;
    // A pause, or the end of our mandate, must stop a sync however far the watches lag.
    if (actions.some(({ type }) => type === 'operate' || type === 'terminate')) {
      await Promise.all([sets.read(this.name), scopes.read(this.name)]);
    }
    const terms = (present: Situation['set'], isPaused: boolean): string =>
      JSON.stringify([
        present?.uid,
        present?.deleting,
        present?.rollingSync,
        present?.syncset,
        present?.policy,
        isPaused,
      ]);
    const decidedOn = terms(set, paused);
    return carryOut(
      this.inventory,
      actions,
      () =>
        this.isWatching() &&
        terms(sets.cache.get(this.name), scopes.cache.get(this.name)?.paused ?? false) === decidedOn,
    );
  }

  /** Housekeeping waits for a pass with nothing else to do. Returns when it is next due. */
  private async tidy(): Promise<number> {
    const { inventory, ledger, name } = this;
    await ledger.trim();
    const scope = inventory.scopes.cache.get(name);
    if (scope) return tendScope(inventory, ledger, scope, this.surroundings.clock.now());
    if (!inventory.sets.cache.get(name)) this.onGone();
    return Infinity;
  }
}
