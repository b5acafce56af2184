import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import { excerpt } from '../../common/text';
import type { CommandResult } from '../../contract/commands';
import type { HistoryView } from '../../contract/history';
import { isOperation, isRationed, type Action, type ActionResult } from '../../engine/model/actions';
import { managementOf } from '../../engine/model/management';
import { hasEnded, isFrozen } from '../../engine/model/rollout';
import type { Snapshot } from '../../engine/model/snapshot';
import { freeToLeave } from '../../engine/relations/groups';
import { briefOf, type Brief, type SetStanding } from '../../engine/standing';
import { step, type Step } from '../../engine/step';
import { nextAutoSyncChange } from '../../plan/auto-sync';
import type { Clock } from '../../runtime/clock';
import { messageOf } from '../../runtime/logger';
import { Loop } from '../../runtime/loop';
import { historyOf } from '../../store/history';
import { changeAutoSync } from './auto-sync';
import { tryCommand, type CommandRequest, type Inspection } from './command';
import { carryOut } from './effects';
import { handOver } from './hand-over';
import { amendScope, ensureScope, missingScopes, tendScope } from './scope-object';
import { areSame, termsIn, type Terms } from './snapshot-builder';
import type { ScopeState } from './state';
import type { Throttle } from './throttle';

/**
 * After a step, a scope rests a millisecond for this many members, which is several times what the step took. So a burst
 * of events costs one step, and a huge scope leaves time for the others.
 */
