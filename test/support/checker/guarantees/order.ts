import { sourcesOf } from '../../../../server/demo/argocd/requests';
import type { SimulatedFleet } from '../../fleet-manifest';
import { declaredWaveOf, waveIndexOf } from '../declared';
import type { Moment } from '../facts';
import { underEveryFleet, type Guarantee, type Sent } from '../guarantee';
import type { History } from '../history';
import type { MemberHistory } from '../member-history';
import { hasProvedChange, isAwaited, isMember } from '../proof';

/** No member gets a change before every earlier wave has passed on it, or unapproved, or while one is Degraded. */
export const order: Guarantee = {
  *onSync(sent, history) {
    const { member, rollout, revisions, horizon } = sent;
    yield* underEveryFleet(rollout, (fleet) => {
      const skipped = firstUnproved(sent, fleet, history);
      return skipped && `${member.name} was synced at ${revisions} before ${skipped} had passed on that change.`;
    });
    yield* underEveryFleet(rollout, (fleet) => {
      const isAllowed =
        !declaredWaveOf(fleet, member.name).approval || history.people.mayHaveApproved(member.name, rollout);
      return isAllowed ? undefined : `${member.name} was synced at ${revisions}, which nobody had approved for it.`;
    });
    yield* underEveryFleet(rollout, (fleet) => {
      const relapsed = [...history.degraded].find((other) => {
        const wave = waveIndexOf(fleet, other.name);
        const isEarlier =
          wave >= 0 && wave < waveIndexOf(fleet, member.name) && isAwaited(other, rollout, fleet, history);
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
    const members = fleet.waves[wave].map((name) => history.member(name));
    const awaited = members.filter((other) => isAwaited(other, sent.rollout, fleet, history));
    const unproved =
      awaited.length > 0
        ? awaited.find((other) => !hasProvedChange(other, sent, fleet, history))
        : heldWithoutProof(members, sent, fleet, history);
    if (unproved) return unproved.name;
  }
  return undefined;
}

/** A wave that is wholly held lets nothing by, unless the change is not for it or a person has skipped a member. */
function heldWithoutProof(wave: MemberHistory[], sent: Sent, fleet: SimulatedFleet, history: History) {
  const isSettled = (member: MemberHistory) =>
    history.people.mayHaveSkipped(member.name, sent.rollout) ||
    hasProvedChange(member, sent, fleet, history, { ...declaredWaveOf(fleet, member.name), waitFor: 'synced' }) ||
    hasProvedChange(member, sent, fleet, history);
  const hasLostOne = wave.some((member) => member.wasDeletedSince(sent.rollout.created.at));
  return hasLostOne || wave.some(isSettled) ? undefined : wave.find((member) => isMember(member, sent.rollout, fleet));
}
