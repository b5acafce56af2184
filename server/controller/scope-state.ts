import type { Identity } from '../argocd/identity';
import type { Cluster } from '../cluster/cluster';
import type { Endpoints } from '../endpoints/endpoints';
import type { Setting } from '../plan/plan';
import type { Receipt } from '../rollout/actions';
import { hasEnded, type Rollout } from '../rollout/record';
import type { Report } from '../rollout/run';
import { emptyScratch } from '../rollout/scratch';
import type { Dependency, Situation } from '../rollout/situation';
import type { Clock } from '../runtime/clock';
import type { Logger } from '../runtime/logger';
import { milestonesBetween, type Milestone } from '../view/milestones';
import { notificationsBetween } from '../view/notifications';
import { Inquirer } from './inquirer';
import type { Inventory } from './inventory';
import { Journal } from './journal';
import { Ledger } from './ledger';
import type { ProjectBook } from './project-book';
import { Surveyor } from './surveyor';

export interface Surroundings {
  cluster: Cluster;
  clock: Clock;
  log: Logger;
  projects: ProjectBook;
  setting: () => Setting;
  endpoints?: Endpoints;
  /**
   * Present while this replica may decide: it leads, its caches are current, and it is not stopping. `since` is when it
   * began to watch without a gap.
   */
  authority: () => { term: number; since: number } | undefined;
  isFollowing: () => boolean;
  onMilestone: (set: Identity, milestone: Milestone) => void;
  /** Another scope of the namespace, once its records are loaded. */
  peer: (inventory: Inventory, scope: string) => ScopeState | undefined;
}

/** All that this backend knows of one scope. Its passes and its commands take turns to work on it. */
export class ScopeState {
  readonly ledger: Ledger;
  readonly journal: Journal;
  readonly inquirer: Inquirer;
  scratch = emptyScratch();
  receipts: Receipt[] = [];
  report?: Report;
  readonly surveyor: Surveyor;
  private term?: number;
  private loadedIn?: { term?: number };

  constructor(
    private readonly surroundings: Surroundings,
    readonly inventory: Inventory,
    readonly name: string,
  ) {
    const { cluster, clock, log, projects, endpoints } = surroundings;
    this.inquirer = new Inquirer(endpoints, clock);
    this.ledger = new Ledger(cluster, inventory, name);
    this.surveyor = new Surveyor(inventory, projects, name);
    this.journal = new Journal(log, { namespace: inventory.namespace, scope: name });
  }

  /** Whether this replica may decide, in the same term in which it last loaded the records. */
  mayDecide(): boolean {
    return this.term !== undefined && this.surroundings.authority()?.term === this.term;
  }

  /** Whether `ledger.records` can be shown, or relied on by a scope that depends on this one. */
  isLoaded(): boolean {
    return this.loadedIn !== undefined && this.loadedIn.term === this.surroundings.authority()?.term;
  }

  /** Changes whenever `isLoaded` or the records do. */
  version(): string {
    return JSON.stringify([this.loadedIn, this.isLoaded(), this.ledger.version]);
  }

  survey(dependencies = this.dependencies()): Situation {
    const { clock, authority, setting } = this.surroundings;
    const now = clock.now();
    const watchingSince = authority()?.since ?? now;
    const { asked } = this.inquirer;
    return this.surveyor.survey({
      ...this.ledger.records,
      now,
      watchingSince,
      setting: setting(),
      asked,
      dependencies,
    });
  }

  private dependencies(): Dependency[] {
    const { inventory } = this;
    const { roster, sets } = inventory;
    const { peer } = this.surroundings;
    return roster.lineupOf(this.name).links.map(({ from, to }) => {
      let surveyed: Situation | undefined;
      return {
        name: to,
        namedBy: from,
        set: sets.cache.get(to),
        members: inventory.holdingsOf(to).members,
        // Most steps look at none of them, or only at the first.
        get situation(): Situation | undefined {
          return (surveyed ??= peer(inventory, roster.scopeOf(to))?.survey([]));
        },
      };
    });
  }

  /** Reads what people have said of whether we may write to these sets, however far the watches lag. */
  async readTerms(names: Iterable<string>): Promise<void> {
    const { sets, scopes, roster } = this.inventory;
    const isGroup = roster.lineupOf(this.name).parsed.group !== undefined;
    await Promise.all([
      isGroup ? scopes.list() : scopes.read(this.name),
      ...[...new Set(names)].map((name) => sets.catchUp(name)),
    ]);
  }

  async load(): Promise<void> {
    const { authority, isFollowing } = this.surroundings;
    const term = authority()?.term ?? (isFollowing() ? undefined : this.term);
    const isSameTerm = term !== undefined && term === this.term;
    this.term = term;
    if (!isSameTerm) {
      this.forget();
      this.report = undefined;
    }
    const before = this.ledger.records.latest;
    const isNews = await this.ledger.load(!isFollowing()).catch((error: unknown) => {
      this.loadedIn = undefined;
      throw error;
    });
    this.loadedIn = { term };
    if (!isNews) return;
    // What we have seen may be about other pins than those that were stored.
    this.forget();
    // Within one term, news of a rollout that we knew is a write of our own whose reply was lost.
    const { latest } = this.ledger.records;
    if (isSameTerm && before && latest) this.announce(before, latest);
  }

  /** False if the stored rollout had changed meanwhile, in which case nothing was written. */
  async save(rollout: Rollout): Promise<boolean> {
    const before = this.ledger.records.latest;
    const isSaved = await this.ledger.save(rollout);
    if (isSaved) this.announce(before, rollout);
    if (isSaved && hasEnded(rollout)) this.inquirer.forget();
    return isSaved;
  }

  /** Like `save`, but a minor change waits for more. */
  async saveSoon(rollout: Rollout): Promise<boolean> {
    const before = this.ledger.records.latest;
    if (!this.ledger.putOff(rollout, this.surroundings.clock.now())) return this.save(rollout);
    this.announce(before, rollout);
    return true;
  }

  forget(): void {
    this.scratch = emptyScratch();
    this.receipts = [];
    this.inquirer.forget();
  }

  tell(milestone: Milestone): void {
    const { sets, roster } = this.inventory;
    for (const name of milestone.sets ?? roster.lineupOf(this.name).sets) {
      const set = sets.cache.get(name);
      if (set) this.surroundings.onMilestone(set, milestone);
    }
  }

  private announce(before: Rollout | undefined, after: Rollout): void {
    this.journal.rollout(before, after);
    for (const milestone of milestonesBetween(before, after)) this.tell(milestone);
    const notifications = notificationsBetween(before, after, { namespace: this.inventory.namespace, name: this.name });
    if (notifications.length === 0) return;
    const { endpoints } = this.surroundings;
    const { notify = [] } = this.inventory.roster.lineupOf(this.name).parsed.config?.policy ?? after.plan ?? {};
    for (const name of notify.filter((other) => endpoints?.names.has(other))) {
      for (const notification of notifications) endpoints?.tell(name, notification);
    }
  }
}
