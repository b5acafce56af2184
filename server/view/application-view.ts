import type { Member } from '../argocd/member';
import type { Memory } from '../rollout/memory';
import { reason, type Reason } from '../rollout/reasons';
import { hasEnded, pinsOf, type FrozenMember, type FrozenRollout, type Progress } from '../rollout/record';
import type { Note } from '../rollout/seat';
import type { ApplicationView } from './view';

/** A member's part in a rollout. */
export interface Part {
  rollout: FrozenRollout;
  frozen: FrozenMember;
  progress: Progress;
  note?: Note;
}

/** An Application that has no part in the rollout shown. */
export function bystanderView(member: Member, placedBy: string, memory: Memory, why?: Reason): ApplicationView {
  return {
    ...liveState(member),
    name: member.name,
    state: 'idle',
    reason: why ?? remarkOn(member),
    synced: false,
    unproved: memory.unproved !== undefined,
    placedBy,
    from: member.deployed?.revisions ?? [],
    to: [],
  };
}

/** `member` and `memory` are absent once the Application is deleted. */
export function participantView(part: Part, member: Member | undefined, memory: Memory | undefined): ApplicationView {
  const { rollout, frozen, progress } = part;
  return {
    ...liveState(member),
    name: frozen.name,
    state: stateOf(part),
    reason: reasonOf(part, member),
    synced: progress.synced,
    unproved: memory?.unproved !== undefined,
    placedBy: frozen.placedBy,
    from: frozen.deployed?.revisions ?? [],
    to: pinsOf(rollout.plan, frozen),
  };
}

function liveState(member: Member | undefined): Pick<ApplicationView, 'sync' | 'health' | 'cluster'> {
  if (!member) return { sync: 'Unknown', health: 'Missing', cluster: '' };
  const { comparison, health, destination } = member;
  return { sync: comparison.status, health, cluster: destination.name || destination.server || '' };
}

function stateOf({ rollout, progress: { state }, note }: Part): ApplicationView['state'] {
  if (note?.is === 'held') return 'held';
  if (state === 'passed' || state === 'failed' || state === 'dropped') return state;
  if (hasEnded(rollout)) return 'pending';
  if (state === 'syncing') return 'syncing';
  return state === 'applied' || note?.is === 'working' ? 'verifying' : 'pending';
}

function reasonOf({ rollout, frozen, progress, note }: Part, member: Member | undefined): Reason | undefined {
  const { name } = frozen;
  if (progress.state === 'dropped') return reason('Deleted', name);
  if (progress.state === 'failed') {
    const stored = rollout.messages.find(({ application }) => application === name);
    if (stored) return { code: stored.code, message: stored.message };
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
