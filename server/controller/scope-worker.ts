import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import { excerpt } from '../argocd/excerpt';
import { nextAutoSyncChange } from '../plan/auto-sync';
import { isOperation, isRationed, type Action, type Receipt } from '../rollout/actions';
import { hasEnded, isFrozen } from '../rollout/record';
import { freeToLeave } from '../rollout/regroup';
import { mandateOf, type Situation } from '../rollout/situation';
import { step, type Step } from '../rollout/step';
import type { Clock } from '../runtime/clock';
import { messageOf } from '../runtime/logger';
import type { CommandResult } from '../view/commands';
import type { HistoryView } from '../view/history';
import { historyOf } from '../view/history-view';
import { viewOf } from '../view/set-view';
import { briefOf, type Brief, type SetStanding } from '../view/standing';
import type { SetView } from '../view/view';
import { changeAutoSync } from './auto-sync';
import { carryOut } from './effects';
import { handOver } from './hand-over';
import { Loop } from './loop';
import { tryOrder, type Order } from './order';
import { amendScope, ensureScope, missingScopes, tendScope } from './scope-object';
import type { ScopeState } from './scope-state';
import { areSame, termsIn, type Terms } from './surveyor';
import type { Throttle } from './throttle';

/**
 * After a step, a scope rests a millisecond for this many members, which is several times what the step took. So a burst
 * of events costs one step, and a huge scope leaves time for the others.
 */
const MEMBERS_PER_MILLISECOND = 20;

/** Drives one scope: step, store the record, carry out the actions, and again. Scopes run side by side. */
export class ScopeWorker {
  readonly loop: Loop;
  private readonly turn = pLimit(1);
  private lastStep = { at: -Infinity, size: 0 };
  private trouble?: string;
  private brief?: Brief;
  private published?: string;
  private viewed?: { inputs: unknown[]; edition: object };

  constructor(
    readonly state: ScopeState,
    private readonly clock: Clock,
    private readonly throttle: Throttle,
    private readonly isWatching: () => boolean,
    private readonly onGone: () => void,
    /** Its records have changed, which bears on the scopes that depend on it. */
    private readonly onRecord: () => void,
  ) {
    const pass = async (): Promise<number> => {
      const next = await this.turn(() => this.pass()).finally(() => this.publish());
      this.trouble = undefined;
      return next;
    };
    this.loop = new Loop(clock, pass, (error) => {
      this.trouble = excerpt(messageOf(error));
      state.journal.error(error);
    });
  }

  view(set: string): SetView | undefined {
    const { state } = this;
    return viewOf(state.survey(), set, state.mayDecide() ? state.report : undefined, this.trouble);
  }

  /** Something that the scope is made of has changed. */
  wake(): void {
    this.viewed = undefined;
    this.loop.wake();
  }

  /** Undefined if its views also tell of other scopes, of which not every change wakes this one. */
  edition(): object | undefined {
    const { state } = this;
    const lineup = state.inventory.roster.lineupOf(state.name);
    const { links, moves } = lineup;
    const { latest, basis, inherited, unread } = state.ledger.records;
    if (links.length + moves.joining.length + moves.leaving.length + unread.length > 0) return undefined;
    const inputs = [
      lineup,
      latest,
      basis,
      ...inherited.values(),
      state.ledger.version,
      state.report,
      state.mayDecide(),
      this.trouble,
    ];
    if (!this.viewed || !areSame(inputs, this.viewed.inputs)) this.viewed = { inputs, edition: {} };
    return this.viewed.edition;
  }

  /** One for each of its sets, if they are managed. */
  standings(): SetStanding[] {
    const findings = { report: this.state.report, isTroubled: this.trouble !== undefined };
    const situation = this.state.survey([]);
    const brief = (this.brief = briefOf(situation, findings, this.brief));
    return brief ? situation.sets.map(({ namespace, name }) => ({ namespace, name, ...brief })) : [];
  }

  /** Only a rollout that is being prepared looks at the sets that it depends on. */
  isPreparing(): boolean {
    const { latest } = this.state.ledger.records;
    return latest !== undefined && !hasEnded(latest) && !isFrozen(latest);
  }

  history(): HistoryView {
    const { ledger, inventory, name } = this.state;
    const rollouts = ledger.newestFirst().map(({ object }) => object);
    return historyOf(rollouts, inventory.scopes.cache.get(name)?.deeds ?? []);
  }

