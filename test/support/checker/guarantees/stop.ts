import type { Guarantee } from '../guarantee';

/** After a failure or a pause, nothing more is synced, from the time that the backend can know of it. */
export const stop: Guarantee = {
  *onSync({ member, rollout, id, horizon }, history) {
    const synced = `${member.name} was synced`;
    const { metadata, status } = rollout.object;
    if (history.paused.during(horizon.read).every(Boolean)) yield `${synced} while the scope was paused.`;
    if (rollout.failedAt < horizon.read) yield `${synced} after ${metadata.name} had recorded a failure.`;
    if (rollout.endedAt < horizon.read) yield `${synced} after ${metadata.name} had ended as ${status.phase}.`;

    for (const other of history.unsettled) {
      const ours = other.syncs.findLast((sync) => sync.id?.rollout === id.rollout);
      // A later sync may erase the failure before a lagging backend sees it, and a deleted member gates nothing.
      const isStanding = ours === other.syncs.at(-1) && !other.wasDeletedSince(rollout.created.at);
      if (ours?.outcome === 'failed' && ours.endedAt < horizon.watched && isStanding) {
        yield `${synced} after the sync of ${other.name} had failed.`;
      }
    }
  },
};
