import type { Member } from '../../argocd/application/member';
import { runningOn } from '../../argocd/application/running';
import type { Stream } from '../../argocd/sources';
import { reason, type Reason } from '../../contract/reasons';
import type { ApplicationView, StreamView } from '../../contract/set-view';
import { arrivalsIn, type Arrival } from '../../engine/catch-up/arrivals';
import { memoryIn, newestOf } from '../../engine/memory/inheritance';
import type { Memory } from '../../engine/memory/memory';
import { blockedBy } from '../../engine/memory/way-back';
import { asShown, revisionsAsShown } from '../../engine/model/pins';
import { hasEnded, isAway, isCatchUp, isPromotion, reasonIn } from '../../engine/model/rollout';
import type { FrozenMember, FrozenRollout, Progress } from '../../engine/model/rollout';
import { deferralOf, type Snapshot } from '../../engine/model/snapshot';
import { undoingOf } from '../../engine/rollback/undo';
import type { Note } from '../../engine/sync/member-run';
import { healableIn } from '../../engine/upkeep/self-heal';
import { memberOffers } from './offers';

/** A member's part in a rollout. */
export interface Part {
  rollout: FrozenRollout;
  frozen: FrozenMember;
  progress: Progress;
  note?: Note;
}

type LiveState = Pick<
  ApplicationView,
  'sync' | 'health' | 'cluster' | 'autoSync' | 'unproved' | 'behind' | 'runs' | 'runsInPart' | 'undo' | 'undoTo'
>;
type Pinned = Pick<ApplicationView, 'streams' | 'to'>;

const GONE: LiveState = { sync: 'Unknown', health: 'Missing', cluster: '', autoSync: false, unproved: false, runs: [] };
type Absence = 'held' | 'deferred' | undefined;

/** Makes the views of one set's Applications in one rollout, and gathers the streams that they point to. */
export class ApplicationViews {
  readonly streams: StreamView[] = [];
  private readonly streamIndexes = new Map<string, number>();
  private readonly pinned = new Map<string, Pinned>();
  private arrivals?: Map<string, Arrival>;
  private readonly memoryOf: (member: Member) => Memory;
  private readonly offersFor: ReturnType<typeof memberOffers>;
  private readonly isDeferred: (member: Member) => boolean;
  private readonly isHealable: (member: Member) => boolean;
  private readonly shown: ReturnType<typeof revisionsAsShown>;

  constructor(private readonly snapshot: Snapshot) {
    this.shown = revisionsAsShown(snapshot);
    this.memoryOf = memoryIn(snapshot);
    this.offersFor = memberOffers(snapshot);
    this.isDeferred = deferralOf(snapshot);
    this.isHealable = healableIn(snapshot);
  }

  /** For one that is new or back, and has no rollout yet. */
  whyWaiting({ uid, name }: Member): Reason | undefined {
    this.arrivals ??= new Map(arrivalsIn(this.snapshot).map((arrival) => [arrival.placement.member.uid, arrival]));
    const arrival = this.arrivals.get(uid);
    return arrival && ('wait' in arrival ? arrival.wait : reason('CatchingUp', name, arrival.wave.name));
  }

  /** An Application that has no part in the rollout shown. */
  bystander(member: Member, placedBy: string, why?: Reason): ApplicationView {
    const { name, set = '', project } = member;
    const absence = this.absenceOf(member);
    return this.withLiveState(member, {
      name,
      set,
      project,
      state: absence ?? 'idle',
      reason: this.whyAway(member) ?? why ?? this.remarkOn(member),
      held: this.snapshot.held.has(name),
      synced: false,
      placedBy,
      streams: member.streams.map((stream) => this.indexOf(stream)),
      from: member.deployed?.revisions ?? [],
      to: [],
      offers: this.offersFor(name),
    });
  }

  participant(part: Part, placedBy = part.frozen.placedBy): ApplicationView {
    const { rollout, frozen, progress } = part;
    const { name, uid } = frozen;
    const member = this.snapshot.members.get(uid);
    if (member && progress.state === 'unaffected') return this.bystander(member, placedBy);
    const held = this.snapshot.held.has(name);
    const absence = member ? this.absenceOf(member) : held ? 'held' : undefined;
    // Between rollouts, that it is away matters more than that it once passed.
    const isDeferredSince =
      absence === 'deferred' && progress.state === 'passed' && hasEnded(rollout) && !isPromotion(rollout);
    const shown: Part = isDeferredSince ? { ...part, progress: { ...progress, state: 'deferred' } } : part;
    const pinned = this.pinnedBy(part);
    return this.withLiveState(member, {
      name,
      set: member?.set ?? frozen.set,
      project: member?.project ?? frozen.project,
      state: stateOf(shown, absence),
      reason:
        reasonOf(shown, member, member ? this.whyAway(member) : absence && reason('Held', name)) ??
        (member && this.remarkOn(member)),
      held,
      synced: progress.synced,
      placedBy,
      streams: pinned?.streams ?? (member?.streams ?? []).map((stream) => this.indexOf(stream)),
      from: frozen.deployed?.revisions ?? [],
      to: pinned?.to ?? [],
      rollout: rollout.name === this.snapshot.latest?.name ? undefined : rollout.name,
      offers: member ? this.offersFor(name, progress, rollout) : [],
    });
  }

