import type { Guarantee, Sent } from '../guarantee';

/** At most one sync per member and rollout, but for one that never started or met an outage, and the record loses none. */
export const once: Guarantee = {
  onSync: isFirst,
  onUndo: isFirst,

  *onRecord({ object, plan, progress, syncs }, before) {
    if (!object.status.endedAt || before?.endedAt) return;
    for (const [index, { synced }] of progress.entries()) {
      const { name } = plan.members[index];
      if (syncs.has(name) && !synced) yield `${object.metadata.name} ended without a record of its sync of ${name}.`;
    }
  },
};

const OUTAGE = /connection refused|unable to access/;

function* isFirst({ member, rollout, id, replaced }: Sent) {
  const earlier = member.syncs.findLast((sync) => sync.id?.rollout === id.rollout);
  const state = replaced.status?.operationState;
  const mayRepeat = earlier?.outcome === 'failed' ? OUTAGE.test(state?.message) : !earlier?.outcome && !state;
  if (earlier && !mayRepeat) {
    yield `${member.name} was synced twice in ${rollout.object.metadata.name}.`;
  }
  if (id.member !== member.application?.metadata.uid) {
    yield `${member.name} was sent the sync of an earlier Application of that name.`;
  }
}
