import { underEveryFleet, type Guarantee } from '../guarantee';
import { advancesIn, pinOf, seatOf } from '../records';
import { sourcesOf } from '../../../../server/demo/argocd/requests';
import { isStopped } from '../wave-stops';

/** A paused or pinned wave gets no sync. A promotion gives the wave that a person named what they named, and no other anything. */
export const waveCommands: Guarantee = {
  *onSync({ member, rollout, horizon }, history) {
    for (const how of ['paused', 'pinned'] as const) {
      yield* underEveryFleet(rollout, (layout) => {
        const { weight } = layout.waveOf(member.name);
        return isStopped(history, how, weight, horizon.read)
          ? `${member.name} was synced while its wave was ${how}.`
          : undefined;
      });
    }
  },

  *onPromote({ member, rollout, request, revisions }, history) {
    const { weight } = seatOf(rollout, member.name);
    const asked = history.people.asked.filter((command) => command.action === 'promote' && command.wave === weight);
    const isNamed = ({ revision, rollout: name }) => {
      if (revision) return revisions.includes(revision);
      const source = advancesIn(history, rollout.scope).findLast(({ object }) => object.metadata.name === name);
      return (
        source &&
        sourcesOf(request.sync).every((each, index) => (pinOf(source, each) ?? revisions[index]) === revisions[index])
      );
    };
    if (!asked.some(isNamed)) yield `${member.name} was promoted to ${revisions}, which nobody had asked for its wave.`;
    yield* underEveryFleet(rollout, (layout) =>
      layout.waveOf(member.name).weight === weight ? undefined : `${member.name} was promoted with another wave.`,
    );
  },
};
