import type { Member } from '../../argocd/application/member';
import { isLaterVersion } from '../../contract/chart-version';
import { isSameRevision } from '../../argocd/sources';
import type { Start } from '../../contract/commands';
import type { HistoryView } from '../../contract/history';
import { firstAsHead, holdsByRecord, isMeant, takes } from '../../contract/revision-order';
import { decisiveRollout, goesBack } from '../history/arrival';
import { memoryIn } from '../memory/inheritance';
import { managementOf } from '../model/management';
import { isRelease, type Request } from '../model/rollout';
import { deferralOf, type Snapshot } from '../model/snapshot';
import type { Heads } from './look';
import { CommandRefused } from './refusal';
import { requestedTarget, RevisionUnknown } from './revision';

/** What a start comes to. */
export type Aim =
  /** A rollout of the heads, but for the stream that `pin` names. `isHead`: Argo CD has just found the pin to be one. */
  | { is: 'rollout'; pin?: Request['pin']; isHead?: boolean }
  /** This rollout has the revision or a later one. */
  | { is: 'held'; rollout: string }
  /** Only a later revision could bring it, and nobody has started one. */
  | { is: 'not-started' };

export interface Evidence {
  placed: readonly Member[];
  mayOverride: boolean;
  heads?: Heads;
  history?: HistoryView;
}

/** Without `exact`, a revision is pinned only while it is the head, so such a start never takes a set back. */
export function aimOf(snapshot: Snapshot, command: Start, evidence: Evidence): Aim {
  const { placed, mayOverride, heads, history = { rollouts: [], deeds: [] } } = evidence;
  const isDeferred = deferralOf(snapshot);
  // A branch that only absent members follow gets no pin.
  const absence = (member: Member): number => Number(snapshot.held.has(member.name) || isDeferred(member));
  const target = requestedTarget(
    placed.toSorted((a, b) => absence(a) - absence(b)),
    command,
    heads,
    history,
  );
  if (!target) return { is: 'rollout' };
  const { key, revision, stream, isDry } = target;
  const head = heads?.get(stream.key);
  const isHead = isSameRevision(revision, head);
  // Argo CD hydrates nothing but the head of a dry source.
  const pinned = (headOnly: boolean): Aim => ({
    is: 'rollout',
    pin: { key, revision, headOnly: headOnly || isDry },
    isHead,
  });
  if (command.exact && isDry && head !== undefined && !isHead) {
    const message = `Argo CD hydrates only the newest dry commit, which is not ${revision}. Roll back, or revert in Git.`;
    throw new CommandRefused('not-applicable', message);
  }
  if (command.exact) return pinned(!mayOverride);

  const management = managementOf(snapshot);
  const isManual = management.is === 'managed' && management.policy.mode === 'manual';
  if (isHead) return isManual ? pinned(false) : { is: 'rollout' };

  const isBehindHead =
    stream.chart === undefined
      ? command.onBranch === true || firstAsHead(history, stream, revision) !== undefined
      : isLaterVersion(head ?? '', revision);
  const holder = decisiveRollout(history, ({ pins }) =>
    pins.some(
      (pin) =>
        takes(pin, revision) &&
        isMeant(pin, stream) &&
        (holdsByRecord(history, pin, revision) || (isBehindHead && isSameRevision(pin.revision, head))),
    ),
  );
  if (holder && !command.all && !goesBack(holder)) {
    // In auto mode a failure is not the last word, since the head may have the fix.
    const answers = holder.phase === 'Succeeded' ? !isSyncedAway(snapshot, placed) : !holder.endedAt || isManual;
    if (answers) return { is: 'held', rollout: holder.name };
  }
  if (isBehindHead && !isManual) return { is: 'rollout' };
  // Argo CD was slow, or the head does not render. The rollout finds out, and fails unless this is the head.
  if (head === undefined) return pinned(true);
  if (stream.chart !== undefined && !isBehindHead) {
    throw new CommandRefused('not-applicable', `The newest version that Argo CD finds is ${head}, not ${revision}.`);
  }
  if (!isBehindHead) throw new RevisionUnknown(revision);
  if (!command.all) return { is: 'not-started' };
  const message = `${revision} is no longer the head, so a manual set cannot sync all to it. Name the head, or ask for it exactly.`;
  throw new CommandRefused('not-applicable', message);
}

/** A success no longer speaks for a member that someone has synced elsewhere since. */
function isSyncedAway(snapshot: Snapshot, placed: readonly Member[]): boolean {
  const memoryOf = memoryIn(snapshot);
  return placed.some((member) => {
    const { unproved, offered } = memoryOf(member);
    const wasProved = isRelease(snapshot.basis) && offered?.state === 'passed';
    return unproved !== undefined && (wasProved || member.deployedBy !== 'us');
  });
}
