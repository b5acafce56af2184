import { sourcesOf } from '../../../../server/demo/argocd/requests';
import { isSame } from '../../../../server/demo/memory/json';
import type { Guarantee, Sent } from '../guarantee';
import type { History, RolloutHistory } from '../history';
import { advances, frozenSources, isCatchUp, provedAt, seatOf, wasDue } from '../records';

/**
 * No rollout overtakes an older one. No Application goes back to an older commit, unless a person has named that or rolls
 * back. A catch-up brings only what the Application's wave has released.
 */
export const sequence: Guarantee = {
  *onSync(sent, history) {
    const { member, rollout, revisions } = sent;
    const synced = `${member.name} was synced at ${revisions}`;
    const overtaken = advances(history, rollout).find(
      (older) => older.scope === rollout.scope && wasDue(older, member.name) && !isLost(older, history),
    );
    if (overtaken) yield `${synced}, overtaking ${overtaken.object.metadata.name}.`;
    const later = findLaterCommit(sent, history);
    if (later) yield `${synced}, which goes back from ${later}.`;
    if (isCatchUp(rollout) && !isReleasedInWave(sent, history)) yield `${synced}, which its wave had not released.`;
  },
};

function isLost({ created }: RolloutHistory, { losses }: History): boolean {
  return losses.some((lostAt) => lostAt >= created.horizon.watched);
}

function isChosen({ object, undone, plan }: RolloutHistory): boolean {
  return undone !== undefined || plan.promotes !== undefined || object.status.request?.pin !== undefined;
}

/** What we last gave it, if the branch has not been at these revisions since it first came to that. */
function findLaterCommit({ member, rollout, request, revisions }: Sent, history: History): string | undefined {
  const last = member.syncs.findLast(({ id }) => id);
  const giver = last && history.rollouts.get(last.id.rollout);
  if (!giver || isChosen(rollout) || isChosen(giver) || !isSame(last.sources, sourcesOf(request.sync)))
    return undefined;
  return last.revisions.find((given, index) => {
    const { repoURL, targetRevision } = last.sources[index];
    const head = history.head(repoURL, targetRevision);
    const since = head.firstBecame((each) => each === given, -Infinity);
    return since !== undefined && !head.during(since).includes(revisions[index]);
  });
}

function isReleasedInWave({ member, rollout, request, revisions }: Sent, history: History): boolean {
  const { weight } = seatOf(rollout, member.name);
  const templateOf = (sources) => sources?.map((source) => ({ ...source, path: undefined }));
  return advances(history, rollout).some((release) =>
    release.plan.members.some(({ name }) => {
      const seat = seatOf(release, name);
      const wave = release.plan.waves.findIndex((each) => each.weight === weight);
      const speaksForWave =
        seat.weight === weight || (seat.candidate && !release.plan.promotes && release.waveEnds[wave]);
      if (isCatchUp(release) || !speaksForWave || provedAt(release, name) === undefined) return false;
      const template = templateOf(frozenSources(history.member(name), release));
      return isSame(seat.pins, revisions) && isSame(template, templateOf(sourcesOf(request.sync)));
    }),
  );
}
