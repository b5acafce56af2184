import type { Guarantee, Sent } from '../guarantee';

/** At most one sync per member and rollout, but for one that never started or met an outage, and the record loses none. */
export const once: Guarantee = {
  onSync: isFirst,
  onUndo: isFirst,
  onPromote: isFirst,

  *onRecord({ object, plan, progress, syncs }, before) {
    if (!object.status.endedAt || before?.endedAt) return;
    for (const [index, { synced }] of progress.entries()) {
      const { name } = plan.members[index];
      if (syncs.has(name) && !synced) yield `${object.metadata.name} ended without a record of its sync of ${name}.`;
    }
  },
};

function* isFirst({ member, rollout, id }: Sent) {
  if (member.syncs.some((sync) => sync.id?.rollout === id.rollout && !sync.metOutage)) {
    yield `${member.name} was synced twice in ${rollout.object.metadata.name}.`;
  }
  if (id.member !== member.application?.metadata.uid) {
    yield `${member.name} was sent the sync of an earlier Application of that name.`;
  }
}
