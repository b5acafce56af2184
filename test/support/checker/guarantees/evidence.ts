import { underEveryFleet, type Guarantee } from '../guarantee';
import { UNLISTED } from '../layout';
import { looksUnchanged, startOf, surelyChanges } from '../proof';
import { offeredTo, seatOf } from '../records';

/**
 * A member that the record calls passed has really run the pinned revisions of its frozen spec, as `waitFor` asks.
 * One that it only presumes unchanged has run a later head, or its release; Order keeps that from letting anything by.
 * No rollout succeeds that has given a whole wave nothing.
 */
export const evidence: Guarantee = {
  *onRecord(rollout, before, history) {
    const { object, plan, progress, undone } = rollout;
    if (object.status.phase === 'Succeeded' && !before?.endedAt) {
      const lacksIt = (name: string) => {
        const member = history.member(name);
        if (!['held', 'skipped', 'deferred'].includes(seatOf(rollout, name)?.state)) return false;
        return (
          surelyChanges(member, rollout, history) &&
          !member.differences(offeredTo(member, rollout, history), false, startOf(rollout)).includes(false)
        );
      };
      yield* underEveryFleet(rollout, ({ waves }) => {
        const missed = waves.find(({ names }) => names.length > 0 && names.every(lacksIt));
        return missed && `${object.metadata.name} has succeeded, though none of ${missed.names} got the change.`;
      });
    }
    for (const [index, { state, presumed }] of progress.entries()) {
      if (undone || state !== 'passed' || before?.progress[index]?.state === 'passed') continue;
      const member = history.member(plan.members[index].name);
      const { uid, pins } = seatOf(rollout, member.name);
      const rendering = offeredTo(member, rollout, history);
      const credited = `${object.metadata.name} has ${member.name} as passed`;
      if (!rendering) {
        yield `${credited}, with sources that it did not have.`;
        continue;
      }
      yield* underEveryFleet(rollout, (layout) => {
        const wave = layout.waveOf(member.name);
        // What passed may have been deleted by now, and with it the memory of its syncs.
        if (member.application?.metadata.uid !== uid || wave.index === UNLISTED) return undefined;
        const terms = layout.termsOf(member.name);
        if (presumed && looksUnchanged(member, rollout, terms, history)) return undefined;
        return member.hasProved(rendering, terms, startOf(rollout))
          ? undefined
          : `${credited}, but it was never ${wave.waitFor} at ${pins}.`;
      });
    }
  },
};
