import { sourcesOf } from '../../../../server/demo/argocd/requests';
import { isSame } from '../../../../server/demo/memory/json';
import { render } from '../../../../server/demo/render';
import { wantsSelfHeal } from '../declared';
import type { Guarantee, Sent } from '../guarantee';
import type { History } from '../history';
import { lastRelease, seatOf } from '../records';

/** Drift is repaired only where that is asked for, only back to what was last released, and over nobody's sync. */
export const selfHeal: Guarantee = {
  *onHeal(sent, history) {
    const { member, replaced, request, revisions, horizon } = sent;
    const set = history.setOf(member.name);
    const repaired = `${member.name} was repaired`;
    if (!history.sets.versions(set, horizon.watched).some((fleet) => wantsSelfHeal(fleet, replaced))) {
      yield `${repaired}, though selfHeal is off.`;
    }
    if (!request.sync.resources?.length || request.sync.prune) yield `${repaired} by a sync that is whole, or prunes.`;
    if (!isReleased(sent, history)) yield `${repaired} at ${revisions}, which is not what was last released there.`;
    const unproved = lastUnlike(sent, history);
    if (unproved) yield `${repaired} over a sync to ${unproved.revisions}.`;
  },
};

/** What we found when we met it counts as released until its wave first succeeds. */
function isReleased({ member, revisions }: Sent, history: History): boolean {
  const release = lastRelease(member, history);
  const seat = release && seatOf(release, member.name);
  if (seat) return isSame(revisions, seat.presumed && seat.deployed ? seat.deployed.revisions : seat.pins);
  return member.syncs.some((sync) => !sync.id && sync.outcome === 'succeeded' && isSame(sync.revisions, revisions));
}

/** The last sync that applied anything, unless it succeeded with just what the repair brings. */
function lastUnlike({ member, request, revisions }: Sent, { git }: History) {
  const last = member.syncs.findLast(({ resources }) => resources);
  const rendering = render(git, member.name, sourcesOf(request.sync), revisions);
  const isAlike =
    last?.outcome === 'succeeded' &&
    'resources' in rendering &&
    rendering.resources.every((wanted) => last.resources.some((had) => isSame(had, wanted)));
  return isAlike ? undefined : last;
}
