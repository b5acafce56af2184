import { declaredWaveOf, waveIndexOf } from '../declared';
import { underEveryFleet, type Guarantee } from '../guarantee';

/** A sync holds its slot until its operation has ended and its member has passed or failed. */
export const limit: Guarantee = {
  *onSync({ member, rollout, id, at }, history) {
    yield* underEveryFleet(rollout, (fleet) => {
      const { names, maxParallel, waitFor, timeout } = declaredWaveOf(fleet, member.name);
      if (maxParallel >= names.length) return undefined;
      const holders = [...history.unsettled].filter((other) => {
        if (other === member || waveIndexOf(fleet, other.name) !== waveIndexOf(fleet, member.name)) return false;
        if (other.wasDeletedSince(rollout.created.at)) return false;
        const sync = other.syncs.findLast((each) => each.id);
        if (!sync.outcome) return true;
        if (history.people.mayHaveSkipped(other.name, rollout)) return false;
        const hasFailed = sync.outcome === 'failed' || at - sync.requestedAt > timeout;
        return sync.id.rollout === id.rollout && !hasFailed && !other.hasComeGood(sync, waitFor);
      });
      if (holders.length < maxParallel) return undefined;
      return `${member.name} was synced while ${holders.map(({ name }) => name)} held all ${maxParallel} slots.`;
    });
  },
};
