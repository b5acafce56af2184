import type { StopView } from '../contract/set-view';

const PAST: Partial<Record<StopView['action'], string>> = {
  pause: 'Paused',
  hold: 'Held',
  promote: 'Pinned',
  abort: 'Aborted',
  rollback: 'Rolled back',
};

/** Who has stopped something, when and why. */
export function whoStopped(
  { action, by, at, comment }: StopView,
  when = `${at.slice(0, 19).replace('T', ' ')} UTC`,
): string {
  const who = by === 'The policy' ? 'the policy' : by;
  return `${PAST[action] ?? action} by ${who}, ${when}${comment ? `: “${comment}”` : '.'}`;
}
