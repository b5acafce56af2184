import pLimit from 'p-limit';
import { excerpt } from '../argocd/excerpt';
import type { Project } from '../argocd/set';
import type { Cluster } from '../cluster/cluster';
import type { Action, Receipt } from '../rollout/actions';
import { hasEnded, type Rollout } from '../rollout/record';
import type { Report } from '../rollout/run';
import { CommandRefused } from '../rollout/refusal';
import { emptyScratch } from '../rollout/scratch';
import { mandateOf, type Situation } from '../rollout/situation';
import { step } from '../rollout/step';
import type { Clock } from '../runtime/clock';
import { messageOf, type Logger } from '../runtime/logger';
import { decide } from '../steering/decide';
import type { Command, CommandResult } from '../view/commands';
import type { HistoryView } from '../view/history';
import { historyOf } from '../view/history-view';
import { viewOf } from '../view/set-view';
import type { SetView } from '../view/view';
import type { Cache } from './cache';
import { carryOut } from './effects';
import type { Inventory } from './inventory';
import { Journal } from './journal';
import { Ledger } from './ledger';
import { Loop } from './loop';
import { amendScope, ensureScope, tendScope } from './scope-object';
import { Surveyor } from './surveyor';

export interface Surroundings {
  cluster: Cluster;
  clock: Clock;
  log: Logger;
  projects: Cache<Project>;
  /** Since when every watch has been up; undefined while one is not, or once the controller is stopping. */
  watchingSince: () => number | undefined;
}

export interface Order {
  command: Command;
  by: string;
  /** Asked just before the decision, with the whole view of that moment. It throws to refuse. */
  authorize: (view: SetView) => { mayOverride: boolean };
}

/** Only another writer can make a command's write outdated, so this is seldom reached. */
const COMMAND_TRIES = 5;

/** Drives one scope: step, store the record, carry out the actions, and again. No scope waits for another. */
export class ScopeWorker {
  readonly loop: Loop;
  private readonly ledger: Ledger;
  private readonly surveyor: Surveyor;
  private readonly journal: Journal;
  /** Passes and commands take turns. */
  private readonly turn = pLimit(1);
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
      const next = await this.turn(() => this.pass());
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

  history(): HistoryView {
    const rollouts = this.ledger.newestFirst().map(({ object }) => object);
    return historyOf(rollouts, this.inventory.scopes.cache.get(this.name)?.deeds ?? []);
  }

  /** Resolves once the command is stored, so an acknowledged one outlasts a crash. */
  async command(order: Order): Promise<CommandResult> {
    try {
      for (let tries = 0; tries < COMMAND_TRIES; tries++) {
        const result = await this.turn(() => this.tryCommand(order));
        if (result) return result;
      }
      throw new Error(`others keep writing to the scope ${this.name}`);
    } finally {
      this.loop.wake();
    }
  }

  /** Undefined if it was decided on outdated objects. */
  private async tryCommand({ command, by, authorize }: Order): Promise<CommandResult | undefined> {
    const { inventory, ledger, name } = this;
    const latest = ledger.newestFirst()[0];
    await Promise.all([
      inventory.sets.read(name),
      inventory.scopes.read(name),
      latest && inventory.rollouts.read(latest.name),
    ]);
    const meant = await this.load().then(
      () => command,
      (error: unknown) => {
        // The emergency stop must work even if the rollout that it names cannot be opened.
        if (command.action !== 'pause') throw error;
        return { ...command, rollout: undefined };
      },
    );
    if (!this.isWatching()) throw new Error('a watch of the cluster is down');

    const situation = this.survey();
    const view = viewOf(situation, this.report);
    if (!view) throw new CommandRefused('not-applicable', 'The ApplicationSet was deleted.');
    const { result, scope, rollout, pinAfresh } = decide(situation, this.scratch, meant, { by, ...authorize(view) });
    if (result.changed && !inventory.scopes.cache.get(name)) {
      await ensureScope(inventory, name);
      return undefined;
    }
    if (!(await amendScope(inventory, name, scope))) return undefined;
    if (rollout && !(await this.save(situation, rollout))) return undefined;
    if (pinAfresh) this.forget();
    // What the last step reported is about another rollout, or about one that was still open.
    if (rollout && (rollout.uid === '' || hasEnded(rollout))) this.report = undefined;
    return result;
  }

  private async load(): Promise<void> {
    // What we have seen may be about other pins than those that were stored.
    if (await this.ledger.load()) this.forget();
  }

  private forget(): void {
    this.scratch = emptyScratch();
    this.receipts = [];
  }

  private async save({ latest }: Situation, rollout: Rollout): Promise<boolean> {
    const isSaved = await this.ledger.save(rollout);
    if (isSaved) this.journal.rollout(latest, rollout);
    return isSaved;
  }

  private survey(): Situation {
    const now = this.surroundings.clock.now();
    return this.surveyor.survey(this.ledger.records, now, this.surroundings.watchingSince() ?? now);
  }

  private isWatching(): boolean {
    return this.surroundings.watchingSince() !== undefined;
  }

  private async pass(): Promise<number> {
    const { inventory, name } = this;
    if (!this.isWatching()) return Infinity;
    if (mandateOf(this.survey()).is === 'given') await ensureScope(inventory, name);
    await this.load();
    if (!this.isWatching()) return Infinity;

    const situation = this.survey();
    this.journal.diagnostics(situation);
    const { rollout, actions, wakeAt, scratch, report } = step(situation, this.scratch, this.receipts);
    this.scratch = scratch;
    this.receipts = [];
    if (rollout && !(await this.save(situation, rollout))) return situation.now;
    this.report = report;
    if (actions.length > 0) {
      this.receipts = await this.act(situation, actions);
      this.journal.receipts(this.receipts);
      return situation.now;
    }
    return Math.min(wakeAt, await this.tidy());
  }

  private async act(situation: Situation, actions: readonly Action[]): Promise<Receipt[]> {
    const { sets, scopes } = this.inventory;
    // A pause, a hold or the end of our mandate must stop a sync however far the watches lag.
    if (actions.some(({ type }) => type === 'operate' || type === 'terminate')) {
      await Promise.all([sets.read(this.name), scopes.read(this.name)]);
    }
    const decidedOn = termsOf(situation.set, situation);
    const stillWanted = (): boolean =>
      this.isWatching() && termsOf(sets.cache.get(this.name), scopes.cache.get(this.name)) === decidedOn;
    return carryOut(this.inventory, actions, stillWanted);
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

/** All that people have said of whether we may write. */
function termsOf(set: Situation['set'], scope: Pick<Situation, 'paused' | 'held'> | undefined): string {
  const { paused = false, held = [] } = scope ?? {};
  return JSON.stringify([set?.uid, set?.deleting, set?.rollingSync, set?.syncset, set?.policy, paused, [...held]]);
}
