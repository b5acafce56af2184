import pLimit from 'p-limit';
import { areSame } from '../../common/lists';
import { excerpt } from '../../common/text';
import type { CommandResult } from '../../contract/commands';
import { isOperation, isRationed, type Action, type ActionResult } from '../../engine/model/actions';
import { openIn } from '../../engine/model/records';
import { isFrozen } from '../../engine/model/rollout';
import type { Snapshot } from '../../engine/model/snapshot';
import { slotsTaken } from '../../engine/run/slots';
import { briefOf, countStops, type Brief, type SetStanding } from '../../engine/standing';
import { step, type Step } from '../../engine/step';
import type { Clock } from '../../runtime/clock';
import { messageOf } from '../../runtime/logger';
import { Loop } from '../../runtime/loop';
import { tryCommand, type CommandRequest, type Inspection } from './command';
import { carryOut } from './effects';
import type { LaneState } from './lane-state';
import { amendScope, ensureScope } from './scope-object';
import { termsIn, textOf } from './terms';
import type { Throttle } from './throttle';

/**
 * After a step, a lane rests a millisecond for this many members of its open rollouts, which is several times what the step took. So a burst
 * of events costs one step, and a huge lane leaves time for the others.
 */
const MEMBERS_PER_MILLISECOND = 50;

/** What a lane's worker needs of the scope's. */
export interface Siblings {
  isWatching: () => boolean;
  /** Makes the workers that are missing. */
  complete: () => void;
  /** The scope's own writes, which its default lane makes between its steps. Undefined if none is due. */
  arrange: (lane: LaneWorker, snapshot: Snapshot) => Promise<number> | undefined;
  /** Returns when it is next due. */
  tidy: (lane: LaneWorker) => Promise<number>;
  retireIfGone: (lane: LaneWorker) => void;
  /** Its records or its slots have changed, which bears on the other lanes and on the scopes that depend on it. */
  onRecord: () => void;
}

/** Drives one lane: step, store the record, carry out the actions, and again. Lanes run side by side. */
export class LaneWorker {
  readonly loop: Loop;
  private readonly turn = pLimit(1);
  /** Another lane's progress may let it go on. */
  awaitsSiblings = true;
  private lastStep = { at: -Infinity, size: 0 };
  private trouble?: string;
  private brief?: Brief;
  private published?: string;
  private viewed?: { inputs: unknown[]; edition: object };

  constructor(
    readonly state: LaneState,
    private readonly clock: Clock,
    private readonly throttle: Throttle,
    private readonly siblings: Siblings,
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

  inspect(snapshot: Snapshot): Inspection {
    const { state } = this;
    return { snapshot, report: state.mayDecide() ? state.report : undefined, trouble: this.trouble };
  }

  /** Something that the lane is made of has changed. */
  wake(): void {
    this.viewed = undefined;
    this.loop.wake();
  }

  /** The same object until something changes in this lane itself. */
  ownEdition(): object {
    const { state } = this;
    const { latest, others, basis, inherited, unread } = state.records.current;
    const inputs = [
      state.caches.scopeIndex.membershipOf(state.ref.scope),
      unread.length,
      state.isLoaded(),
      latest,
      ...others,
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
    const own = {
      lane: snapshot.lane,
      open: openIn(snapshot).length,
      undelivered: this.state.scope.notifier.undelivered(),
    };
    if (!brief) return [];
    return snapshot.sets.map(({ namespace, name }) => ({
      namespace,
      name,
      ...own,
      ...brief,
      stops: countStops(snapshot, name),
    }));
  }

  /** A whole set that it depends on matters only to a rollout that is being prepared, or goes on in spite of it. */
  heedsDependencies(): boolean {
    const { records, caches, ref } = this.state;
    if (openIn(records.store).some((rollout) => !isFrozen(rollout) || rollout.plan.despite)) return true;
    return caches.scopeIndex.membershipOf(ref.scope).links.some(({ per }) => per);
  }

  async loadIfNeeded(): Promise<void> {
    if (!this.state.isLoaded()) await this.turn(() => this.state.load());
  }

  /** Resolves once the command is stored, so an acknowledged one outlasts a crash. Undefined if it is to be tried again. */
  command(set: string, request: CommandRequest): Promise<CommandResult | undefined> {
    return this.turn(() => tryCommand(this.state, set, request)).finally(() => this.loop.wake());
  }

  private publish(): void {
    const version = `${this.state.version()} ${this.state.slots ?? ''}`;
    if (version !== this.published) this.siblings.onRecord();
    this.published = version;
    this.state.scope.notifier.wake();
  }

  private async pass(): Promise<number> {
    const { state, siblings } = this;
    if (!siblings.isWatching()) return Infinity;
    await state.load();
    siblings.complete();
    if (!state.mayDecide()) siblings.retireIfGone(this);
    this.awaitsSiblings = true;
    if (!state.mayDecide() || !state.scope.isLoaded()) return Infinity;
    if (!(await state.catchUp())) return this.clock.now();

    const snapshot = state.snapshot();
    const arranging = siblings.arrange(this, snapshot);
    if (arranging) return arranging;
    const { at, size } = this.lastStep;
    const restedAt = at + Math.floor(size / MEMBERS_PER_MILLISECOND);
    // A clock that was set back ends the rest.
    if (snapshot.now >= at && snapshot.now < restedAt) return restedAt;
    const { records, actions, checkRequests, scope, wakeAt, report } = this.decide(snapshot);
    const isBinding = scope !== undefined || actions.some(isOperation) || (checkRequests?.size ?? 0) > 0;
    if (records && !(await (isBinding ? state.save(records) : state.saveSoon(records)))) return snapshot.now;
    if (scope) {
      await ensureScope(state.caches, snapshot.scope);
      await amendScope(state.caches, snapshot.scope, scope);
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
    return Math.min(wakeAt, state.records.dueAt, await siblings.tidy(this));
  }

  private decide(snapshot: Snapshot): Step {
    const { state, throttle, loop } = this;
    this.lastStep = { at: snapshot.now, size: snapshot.members.size * Math.max(1, openIn(snapshot).length) };
    const outcome = step({ ...snapshot, allowance: throttle.allowanceFor(loop) }, state.transient, state.results);
    throttle.spend(loop, outcome.actions.filter(isRationed).length, outcome.isThrottled === true);
    state.transient = outcome.transient;
    state.results = [];
    const { slots, members, laneChanges } = snapshot;
    state.slots = slots && slotsTaken(members, outcome.records ?? snapshot);
    const lacksSlot = [...(outcome.report?.notes.values() ?? [])].some(({ reason }) => reason.code === 'NoSlotInLanes');
    this.awaitsSiblings = lacksSlot || laneChanges.awaited !== undefined;
    return outcome;
  }

  private async act(snapshot: Snapshot, actions: readonly Action[]): Promise<ActionResult[]> {
    const { state } = this;
    const { caches } = state;
    const { scope } = snapshot;
    // A pause, a hold or the removal of the annotations must stop a sync at once.
    const sets = actions.filter(isOperation).map(({ member }) => member.set ?? scope);
    if (sets.length > 0) await state.readTerms(sets);
    const decidedOn = textOf(snapshot);
    // A person who waits, perhaps to pause, goes first. The next step asks again for what is left.
    const stillWanted = (): boolean =>
      state.mayDecide() && this.turn.pendingCount === 0 && textOf(termsIn(caches, scope)) === decidedOn;
    return carryOut(caches, actions, stillWanted);
  }
}
