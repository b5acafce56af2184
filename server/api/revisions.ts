import { applicationsOf, type Standing } from '../access/standing';
import type { Member } from '../argocd/member';
import { isRunning } from '../argocd/operation';
import type { Stream } from '../argocd/sources';
import type { Ref } from '../cluster/cluster';
import type { RevisionsQuery, RevisionsView } from '../view/revisions';
import type { Sources } from './admission';
import { lookAfresh, mayLookAt, subjectOf } from './look';

/** A commit that changes nothing gets no rollout, so only the Applications' own comparisons show that it has arrived. */
export async function revisionsOf(
  { controller, cluster }: Sources,
  set: Ref,
  standing: Standing,
  { refresh }: RevisionsQuery,
): Promise<RevisionsView> {
  const known = (): Member[] => controller.members(set);
  const look =
    refresh && mayLookAt(standing.view)
      ? await lookAfresh(cluster, { ...subjectOf(standing.view, known), maySend: controller.ration() })
      : undefined;
  const view = controller.view(set) ?? standing.view;
  const { placed } = subjectOf(view, known);

  const streams = new Map<string, { stream: Stream; compared: Set<string>; isVisible: boolean }>();
  for (const member of placed) {
    member.streams.forEach((stream, source) => {
      const entry = streams.get(stream.key) ?? { stream, compared: new Set(), isVisible: false };
      const revision = member.comparison.revisions[source];
      if (revision && !member.comparison.error) entry.compared.add(revision);
      entry.isVisible ||= standing.sees(member);
      streams.set(stream.key, entry);
    });
  }
  const unproved = new Set(applicationsOf(view).flatMap((each) => (each.unproved ? [each.name] : [])));
  return {
    phase: view.phase,
    streams: [...streams.values()]
      .filter(({ isVisible }) => isVisible)
      .map(({ stream: { key, repoURL, chart, targetRevision }, compared }) => ({
        repoURL,
        chart,
        targetRevision,
        head: look?.heads.get(key),
        compared: [...compared],
      })),
    unchanged: view.newcomers.length === 0 && placed.every((each) => isUnchanged(each) && !unproved.has(each.name)),
    generated: look?.settled ?? false,
  };
}

function isUnchanged({ comparison: { current, error, status }, operation }: Member): boolean {
  return current && !error && status === 'Synced' && !isRunning(operation);
}