const MEMBERS_PER_MILLISECOND = 50;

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
      state.log.error(error);
    });
  }

  inspect(): Inspection {
    const { state } = this;
    return { snapshot: state.snapshot(), report: state.mayDecide() ? state.report : undefined, trouble: this.trouble };
  }

  /** Something that the scope is made of has changed. */
  wake(): void {
    this.viewed = undefined;
    this.loop.wake();
  }

  /** Undefined if its views also tell of other scopes, of which not every change wakes this one. */
  edition(): object | undefined {
    const { state } = this;
    const membership = state.caches.scopeIndex.membershipOf(state.name);
    const { links, moves } = membership;
    const { latest, basis, inherited, unread } = state.records.current;
    if (links.length + moves.joining.length + moves.leaving.length + unread.length > 0) return undefined;
    const inputs = [
      membership,
      latest,
      basis,
      ...inherited.values(),
      state.records.version,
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
    const snapshot = this.state.snapshot([]);
    const brief = (this.brief = briefOf(snapshot, findings, this.brief));
    return brief ? snapshot.sets.map(({ namespace, name }) => ({ namespace, name, ...brief })) : [];
  }

  /** A whole set that it depends on matters only to a rollout that is being prepared, or goes on in spite of it. */
  heedsDependencies(): boolean {
    const { records, caches, name } = this.state;
    const { latest } = records.store;
    const isOpen = latest !== undefined && !hasEnded(latest);
    if (isOpen && (!isFrozen(latest) || latest.plan.despite)) return true;
    return caches.scopeIndex.membershipOf(name).links.some(({ per }) => per);
  }

  history(): HistoryView {
    const { records, caches, name } = this.state;
    return historyOf(records.newestFirst(), caches.scopes.cache.get(name)?.audit ?? []);
  }

  /** Resolves once the command is stored, so an acknowledged one outlasts a crash. Undefined if it is to be tried again. */
  command(set: string, request: CommandRequest): Promise<CommandResult | undefined> {
    return this.turn(() => tryCommand(this.state, set, request)).finally(() => this.loop.wake());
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
    if (!(await state.catchUp())) return this.clock.now();

    const snapshot = state.snapshot();
    if (await this.arrange(snapshot)) return snapshot.now;
    state.log.diagnostics(snapshot);
    const { at, size } = this.lastStep;
    const restedAt = at + Math.floor(size / MEMBERS_PER_MILLISECOND);
    // A clock that was set back ends the rest.
    if (snapshot.now >= at && snapshot.now < restedAt) return restedAt;
    const { rollout, actions, checkRequests, scope, wakeAt, report } = this.decide(snapshot);
    const isBinding = scope !== undefined || actions.some(isOperation) || (checkRequests?.size ?? 0) > 0;
    if (rollout && !(await (isBinding ? state.save(rollout) : state.saveSoon(rollout)))) return snapshot.now;
    if (scope) {
      await ensureScope(state.caches, state.name);
      await amendScope(state.caches, state.name, scope);
      return snapshot.now;
    }
    state.report = report;
    if (checkRequests && state.mayDecide()) state.checkRunner.ask(checkRequests, () => this.loop.wake());
    if (actions.length > 0) {
      state.results = await this.act(snapshot, actions);
      state.caches.sentRefreshes.note(state.results, snapshot.now);
      state.log.results(state.results);
      return snapshot.now;
    }
    if (!(await state.records.copy(this.clock.now()))) return snapshot.now;
    return Math.min(wakeAt, state.records.dueAt, await this.tidy());
  }

  private decide(snapshot: Snapshot): Step {
    const { state, throttle, loop } = this;
    this.lastStep = { at: snapshot.now, size: snapshot.members.size };
    const outcome = step({ ...snapshot, allowance: throttle.allowanceFor(loop) }, state.transient, state.results);
    throttle.spend(loop, outcome.actions.filter(isRationed).length, outcome.isThrottled === true);
    state.transient = outcome.transient;
    state.results = [];
    return outcome;
  }

  /** Takes auto-sync or gives it back, creates the WaveScopes that are missing, or hands a set over. True if it wrote. */
  private async arrange(snapshot: Snapshot): Promise<boolean> {
    const { caches, records, log, name } = this.state;
    const change = nextAutoSyncChange(snapshot);
    if (change) {
      if (await changeAutoSync(caches, change)) log.autoSync(change);
      return true;
    }
    const { is } = managementOf(snapshot);
    const needsScopes =
      is === 'managed' || (is === 'invalid' && (caches.scopes.cache.get(name) ?? snapshot.latest) !== undefined);
    if (needsScopes && missingScopes(caches, name).length > 0) {
      await ensureScope(caches, name);
      return true;
    }
    const [leaver] = freeToLeave(snapshot);
    if (leaver === undefined) return false;
    // A pause by kubectl, on the group or on any of its sets, may be newer than the watch.
    const names = new Set([name, ...caches.scopeObjectsOf(name).map((scope) => scope.name)]);
    await Promise.all([...names].map((each) => caches.scopes.read(each)));
    const present = this.state.snapshot([]);
    if (this.state.mayDecide() && freeToLeave(present).includes(leaver))
      await handOver(caches, records, present, leaver);
    return true;
  }

  private async act(snapshot: Snapshot, actions: readonly Action[]): Promise<ActionResult[]> {
    const { state } = this;
    const { caches, name } = state;
    // A pause, a hold or the removal of the annotations must stop a sync at once.
    const sets = actions.filter(isOperation).map(({ member }) => member.set ?? name);
    if (sets.length > 0) await state.readTerms(sets);
    const decidedOn = termsOf(snapshot);
    // A person who waits, perhaps to pause, goes first. The next step asks again for what is left.
    const stillWanted = (): boolean =>
      state.mayDecide() && this.turn.pendingCount === 0 && isDeepStrictEqual(termsOf(termsIn(caches, name)), decidedOn);
    return carryOut(caches, actions, stillWanted);
  }

  /** Housekeeping waits for a pass with nothing else to do. Returns when it is next due. */
  private async tidy(): Promise<number> {
    const { caches, records, name } = this.state;
    await records.trim(this.clock.now());
    const scope = caches.scopes.cache.get(name);
    return scope ? tendScope(caches, records, scope, this.clock.now()) : this.retireIfGone();
  }

  private retireIfGone(): number {
    const { caches, name } = this.state;
    const { sets, moves } = caches.scopeIndex.membershipOf(name);
    if (!caches.scopes.cache.get(name) && sets.length + moves.leaving.length === 0) this.onGone();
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
