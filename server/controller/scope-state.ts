import type { Project } from '../argocd/set';
import type { Cluster } from '../cluster/cluster';
import type { Receipt } from '../rollout/actions';
import type { Rollout } from '../rollout/record';
import type { Report } from '../rollout/run';
import { emptyScratch } from '../rollout/scratch';
import type { Situation } from '../rollout/situation';
import type { Clock } from '../runtime/clock';
import type { Logger } from '../runtime/logger';
import type { Cache } from './cache';
import type { Inventory } from './inventory';
import { Journal } from './journal';
import { Ledger } from './ledger';
import { Surveyor } from './surveyor';

export interface Surroundings {
  cluster: Cluster;
  clock: Clock;
  log: Logger;
  projects: Cache<Project>;
  /** Since when every watch has been up; undefined while one is not, or once the controller is stopping. */
  watchingSince: () => number | undefined;
}

/** All that this backend knows of one scope. Its passes and its commands take turns to work on it. */
export class ScopeState {
  readonly ledger: Ledger;
  readonly journal: Journal;
  scratch = emptyScratch();
  receipts: Receipt[] = [];
  report?: Report;
  private readonly surveyor: Surveyor;

  constructor(
    private readonly surroundings: Surroundings,
    readonly inventory: Inventory,
    readonly name: string,
  ) {
    const { cluster, log, projects } = surroundings;
    this.ledger = new Ledger(cluster, inventory, name);
    this.surveyor = new Surveyor(inventory, projects, name);
    this.journal = new Journal(log, { namespace: inventory.namespace, scope: name });
  }

  isWatching(): boolean {
    return this.surroundings.watchingSince() !== undefined;
  }

  survey(): Situation {
    const now = this.surroundings.clock.now();
    return this.surveyor.survey(this.ledger.records, now, this.surroundings.watchingSince() ?? now);
  }

  /** Reads what people have said of whether we may write, however far the watches lag. */
  async readTerms(): Promise<void> {
    await Promise.all([this.inventory.sets.read(this.name), this.inventory.scopes.read(this.name)]);
  }

  async load(): Promise<void> {
    // What we have seen may be about other pins than those that were stored.
    if (await this.ledger.load()) this.forget();
  }

  /** False if the stored rollout had changed meanwhile, in which case nothing was written. */
  async save(rollout: Rollout): Promise<boolean> {
    const before = this.ledger.records.latest;
    const isSaved = await this.ledger.save(rollout);
    if (isSaved) this.journal.rollout(before, rollout);
    return isSaved;
  }

  forget(): void {
    this.scratch = emptyScratch();
    this.receipts = [];
  }
}
