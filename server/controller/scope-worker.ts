import pLimit from 'p-limit';
import { excerpt } from '../argocd/excerpt';
import type { Action, Receipt } from '../rollout/actions';
import { mandateOf, type Situation } from '../rollout/situation';
import { step } from '../rollout/step';
import type { Clock } from '../runtime/clock';
import { messageOf } from '../runtime/logger';
import type { CommandResult } from '../view/commands';
import type { HistoryView } from '../view/history';
import { historyOf } from '../view/history-view';
import { viewOf } from '../view/set-view';
import { briefOf, type SetStanding } from '../view/standing';
import type { SetView } from '../view/view';
import { carryOut } from './effects';
import { Loop } from './loop';
import { tryOrder, type Order } from './order';
import { amendScope, ensureScope, tendScope } from './scope-object';
import type { ScopeState } from './scope-state';

/** Only another writer can make a command's write outdated, so this is seldom reached. */
const COMMAND_TRIES = 5;

/** Drives one scope: step, store the record, carry out the actions, and again. No scope waits for another. */
export class ScopeWorker {
  readonly loop: Loop;
  private readonly turn = pLimit(1);
  private trouble?: string;
  private brief?: SetStanding;

  constructor(
    private readonly state: ScopeState,
    private readonly clock: Clock,
    private readonly isWatching: () => boolean,
    private readonly onGone: () => void,
  ) {
    const pass = async (): Promise<number> => {
      const next = await this.turn(() => this.pass());
      this.trouble = undefined;
      return next;
    };
    this.loop = new Loop(clock, pass, (error) => {
      this.trouble = excerpt(messageOf(error));
      state.journal.error(error);
    });
  }

  view(): SetView | undefined {
    const { state } = this;
    return viewOf(state.survey(), state.mayDecide() ? state.report : undefined, this.trouble);
  }

  /** Undefined unless the set is managed. */
  standing(): SetStanding | undefined {
    const findings = { report: this.state.report, isTroubled: this.trouble !== undefined };
    return (this.brief = briefOf(this.state.survey(), findings, this.brief));
  }

  history(): HistoryView {
    const { ledger, inventory, name } = this.state;
    const rollouts = ledger.newestFirst().map(({ object }) => object);
    return historyOf(rollouts, inventory.scopes.cache.get(name)?.deeds ?? []);
  }

  /** Resolves once the command is stored, so an acknowledged one outlasts a crash. */
  async command(order: Order): Promise<CommandResult> {
    try {
      for (let tries = 0; tries < COMMAND_TRIES; tries++) {
        const result = await this.turn(() => tryOrder(this.state, order));
        if (result) return result;
      }
      throw new Error(`others keep writing to the scope ${this.state.name}`);
    } finally {
      this.loop.wake();
    }
  }

  private async pass(): Promise<number> {
    const { state } = this;
    if (!this.isWatching()) return Infinity;
    await state.load();
    if (!state.mayDecide()) return this.retireIfGone();

    const situation = state.survey();
    if (mandateOf(situation).is === 'given' && !state.inventory.scopes.cache.get(state.name)) {
      await ensureScope(state.inventory, state.name);
      return situation.now;
    }
    state.journal.diagnostics(situation);
    const { rollout, actions, inquiries, pause, wakeAt, scratch, report } = step(
      situation,
      state.scratch,
      state.receipts,
    );
    state.scratch = scratch;
    state.receipts = [];
    if (rollout && !(await state.save(rollout))) return situation.now;
    if (pause) {
      await ensureScope(state.inventory, state.name);
      if (!(await amendScope(state.inventory, state.name, { paused: true }))) await state.readTerms();
      return situation.now;
    }
    state.report = report;
    if (inquiries && state.mayDecide()) state.inquirer.ask(inquiries, () => this.loop.wake());
    if (actions.length > 0) {
      state.receipts = await this.act(situation, actions);
      state.journal.receipts(state.receipts);
      return situation.now;
    }
    return Math.min(wakeAt, await this.tidy());
  }

  private async act(situation: Situation, actions: readonly Action[]): Promise<Receipt[]> {
    const { state } = this;
    const { inventory, name } = state;
    // A pause, a hold or the end of our mandate must stop a sync at once.
    if (actions.some(({ type }) => type === 'operate' || type === 'terminate')) await state.readTerms();
    const decidedOn = termsOf(situation.set, situation);
    // A person who waits, perhaps to pause, goes first. The next step asks again for what is left.
    const stillWanted = (): boolean =>
      state.mayDecide() &&
      this.turn.pendingCount === 0 &&
      termsOf(inventory.sets.cache.get(name), inventory.scopes.cache.get(name)) === decidedOn;
    return carryOut(inventory, actions, stillWanted);
  }

  /** Housekeeping waits for a pass with nothing else to do. Returns when it is next due. */
  private async tidy(): Promise<number> {
    const { inventory, ledger, name } = this.state;
    await ledger.trim();
    const scope = inventory.scopes.cache.get(name);
    return scope ? tendScope(inventory, ledger, scope, this.clock.now()) : this.retireIfGone();
  }

  private retireIfGone(): number {
    const { inventory, name } = this.state;
    if (!inventory.scopes.cache.get(name) && !inventory.sets.cache.get(name)) this.onGone();
    return Infinity;
  }
}

function termsOf(set: Situation['set'], scope: Pick<Situation, 'paused' | 'held'> | undefined): string {
  const { paused = false, held = [] } = scope ?? {};
  return JSON.stringify([set?.uid, set?.deleting, set?.rollingSync, set?.syncset, set?.policy, paused, [...held]]);
}
