import type { Member } from '../argocd/member';
import type { Stream } from '../argocd/sources';
import { remember, type Memory } from '../rollout/memory';
import { reason, type Reason } from '../rollout/reasons';
import { hasEnded, pinsOf, reasonIn, type FrozenMember, type FrozenRollout, type Progress } from '../rollout/record';
import type { Note } from '../rollout/seat';
import type { Situation } from '../rollout/situation';
import { memberOffers } from './offers';
import type { ApplicationView, StreamView } from './view';

/** A member's part in a rollout. */
export interface Part {
  rollout: FrozenRollout;
  frozen: FrozenMember;
  progress: Progress;
  note?: Note;
}

/** Makes the views of one set's Applications, and gathers the streams that they point to. */
export class ApplicationViews {
  readonly streams: StreamView[] = [];
  private readonly streamIndexes = new Map<string, number>();
  private readonly memoryOf: (member: Member) => Memory;
  private readonly offersFor: ReturnType<typeof memberOffers>;

  constructor(private readonly situation: Situation) {
    this.memoryOf = remember(situation.basis);
    this.offersFor = memberOffers(situation);
  }

  /** An Application that has no part in the rollout shown. */
  bystander(member: Member, placedBy: string, why?: Reason): ApplicationView {
    const { name, project } = member;
    const held = this.situation.held.has(name);
    return {
      ...this.liveState(member),
      name,
      project,
      state: held ? 'held' : 'idle',
      reason: held ? reason('Held', name) : (why ?? remarkOn(member)),
      held,
      synced: false,
      placedBy,
      streams: member.streams.map((stream) => this.indexOf(stream)),
      from: member.deployed?.revisions ?? [],
      to: [],
      offers: this.offersFor(name, undefined),
    };
  }

  participant(part: Part): ApplicationView {
    const { rollout, frozen, progress } = part;
    const { name, uid } = frozen;
    const member = this.situation.members.get(uid);
    const held = this.situation.held.has(name);
    const pins = frozen.pins.flatMap((index) => rollout.plan.pins[index] ?? []);
    const isPinned = pins.length === frozen.pins.length;
    return {
      ...this.liveState(member),
      name,
      project: member?.project ?? frozen.project,
      state: stateOf(part, held),
      reason: reasonOf(part, member, held),
      held,
      synced: progress.synced,
      placedBy: frozen.placedBy,
      streams: (isPinned ? pins : (member?.streams ?? [])).map((stream) => this.indexOf(stream)),
      from: frozen.deployed?.revisions ?? [],
      to: isPinned ? pinsOf(rollout.plan, frozen) : [],
      offers: member ? this.offersFor(name, progress) : [],
    };
  }

  /** `member` is absent once the Application is deleted. */
  private liveState(member?: Member): Pick<ApplicationView, 'sync' | 'health' | 'cluster' | 'autoSync' | 'unproved'> {
    if (!member) return { sync: 'Unknown', health: 'Missing', cluster: '', autoSync: false, unproved: false };
    const { comparison, health, destination, autoSync } = member;
    const unproved = this.memoryOf(member).unproved !== undefined;
    return {
      sync: comparison.status,
      health,
      cluster: destination.name || destination.server || '',
      autoSync,
      unproved,
    };
  }

  private indexOf({ key, repoURL, chart, targetRevision }: Stream): number {
    const index = this.streamIndexes.get(key) ?? this.streams.push({ repoURL, chart, targetRevision }) - 1;
    this.streamIndexes.set(key, index);
    return index;
  }
}

function stateOf({ rollout, progress: { state }, note }: Part, held: boolean): ApplicationView['state'] {
  if (state === 'held') return held ? state : 'pending';
  if (state === 'skipped') return state;
  if (note?.is === 'held') return 'waiting';
  if (state === 'passed' || state === 'failed' || state === 'dropped') return state;
  if (hasEnded(rollout)) return 'pending';
  if (state === 'syncing') return 'syncing';
  return state === 'applied' || note?.is === 'working' ? 'verifying' : 'pending';
}

function reasonOf(part: Part, member: Member | undefined, held: boolean): Reason | undefined {
  const { rollout, frozen, progress, note } = part;
  const { name } = frozen;
  if (progress.state === 'dropped') return reason('Deleted', name);
  if (progress.state === 'held') return reason(held ? 'Held' : 'NextRollout', name);
  if (progress.state === 'skipped') return reason('Skipped', name);
  if (progress.state === 'failed') {
    const stored = rollout.messages.find(({ application }) => application === name);
    if (stored) return reasonIn(stored);
    return member?.operation?.phase === 'Failed'
      ? reason('SyncFailed', name, member.operation.message)
      : reason('AlsoFailed', name);
  }
  if (note) return note.reason;
  if (progress.state === 'passed') return member && remarkOn(member);
  if (hasEnded(rollout)) return reason('NotReached', name);
  const present = rollout.plan.waves[rollout.wave];
  return present && frozen.wave !== rollout.wave ? reason('EarlierWave', present.name) : rollout.reason;
}

/** What is worth saying of an Application that nothing is waiting for. */
function remarkOn({ name, comparison }: Member): Reason | undefined {
  const { error, status, differing, leftovers } = comparison;
  if (error) return reason('ComparisonFailed', name, error.message);
  if (status !== 'OutOfSync') return undefined;
  if (differing.count === 0 && leftovers.count > 0) return reason('NeedsPrune', name, leftovers.names);
  return reason('Differs', name, differing.names || 'its namespace');
}
