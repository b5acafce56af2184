import type { Member } from '../../argocd/application/member';
import { runningOn } from '../../argocd/application/running';
import type { Stream } from '../../argocd/sources';
import { areSame } from '../../common/lists';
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

const MOST_RELEASED = 5;

/** A member's part in a rollout. */
export interface Part {
  rollout: FrozenRollout;
  frozen: FrozenMember;
  progress: Progress;
  note?: Note;
}

/** What is said of an Application besides its present state. */
type Role = Pick<
  ApplicationView,
  | 'name'
  | 'set'
  | 'project'
  | 'state'
  | 'reason'
  | 'held'
  | 'synced'
  | 'placedBy'
  | 'streams'
  | 'from'
  | 'to'
  | 'rollout'
  | 'offers'
>;
type Pinned = Pick<ApplicationView, 'streams' | 'to'>;

const GONE = { sync: 'Unknown', health: 'Missing', cluster: '', autoSync: false, unproved: false } as const;
type Absence = 'held' | 'deferred' | undefined;

/** Makes the views of one set's Applications in one rollout, and gathers the streams that they point to. */
export class ApplicationViews {
  readonly streams: StreamView[] = [];
  /** By name: the revisions with which it last passed. One that is behind does not speak for its wave. */
  private readonly released = new Map<string, readonly string[]>();
  private readonly streamIndexes = new Map<string, number>();
  private lastPinned?: { part: Part; pinned: Pinned | undefined };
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
    return this.withLiveState(member, absence, {
      name,
      set,
      project,
      state: absence ?? 'idle',
      reason: this.whyAway(member, absence) ?? why,
      held: this.snapshot.held.has(name),
      synced: false,
      placedBy,
      streams: member.streams.map((stream) => this.indexOf(stream)),
      from: member.deployed?.revisions ?? [],
      to: [],
      rollout: undefined,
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
    const role: Role = {
      name,
      set: member?.set ?? frozen.set,
      project: member?.project ?? frozen.project,
      state: stateOf(shown, absence),
      reason: reasonOf(shown, member, member ? this.whyAway(member, absence) : absence && reason('Held', name)),
      held,
      synced: progress.synced,
      placedBy,
      streams: pinned?.streams ?? (member?.streams ?? []).map((stream) => this.indexOf(stream)),
      from: frozen.deployed?.revisions ?? [],
      to: pinned?.to ?? [],
      rollout: rollout.name === this.snapshot.latest?.name ? undefined : rollout.name,
      offers: member ? this.offersFor(name, progress, rollout) : [],
    };
    return member ? this.withLiveState(member, absence, role) : { ...role, ...GONE, runs: [] };
  }

  /** Those with which these last passed, five at most. */
  releasedIn(applications: readonly ApplicationView[]): string[] {
    const revisions = new Set<string>();
    for (const { name } of applications) for (const revision of this.released.get(name) ?? []) revisions.add(revision);
    return [...revisions].slice(0, MOST_RELEASED);
  }

  /** Undefined if a source has no pin. Most members have the pins of the one before, and their views share these lists. */
  private pinnedBy(part: Part): Pinned | undefined {
    const { rollout, frozen } = part;
    const last = this.lastPinned;
    if (last?.part.rollout === rollout && areSame(frozen.pins, last.part.frozen.pins)) return last.pinned;
    const pins = frozen.pins.flatMap((index) => rollout.plan.pins[index] ?? []).map(asShown);
    const pinned =
      pins.length < frozen.pins.length
        ? undefined
        : { streams: pins.map((pin) => this.indexOf(pin)), to: pins.map(({ revision }) => revision) };
    this.lastPinned = { part, pinned };
    return pinned;
  }

  /** Every field is named, since to spread or assign one part into the other is several times slower. */
  private withLiveState(member: Member, absence: Absence, role: Role): ApplicationView {
    const { comparison, health, destination, autoSync } = member;
    const memory = this.memoryOf(member);
    const undoing = undoingOf(newestOf(this.snapshot, member), member);
    const running = runningOn(member);
    // A rollback sets aside whatever is held or deferred.
    const target = typeof undoing === 'object' && !absence ? undoing : undefined;
    if (memory.released && !memory.behind) this.released.set(member.name, memory.released.revisions);
    return {
      name: role.name,
      set: role.set,
      project: role.project,
      state: role.state,
      reason: role.reason ?? this.remarkOn(member, memory),
      held: role.held,
      synced: role.synced,
      placedBy: role.placedBy,
      streams: role.streams,
      from: role.from,
      to: role.to,
      rollout: role.rollout,
      offers: role.offers,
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

  private whyAway(member: Member, absence: Absence): Reason | undefined {
    const { name, comparison } = member;
    if (absence !== 'deferred') return absence && reason('Held', name);
    if (comparison.error?.isUnregistered) return reason('Unregistered', name);
    if (this.snapshot.pinOf?.(member)) return reason('Pinned', name);
    const blocker = this.snapshot.blockerOf?.(member);
    return blocker === undefined ? reason('Deferred', name) : reason('CounterpartBroken', name, blocker);
  }

  /** What is worth saying of an Application that nothing is waiting for. */
  private remarkOn(member: Member, { byHand }: Memory): Reason | undefined {
    const { name, comparison } = member;
    const { error, reported, status, differing, leftovers, kept, collected } = comparison;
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
