import { isCurrent } from '../../../../server/argocd/application/comparison';
import { readOperationId } from '../../../../server/argocd/application/operation-id';
import { revisionsOf, sourcesOf } from '../../../../server/demo/argocd/requests';
import { isSame } from '../../../../server/demo/memory/json';
import type { Guarantee, Sent } from '../guarantee';
import { isDeployment } from '../member-history';
import { advancesIn, pinOf, seatOf } from '../records';

/**
 * Every wave gets the revisions that were the heads when the rollout began, or that a person chose, whatever is pushed
 * meanwhile. But no Application gets what such a push has reverted for it.
 */
export const pin: Guarantee = {
  *onSync(sent) {
    yield* isPinned(sent);
    const { member, replaced, revisions, rollout } = sent;
    const { request } = rollout.object.status;
    const { differed, touched } = seatOf(rollout, member.name);
    const { sync } = replaced.status ?? {};
    const isOfHeads = rollout.plan.onNewChange !== 'ignore' && !request?.samePins;
    const isReverted = sync?.status === 'Synced' && !isSame(revisionsOf(replaced.spec, sync), revisions);
    if (isOfHeads && differed && !touched && isReverted && !rollout.syncs.has(member.name) && isCurrent(replaced))
      yield `${member.name} was synced at ${revisions}, though a newer commit had reverted that for it.`;
  },

  *onFollowUp(sent) {
    if (!sent.rollout.undone) yield* isPinned(sent);
  },

  *onRecord({ object, scope, plan, created, frozenAt, undone }, before, history) {
    if (!plan || before?.plan || undone || plan.promotes || plan.catchesUpAfter) return;
    const dry = new Set(plan.pins.flatMap((each) => each.dry ?? []));
    if (dry.size > 1) yield `${object.metadata.name} is of several dry commits: ${[...dry]}.`;
    const { asked } = history.people;
    const basis = advancesIn(history, scope).at(-1);
    const isRepeat =
      object.status.request?.samePins && asked.some(({ action }) => action === 'retry' || action === 'skip');
    for (const { key, repoURL, targetRevision, revision } of plan.pins) {
      const earlier = isRepeat && basis.plan.pins.find((pin) => pin.key === key);
      if (earlier && earlier.revision !== revision)
        yield `${object.metadata.name} does not keep the pin ${earlier.revision}.`;
      if (earlier) continue;
      if (
        object.status.request?.pin &&
        asked.some((command) => command.action === 'start' && command.revision === revision)
      )
        continue;
      if (history.head(repoURL, targetRevision).during(created.at, frozenAt).includes(revision)) continue;
      yield `${object.metadata.name} pins ${revision}, which was not the head of ${targetRevision} while it was prepared.`;
    }
  },

  *onFact(fact, history) {
    if (fact.type !== 'applied' || !isDeployment(fact.request)) return;
    const rollout = history.rollouts.get(readOperationId(fact.request)?.rollout);
    const asked = revisionsOf(fact.request.sync, fact.request.sync);
    const pins = rollout?.undone ? asked : rollout?.plan.pins.map(({ revision }) => revision);
    if (pins && !fact.revisions.every((revision) => pins.includes(revision))) {
      yield `Our sync gave ${fact.name} ${fact.revisions}, but the pins are ${pins}.`;
    }
  },
};

function* isPinned({ member, request, revisions, rollout }: Sent) {
  const pins = sourcesOf(request.sync).map((source) => pinOf(rollout, source));
  if (pins.length === 0) yield `The operation on ${member.name} carries no sources.`;
  else if (!isSame(revisions, pins))
    yield `The operation on ${member.name} asks for [${revisions}], but the pins are [${pins}].`;
  if (request.retry?.refresh) yield `The operation on ${member.name} would drop its pins on a retry.`;
}
