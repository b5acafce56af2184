import { sourcesFingerprint } from '../../../../server/argocd/sources';
import { render } from '../../../../server/demo/render';
import { declaredWaveOf, waveIndexOf } from '../declared';
import { underEveryFleet, type Guarantee } from '../guarantee';
import { startOf } from '../proof';

/** A member that the record calls passed has really run the pinned revisions of its frozen spec, as `waitFor` asks. */
export const evidence: Guarantee = {
  *onRecord(rollout, before, history) {
    const { object, plan, progress, created } = rollout;
    for (const [index, { state }] of progress.entries()) {
      if (state !== 'passed' || before?.progress[index]?.state === 'passed') continue;
      const frozen = plan.members[index];
      const member = history.member(frozen.name);
      const pins = frozen.pins.map((pin) => plan.pins[pin].revision);
      const sources = member.sources
        .during(created.horizon.watched)
        .find((had) => sourcesFingerprint(had) === frozen.sources);
      const credited = `${object.metadata.name} has ${member.name} as passed`;
      if (!sources) {
        yield `${credited}, with sources that it did not have.`;
        continue;
      }
      const rendering = render(history.git, member.name, sources, pins);
      yield* underEveryFleet(rollout, (fleet) => {
        // What passed may have been deleted by now, and with it the memory of its syncs.
        if (member.application?.metadata.uid !== frozen.uid || waveIndexOf(fleet, member.name) < 0) return undefined;
        const wave = declaredWaveOf(fleet, member.name);
        return member.hasProved(rendering, wave, startOf(rollout))
          ? undefined
          : `${credited}, but it was never ${wave.waitFor} at ${pins}.`;
      });
    }
  },
};