  /** Undefined if a source has no pin. Most members have the same pins, and their views share these lists. */
  private pinnedBy({ rollout, frozen }: Part): Pinned | undefined {
    const key = `${rollout.name} ${frozen.pins.join()}`;
    if (!this.pinned.has(key)) {
      const pins = frozen.pins.flatMap((index) => rollout.plan.pins[index] ?? []);
      if (pins.length < frozen.pins.length) return undefined;
      const shown = pins.map(asShown);
      this.pinned.set(key, {
        streams: shown.map((pin) => this.indexOf(pin)),
        to: shown.map(({ revision }) => revision),
      });
    }
    return this.pinned.get(key);
  }

  /** `member` is absent once the Application is deleted. To spread one part into the other is many times slower. */
  private withLiveState(member: Member | undefined, part: Omit<ApplicationView, keyof LiveState>): ApplicationView {
    return Object.assign(part, member ? this.liveState(member) : GONE);
  }

  private liveState(member: Member): LiveState {
    const { comparison, health, destination, autoSync } = member;
    const memory = this.memoryOf(member);
    const undoing = undoingOf(newestOf(this.snapshot, member), member);
    const running = runningOn(member);
    // A rollback sets aside whatever is held or deferred.
    const target = typeof undoing === 'object' && !this.absenceOf(member) ? undoing : undefined;
    return {
      sync: comparison.reported,
      health,
      cluster: destination.name || destination.server || '',
      autoSync,
      unproved: memory.unproved !== undefined,
      behind: memory.behind,
      runs: this.shown(member, running.revisions),
      runsInPart: running.isPartial || undefined,
      undo: undoing && (target ? 'yes' : 'cannot'),
      undoTo: target && this.shown(member, target.revisions),
    };
  }

  private absenceOf(member: Member): Absence {
    if (this.snapshot.held.has(member.name)) return 'held';
    return this.isDeferred(member) ? 'deferred' : undefined;
  }

  private whyAway(member: Member): Reason | undefined {
    const { name, comparison } = member;
    const absence = this.absenceOf(member);
    if (absence !== 'deferred') return absence && reason('Held', name);
    if (comparison.error?.isUnregistered) return reason('Unregistered', name);
    if (this.snapshot.pinOf?.(member)) return reason('Pinned', name);
    const blocker = this.snapshot.blockerOf?.(member);
    return blocker === undefined ? reason('Deferred', name) : reason('CounterpartBroken', name, blocker);
  }

  /** What is worth saying of an Application that nothing is waiting for. */
  private remarkOn(member: Member): Reason | undefined {
    const { name, comparison } = member;
    const { error, reported, status, differing, leftovers, kept, collected } = comparison;
    const { byHand } = this.memoryOf(member);
    if (byHand) return reason('SyncedByHand', name, byHand);
    if (this.snapshot.pinOf?.(member)) return reason('Pinned', name);
    if (error) return reason(error.isOutage ? 'SourceUnavailable' : 'ComparisonFailed', name, error.message);
    if (status !== reported)
      return kept.count > 0 ? reason('Kept', name, kept.names) : reason('Collected', name, collected.names);
    // The remarks tell what our rollouts will do, and RollingSync does otherwise.
    if (status !== 'OutOfSync' || this.snapshot.sets.some(({ rollingSync }) => rollingSync)) return undefined;
    if (differing.count === 0 && leftovers.count > 0) return reason('NeedsPrune', name, leftovers.names);
    const what = differing.names || 'its namespace';
    return this.isHealable(member)
      ? reason('Drifted', name, what)
      : reason('Differs', name, what, this.snapshot.paused);
  }

  private indexOf({ key, repoURL, chart, targetRevision }: Stream): number {
    const index = this.streamIndexes.get(key) ?? this.streams.push({ repoURL, chart, targetRevision }) - 1;
    this.streamIndexes.set(key, index);
    return index;
  }
}

function stateOf({ rollout, progress: { state }, note }: Part, absence: Absence): ApplicationView['state'] {
  if (isAway(state)) return absence ?? 'pending';
  if (state === 'skipped' || state === 'left') return state;
  if (note?.is === 'held') return 'waiting';
  if (state === 'passed' || state === 'failed' || state === 'dropped') return state;
  if (hasEnded(rollout)) return 'pending';
  if (state === 'syncing') return 'syncing';
  return state === 'applied' || note?.is === 'working' ? 'verifying' : 'pending';
}

function reasonOf(part: Part, member: Member | undefined, whyAway: Reason | undefined): Reason | undefined {
  const { rollout, frozen, progress, note } = part;
  const { name } = frozen;
  if (progress.state === 'dropped') return reason('Deleted', name);
  if (isAway(progress.state)) return whyAway ?? reason('NextRollout', name);
  if (progress.state === 'left') {
    if (isCatchUp(rollout)) return reason('NotAtRelease', name);
    const cause = frozen.left ?? (member && blockedBy(member, frozen.released, frozen.sources));
    return reason(cause ?? 'NotReached', name);
  }
  if (progress.state === 'skipped') return reason('Skipped', name);
  if (progress.state === 'failed') {
    const stored = rollout.messages.find(({ application }) => application === name);
    if (stored) return reasonIn(stored);
    return member?.operation?.phase === 'Failed'
      ? reason('SyncFailed', name, member.operation.message)
      : reason('AlsoFailed', name);
  }
  if (note) return note.reason;
  if (progress.state === 'passed') return undefined;
  if (hasEnded(rollout)) return reason('NotReached', name);
  const present = rollout.plan.waves[rollout.wave];
  return present && frozen.wave !== rollout.wave ? reason('EarlierWave', present.name) : rollout.reason;
}
