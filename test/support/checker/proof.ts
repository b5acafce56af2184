import type { Source } from '../../../server/argocd/objects';
import { sourcesOf } from '../../../server/demo/argocd/requests';
import { isSame } from '../../../server/demo/memory/json';
import { render } from '../../../server/demo/render';
import { sourcesOfFleet } from '../fleet-manifest';
import type { Sent } from './guarantee';
import type { History, RolloutHistory } from './history';
import type { Layout } from './layout';
import type { MemberHistory } from './member-history';
import {
  advancesOf,
  frozenRollouts,
  frozenSources,
  isCatchUp,
  mayBeUnproved,
  offeredTo,
  pinOf,
  seatOf,
} from './records';
import { mayBePinned } from './wave-stops';

/** What happened before a rollout was created proves nothing for it, but for what Argo CD's cache still showed. */
export function startOf({ created }: RolloutHistory): number {
  return created.at - created.cacheLag;
}

/** Whether a rollout must wait for this listed member. */
export function isAwaited(member: MemberHistory, rollout: RolloutHistory, layout: Layout, history: History) {
  return !mayBeSetAside(member, rollout, layout, history) && isMember(member, rollout, layout);
}

export function mayBeSetAside(member: MemberHistory, rollout: RolloutHistory, layout: Layout, history: History) {
  const { name } = member;
  const { people, selections } = history;
  if (isCatchUp(rollout) && rollout.places.has(name) && !offeredTo(member, rollout, history)?.resources?.length)
    return true;
  // A pin stays on the Applications that got the promotion, wherever an edit of the rules puts them.
  const promoted = frozenRollouts(history, rollout).flatMap((other) => {
    const { wave } = other.object.status.request ?? {};
    return wave !== undefined && seatOf(other, name)?.weight === wave ? wave : [];
  });
  const weights = [layout.waveOf(name).weight, ...promoted];
  if (weights.some((weight) => mayBePinned(history, rollout.created.horizon.watched, weight))) return true;
  if (people.mayHaveHeld(name, rollout) || people.mayHaveSkipped(name, rollout)) return true;
  if (!selections.deferrals(name, rollout.created.horizon.watched).includes(true)) return false;
  // One that had returned by the time of a sync in its wave is awaited again.
  const times = layout.waveOf(name).names.map((other) => rollout.syncs.get(other)?.horizon.watched ?? -Infinity);
  return selections.deferrals(name, Math.max(rollout.created.horizon.watched, ...times)).includes(true);
}

/** The round trip through the set's controller has generated every element of a list; a directory may have come later. */
export function isMember(member: MemberHistory, rollout: RolloutHistory, layout: Layout): boolean {
  const { fleet } = layout.shareOf(member.name);
  if (member.wasDeletedSince(rollout.created.at)) return false;
  const mayBeLate = fleet.generator === 'directories' || member.deletedAt > -Infinity;
  return !mayBeLate || member.createdAt < rollout.created.at || rollout.places.has(member.name);
}

/**
 * Whether `other` has proved its own share of the change that a sync brings: the same revisions and template, or, in
 * another set of the group, that set's template at the same pins.
 */
export function hasProvedChange(
  other: MemberHistory,
  { member, request, revisions, rollout }: Sent,
  layout: Layout,
  history: History,
  terms = layout.termsOf(other.name),
): boolean {
  const share = layout.shareOf(other.name);
  // Hydrated branches have no revision in common. The guarantee Pin holds theirs to one dry commit.
  const isSibling = share === layout.shareOf(member.name) && share.fleet.sources !== 'hydrated';
  const templated = isSibling
    ? sourcesOf(request.sync).map((source) => ({ ...source, path: source.path && other.name }))
    : sourcesOf(sourcesOfFleet(share.fleet, other.name));
  const neverUpdated = share.fleet.applicationsSync === 'create-only';
  const candidates: Source[][] = neverUpdated ? other.sources.during(rollout.created.at) : [templated];
  const pinFor = (source: Source) =>
    pinOf(rollout, source) ?? history.head(source.repoURL, source.targetRevision).present;
  return candidates.some((sources) => {
    const rendering = render(history.git, other.name, sources, isSibling ? revisions : sources.map(pinFor));
    return other.hasProved(rendering, terms, startOf(rollout));
  });
}

/** Whether a backend may have had cause to think that the rollout's change is one for this member. */
export function mayChange(member: MemberHistory, rollout: RolloutHistory, history: History): boolean {
  const offered = offeredTo(member, rollout, history);
  const { all, action } = rollout.object.status.request ?? {};
  if (!offered || all || action === 'retry' || rollout.syncs.has(member.name)) return true;
  if (mayBeUnproved(member, rollout, history)) return true;
  const pinsOf = ({ plan }: RolloutHistory) => plan.pins.map(({ revision }) => revision);
  const earlier = advancesOf(history, history.setOf(member.name), rollout);
  const first = earlier.find((other) => isSame(pinsOf(other), pinsOf(rollout))) ?? rollout;
  return member.differences(offered, true, first.created.horizon.watched - first.created.cacheLag).includes(true);
}

/** Whether the member really differed from the pins all the while that the rollout was prepared. */
export function surelyChanges(member: MemberHistory, rollout: RolloutHistory, history: History): boolean {
  const offered = offeredTo(member, rollout, history);
  if (!offered || 'error' in offered || member.wasDeletedSince(rollout.created.at)) return false;
  const since = rollout.created.horizon.watched - rollout.created.cacheLag;
  return !member.differences(offered, false, since, rollout.frozenAt).includes(false);
}

/** Whether it ran what a later head renders, or ran what the pins do before someone edited it. */
export function looksUnchanged(member: MemberHistory, rollout: RolloutHistory, terms, history: History): boolean {
  const sources = frozenSources(member, rollout);
  let choices: string[][] = [[]];
  for (const { repoURL, targetRevision } of sources) {
    const heads = history.head(repoURL, targetRevision).during(rollout.created.at);
    choices = choices.flatMap((chosen) => heads.map((head) => [...chosen, head]));
  }
  const since = member.syncs.findLast(({ endedAt }) => endedAt < rollout.created.at)?.endedAt ?? -Infinity;
  return [...choices, sources.map((source) => pinOf(rollout, source))].some((heads) =>
    member.hasProved(render(history.git, member.name, sources, heads), terms, since),
  );
}
