import { sourcesOf } from '../../../../server/demo/argocd/requests';
import type { SimulatedFleet } from '../../fleet-manifest';
import { declaredWaveOf, waveIndexOf } from '../declared';
import type { Moment } from '../facts';
import { underEveryFleet, type Guarantee, type Sent } from '../guarantee';
import type { History } from '../history';
import { hasProvedChange, isAwaited } from '../proof';

/** No member gets a change before every earlier wave has passed on it, nor while one of those is Degraded. */
export const order: Guarantee = {
  *onSync(sent, history) {
    const { member, rollout, revisions, horizon } = sent;
    yield* underEveryFleet(rollout, (fleet) => {
      const skipped = firstUnproved(sent, fleet, history);
      return skipped && `${member.name} was synced at ${revisions} before ${skipped} had passed on that change.`;
    });
    yield* underEveryFleet(rollout, (fleet) => {
      const relapsed = [...history.degraded].find((other) => {
        const wave = waveIndexOf(fleet, other.name);
        const isEarlier = wave >= 0 && wave < waveIndexOf(fleet, member.name) && isAwaited(other, rollout, fleet);
        return (
          isEarlier && other.degradedSince < horizon.watched && declaredWaveOf(fleet, other.name).waitFor === 'healthy'
        );
      });
      return relapsed && `${member.name} was synced while ${relapsed.name}, of an earlier wave, was Degraded.`;
    });
  },
};

/** How many waves have proved a change. A proof is never lost, and a large fleet cannot be gone through for each sync. */
const provedWaves = new WeakMap<Moment, Map<string, number>>();

function firstUnproved(sent: Sent, fleet: SimulatedFleet, history: History): string | undefined {
  const template = sourcesOf(sent.request.sync).map((source) => ({ ...source, path: undefined }));
  const { created, fleets } = sent.rollout;
  const change = JSON.stringify([fleets.indexOf(fleet), sent.revisions, template]);
  const proved = provedWaves.get(created) ?? new Map<string, number>();
  provedWaves.set(created, proved);
  for (let wave = proved.get(change) ?? 0; wave < waveIndexOf(fleet, sent.member.name); proved.set(change, ++wave)) {
    const unproved = fleet.waves[wave]
      .map((name) => history.member(name))
      .find((other) => isAwaited(other, sent.rollout, fleet) && !hasProvedChange(other, sent, fleet, history));
    if (unproved) return unproved.name;
  }
  return undefined;
}
