import { reason } from '../../contract/reasons';
import type { Snapshot } from '../model/snapshot';
import type { Assessment } from './assess';
import type { MemberRun } from './member-run';
import { nudgeTopicOf } from './refresh';

export function heldByWindow({ closedWindow }: Snapshot, { member }: MemberRun): Assessment | undefined {
  const window = closedWindow(member);
  if (!window) return undefined;
  return {
    is: 'held',
    reason: reason('SyncWindow', member.name, window.description),
    wake: { at: window.recheckAt ?? Infinity },
    // So that the first nudge after the window comes promptly, however long the wait was.
    stopTimer: nudgeTopicOf(member),
  };
}
