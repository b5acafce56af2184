import { isSame } from '../../../../server/demo/memory/json';
import { differs, render } from '../../../../server/demo/render';
import { isOptedIn } from '../declared';
import type { Sync } from '../member-history';
import { frozenRollouts, seatOf, wasDue } from '../records';
import { indexIn, LONGEST_WATCH_LAG, wasAsked, type Delivery } from './delivery';

/** Each function says how a sync overrules what a person did, if it does. */

/** Whether it was sent by a rollout or a rollback, and the name of that, as its description tells people. */
const senderOf = ({ request }: Pick<Sync, 'request'>) =>
  /(rollout|rollback) (\S+)$/.exec(request.info?.[0]?.value ?? '')?.slice(1) ?? [];

/** All that Git has rendered for the member from `start` on. */
function renderedSince({ member, sources, history }: Delivery, start: number) {
  let choices: string[][] = [[]];
  for (const { repoURL, targetRevision } of sources) {
    const heads = history.head(repoURL, targetRevision).during(start);
    choices = choices.flatMap((chosen) => heads.map((head) => [...chosen, head]));
  }
  return choices.map((heads) => render(history.git, member.name, sources, heads).resources);
}

/** By an approval, or by a time in which Git or the template rendered something else. */
function isReadmitted(delivery: Delivery, since: number): boolean {
  const { member, sources, manifests, history } = delivery;
  return (
    wasAsked(
      history,
      since,
      ({ accept }) => accept !== undefined && !['empty-wave', 'unwatched-jobs'].includes(accept),
    ) ||
    member.sources.during(since).some((each) => !isSame(each, sources)) ||
    renderedSince(delivery, since).some((resources) => !isSame(resources, manifests.resources))
  );
}

export function bringsRolledBack(delivery: Delivery): string | undefined {
  const [undone, undoing] = delivery.member.syncs.slice(-2);
  if (!undoing?.id || senderOf(undoing)[0] !== 'rollback' || undoing.outcome !== 'succeeded') return undefined;
  const isAgain = undone.id && isSame(undone.resources, delivery.manifests.resources);
  return isAgain && !isReadmitted(delivery, undone.requestedAt) ? 'that had been rolled back' : undefined;
}

/** Only a rollout that has sent a sync shows which revisions it had. */
export function bringsAborted(delivery: Delivery): string | undefined {
  const { member, sources, manifests, history } = delivery;
  const abort = history.people.acknowledged.findLast(
    ({ command, changed }) => ['abort', 'reject'].includes(command.action) && changed,
  );
  if (!abort || history.losses.length > 0 || member.wasDeletedSince(-1)) return undefined;
  const versions = history.sets.versions(history.setOf(member.name), -Infinity);
  // What a set was before its adoption has no bearing on a rollout.
  const fleets = versions.slice(versions.findIndex(isOptedIn));
  const begun = fleets
    .flatMap(({ waves }) => waves.flat())
    .flatMap((name) => history.member(name).syncs)
    .find((sync) => sync.id && isSame(senderOf(sync), ['rollout', abort.command.rollout]));
  if (!begun || !fleets.every((fleet) => indexIn(fleet, member.name) >= 0)) return undefined;

  const before = begun.requestedAt - LONGEST_WATCH_LAG;
  const wasWaiting = member.createdAt < before && member.syncs.every(({ endedAt }) => endedAt < before);
  const wasToGetIt =
    isSame(render(history.git, member.name, sources, begun.revisions).resources, manifests.resources) &&
    !member.differences(manifests, false, before).includes(false);
  const numberOf = (rollout = '') => Number(rollout.match(/\d+$/));
  const isOlder = numberOf(senderOf(delivery)[1]) < numberOf(abort.command.rollout);
  return wasWaiting && wasToGetIt && !isOlder && !isReadmitted(delivery, begun.requestedAt)
    ? 'that had been aborted'
    : undefined;
}

export function overwritesPerson(delivery: Delivery): string | undefined {
  const { member, history } = delivery;
  const [ours, theirs] = member.syncs.slice(-2);
  if (!theirs || theirs.id || theirs.outcome !== 'succeeded' || !ours.id || history.losses.length > 0) return undefined;
  const { revisions, requestedAt, horizon, resources } = theirs;
  if (!ours.resources || isSame(resources, ours.resources)) return undefined;
  // A sync to what an open rollout is bringing counts as that rollout's own.
  const isOnItsWay = (rollout) =>
    wasDue(rollout, member.name, requestedAt) && isSame(seatOf(rollout, member.name).pins, revisions);
  if (frozenRollouts(history).some(isOnItsWay)) return undefined;
  // A sync that does not prune may leave all of ours as it was.
  if (ours.resources.every((resource) => !differs(resource, member.states.present.live.resources))) return undefined;

  const wasTarget = member.compared.during(horizon.watched).some((each) => isSame(each, revisions));
  const wasMerged = renderedSince(delivery, horizon.watched).some((each) => isSame(each, resources));
  // To sync by hand what a rollout is about to bring only helps it along.
  const frozen = [...history.rollouts.values()].filter(({ plan }) => plan);
  const wasPinned = frozen
    .slice(
      Math.max(
        0,
        frozen.findLastIndex(({ frozenAt }) => frozenAt < horizon.watched),
      ),
    )
    .some(({ plan }) => revisions.every((revision) => plan.pins.some((pin) => pin.revision === revision)));
  const isNamed = wasAsked(history, requestedAt, ({ accept }) => accept?.startsWith(revisions[0].slice(0, 7)));
  return wasTarget || wasMerged || wasPinned || isNamed ? undefined : `that overwrites someone's sync to ${revisions}`;
}
