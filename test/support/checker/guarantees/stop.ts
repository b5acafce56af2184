import type { Guarantee } from '../guarantee';

/** After a failure, a pause or an abort nothing more is synced, nor a member that is set aside, from the time that the backend can know of it. */
export const stop: Guarantee = {
  *onSync({ member, rollout, id, horizon }, history) {
    const synced = `${member.name} was synced`;
    const { metadata, status } = rollout.object;
    if (history.paused.during(horizon.read).every(Boolean)) yield `${synced} while the scope was paused.`;
    if (history.people.hasHeldSince(member.name, horizon.read)) yield `${synced} while it was held.`;
    if (history.people.hadSkippedBy(member.name, rollout, horizon.read)) yield `${synced} after it was skipped.`;
    if (rollout.failedAt < horizon.read) yield `${synced} after ${metadata.name} had recorded a failure.`;
    if (rollout.endedAt < horizon.read) yield `${synced} after ${metadata.name} had ended as ${status.phase}.`;

    for (const other of history.unsettled) {
      if (history.people.mayHaveSkipped(other.name, rollout)) continue;
      const ours = other.syncs.findLast((sync) => sync.id?.rollout === id.rollout);
      // A later sync may erase the failure before a lagging backend sees it, and a deleted member gates nothing.
      const isStanding = ours === other.syncs.at(-1) && !other.wasDeletedSince(rollout.created.at);
      if (ours?.outcome === 'failed' && ours.endedAt < horizon.watched && isStanding) {
        yield `${synced} after the sync of ${other.name} had failed.`;
      }
    }
  },
};
