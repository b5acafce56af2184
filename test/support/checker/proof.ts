import type { Source } from '../../../server/argocd/objects';
import { sourcesOf } from '../../../server/demo/argocd/requests';
import { render } from '../../../server/demo/render';
import type { SimulatedFleet } from '../fleet-manifest';
import { declaredWaveOf } from './declared';
import type { Sent } from './guarantee';
import type { History, RolloutHistory } from './history';
import type { MemberHistory } from './member-history';

/** What happened before a rollout was created proves nothing for it, but for what Argo CD's cache still showed. */
export function startOf({ created }: RolloutHistory): number {
  return created.at - created.cacheLag;
}

/** Whether a rollout must wait for this listed member. */
export function isAwaited(member: MemberHistory, rollout: RolloutHistory, fleet: SimulatedFleet, { people }: History) {
  const isSetAside = people.mayHaveHeld(member.name, rollout) || people.mayHaveSkipped(member.name, rollout);
  return !isSetAside && isMember(member, rollout, fleet);
}

/** The round trip through the set's controller has generated every element of a list; a directory may have come later. */
export function isMember(member: MemberHistory, rollout: RolloutHistory, fleet: SimulatedFleet): boolean {
  if (member.wasDeletedSince(rollout.created.at)) return false;
  if (fleet.generator !== 'directories' || member.createdAt < rollout.created.at) return true;
  return rollout.plan.members.some(({ name }) => name === member.name);
}

/** Whether `other` has proved its own share of the change that a sync brings: the same revisions and template. */
export function hasProvedChange(
  other: MemberHistory,
  sent: Sent,
  fleet: SimulatedFleet,
  { git }: History,
  wave = declaredWaveOf(fleet, other.name),
): boolean {
  const templated = sourcesOf(sent.request.sync).map((source) => ({ ...source, path: source.path && other.name }));
  const neverUpdated = fleet.applicationsSync === 'create-only';
  const candidates: Source[][] = neverUpdated ? other.sources.during(sent.rollout.created.at) : [templated];
  return candidates.some((sources) =>
    other.hasProved(render(git, other.name, sources, sent.revisions), wave, startOf(sent.rollout)),
  );
}
