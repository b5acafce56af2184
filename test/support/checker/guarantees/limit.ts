import { underEveryFleet, type Guarantee, type Sent } from '../guarantee';
import type { History } from '../history';
import { UNLISTED } from '../layout';
import { isGivenUp } from '../records';
import { mayBePinned } from '../wave-stops';

/** A sync holds its slot until its operation has ended and its member has passed or failed. */
export const limit: Guarantee = { onSync: hasSlot, onUndo: hasSlot, onPromote: hasSlot };

function hasSlot({ member, rollout, id, horizon, cacheLag }: Sent, history: History) {
  return underEveryFleet(rollout, (layout) => {
    const wave = layout.waveOf(member.name);
    const { names, maxParallel, waitFor } = wave;
    if (maxParallel >= names.length || wave.index === UNLISTED) return undefined;
    const holders = [...history.unsettled].filter((other) => {
      if (other === member || layout.waveOf(other.name) !== wave) return false;
      if (other.wasDeletedSince(rollout.created.at)) return false;
      const sync = other.syncs.findLast((each) => each.id);
      // Its set has left the group, and has rollouts of its own.
      const isElsewhere = history.rollouts.get(sync.id.rollout)?.scope !== rollout.scope;
      if (isElsewhere && sync.requestedAt > rollout.created.at) return false;
      if (!sync.outcome) return true;
      if (history.people.mayHaveSkipped(other.name, rollout) || isGivenUp(rollout, other.name)) return false;
      if (history.selections.deferrals(other.name, horizon.watched).includes(true)) return false;
      // An edit may have moved it into a pinned wave, which sets it aside.
      const wasEdited = history.sets.versions(history.setOf(other.name), rollout.created.at).length > 1;
      if (wasEdited && mayBePinned(history, horizon.watched)) return false;
      if (sync.id.rollout !== id.rollout || sync.outcome === 'failed' || other.hasComeGood(sync, waitFor)) return false;
      // After a sync that changed nothing, Argo CD's cache may still show the health from just before it.
      const isStillShown =
        sync.resources &&
        other.hasProved({ resources: sync.resources }, layout.termsOf(other.name), sync.endedAt - cacheLag);
      return !isStillShown;
    });
    if (holders.length < maxParallel) return undefined;
    return `${member.name} was synced while ${holders.map(({ name }) => name)} held all ${maxParallel} slots.`;
  });
}
