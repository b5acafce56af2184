import { mayHideJobChange, type Member } from '../../argocd/application/member';
import { isRunning } from '../../argocd/application/operation';
import type { Stream } from '../../argocd/sources';
import { everyApplication } from '../../contract/applications';
import type { RevisionsQuery, RevisionsView } from '../../contract/revisions';
import type { ApplicationView } from '../../contract/set-view';
import type { SetRef } from '../../controller/controller';
import { followedBy } from '../../engine/commands/followed';
import type { Standing } from '../access/standing';
import type { Sources } from './admission';
import { mayLookAt, placedIn } from './look';
import { Refusal } from './refusal';

/** A commit that changes nothing gets no rollout, so only the Applications' own comparisons show that it has arrived. */
export async function revisionsOf(
  { controller }: Sources,
  set: SetRef,
  standing: Standing,
  { refresh }: RevisionsQuery,
): Promise<RevisionsView> {
  if (refresh && standing.view.lanes) throw new Refusal('lane-needed', 'The set has lanes. Name one.');
  const mayLook = refresh && mayLookAt(standing.view);
  const look = mayLook ? await controller.look(set, placedIn(standing.view, controller.members(set))) : undefined;
  const view = controller.view(set) ?? standing.view;
  const placed = placedIn(view, controller.members(set));

  const streams = new Map<string, { stream: Stream; compared: Set<string>; isVisible: boolean }>();
  for (const member of placed) {
    for (const { stream, compared } of followedBy(member)) {
      const entry = streams.get(stream.key) ?? { stream, compared: new Set(), isVisible: false };
      if (compared && !member.comparison.error) entry.compared.add(compared);
      entry.isVisible ||= standing.sees(member);
      streams.set(stream.key, entry);
    }
  }
  const shown = new Map(everyApplication(view).map((each) => [each.name, each]));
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
    unchanged: view.newcomers.length === 0 && placed.every((each) => isUnchanged(each, shown.get(each.name))),
    generated: look?.settled ?? false,
  };
}

function isUnchanged(member: Member, shown: ApplicationView | undefined): boolean {
  const { current, error, status, differing, leftovers } = member.comparison;
  const isCompared = current && !error && followedBy(member).every(({ compared }) => compared !== undefined);
  if (!isCompared || shown?.unproved || mayHideJobChange(member) || isRunning(member.operation)) return false;
  if (status !== 'OutOfSync') return status === 'Synced';
  // If what is left over were news, a rollout would have opened as soon as a member that has passed showed it.
  const areLeftoversKnown = leftovers.count === 0 || shown?.state === 'passed';
  return areLeftoversKnown && (differing.count > 0 ? member.drift.wasInSync : leftovers.count > 0);
}