  /** Resolves once the command is stored, so an acknowledged one outlasts a crash. Undefined if it is to be tried again. */
  command(set: string, order: Order): Promise<CommandResult | undefined> {
    return this.turn(() => tryOrder(this.state, set, order)).finally(() => this.loop.wake());
  }

  private publish(): void {
    const version = this.state.version();
    if (version !== this.published) this.onRecord();
    this.published = version;
  }

  private async pass(): Promise<number> {
    const { state } = this;
    if (!this.isWatching()) return Infinity;
    await state.load();
    if (!state.mayDecide()) return this.retireIfGone();

    const situation = state.survey();
    if (await this.arrange(situation)) return situation.now;
    state.journal.diagnostics(situation);
    const { at, size } = this.lastStep;
    const restedAt = at + Math.floor(size / MEMBERS_PER_MILLISECOND);
    // A clock that was set back ends the rest.
    if (situation.now >= at && situation.now < restedAt) return restedAt;
    const { rollout, actions, inquiries, scope, wakeAt, report } = this.decide(situation);
    const isBinding = scope !== undefined || actions.some(isOperation) || (inquiries?.size ?? 0) > 0;
    if (rollout && !(await (isBinding ? state.save(rollout) : state.saveSoon(rollout)))) return situation.now;
    if (scope) {
      await ensureScope(state.inventory, state.name);
      await amendScope(state.inventory, state.name, scope);
      return situation.now;
    }
    state.report = report;
    if (inquiries && state.mayDecide()) state.inquirer.ask(inquiries, () => this.loop.wake());
    if (actions.length > 0) {
      state.receipts = await this.act(situation, actions);
      state.journal.receipts(state.receipts);
      return situation.now;
    }
    return Math.min(wakeAt, state.ledger.dueAt, await this.tidy());
  }

  private decide(situation: Situation): Step {
    const { state, throttle, loop } = this;
    this.lastStep = { at: situation.now, size: situation.members.size };
    const outcome = step({ ...situation, allowance: throttle.allowanceFor(loop) }, state.scratch, state.receipts);
    throttle.spend(loop, outcome.actions.filter(isRationed).length, outcome.isThrottled === true);
    state.scratch = outcome.scratch;
    state.receipts = [];
    return outcome;
  }

  /** Takes auto-sync or gives it back, creates the WaveScopes that are missing, or hands a set over. True if it wrote. */
  private async arrange(situation: Situation): Promise<boolean> {
    const { inventory, ledger, journal, name } = this.state;
    const change = nextAutoSyncChange(situation);
    if (change) {
      if (await changeAutoSync(inventory, change)) journal.autoSync(change);
      return true;
    }
    const { is } = mandateOf(situation);
    const needsScopes = is === 'given' || (is === 'invalid' && inventory.scopes.cache.get(name) !== undefined);
    if (needsScopes && missingScopes(inventory, name).length > 0) {
      await ensureScope(inventory, name);
      return true;
    }
    const [leaver] = freeToLeave(situation);
    if (leaver === undefined) return false;
    // A pause by kubectl, on the group or on any of its sets, may be newer than the watch.
    const names = new Set([name, ...inventory.scopeObjectsOf(name).map((scope) => scope.name)]);
    await Promise.all([...names].map((each) => inventory.scopes.read(each)));
    const present = this.state.survey([]);
    if (this.state.mayDecide() && freeToLeave(present).includes(leaver))
      await handOver(inventory, ledger, present, leaver);
    return true;
  }

  private async act(situation: Situation, actions: readonly Action[]): Promise<Receipt[]> {
    const { state } = this;
    const { inventory, name } = state;
    // A pause, a hold or the end of our mandate must stop a sync at once.
    const sets = actions.filter(isOperation).map(({ member }) => member.set ?? name);
    if (sets.length > 0) await state.readTerms(sets);
    const decidedOn = termsOf(situation);
    // A person who waits, perhaps to pause, goes first. The next step asks again for what is left.
    const stillWanted = (): boolean =>
      state.mayDecide() &&
      this.turn.pendingCount === 0 &&
      isDeepStrictEqual(termsOf(termsIn(inventory, name)), decidedOn);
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
    const { sets, moves } = inventory.roster.lineupOf(name);
    if (!inventory.scopes.cache.get(name) && sets.length + moves.leaving.length === 0) this.onGone();
    return Infinity;
  }
}

function termsOf({ sets, paused, held }: Terms): unknown {
  const ofSets = sets.map(({ uid, deleting, rollingSync, syncset, policy }) => [
    uid,
    deleting,
    rollingSync,
    syncset,
    policy,
  ]);
  return [ofSets, paused, [...held]];
}
