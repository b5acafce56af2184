import { readOperationId } from '../../../../server/argocd/application/operation-id';
import type { OperationRequest } from '../../../../server/argocd/objects';
import { windowsAllow } from '../../../../server/demo/argocd/sync-windows';
import { isSame } from '../../../../server/demo/memory/json';
import type { Guarantee, Sent } from '../guarantee';
import type { History } from '../history';
import { frozenRollouts, seatOf } from '../records';

/** We leave other actors' operations, deletions and sync windows alone, make no dry run, and prune nothing down to nothing. */
export const respect: Guarantee = {
  onFollowUp: isWelcome,
  onUndo: isWelcome,
  onPromote: isWelcome,
  onHeal: isWelcome,

  *onSync(sent, history) {
    yield* isWelcome(sent, history);
    const { member, rollout, revisions } = sent;
    const last = member.syncs.findLast(({ resources }) => resources);
    if (!last || last.id || last.requestedAt <= rollout.frozenAt || isSame(last.revisions, revisions)) return;
    // A person who gives it what an older, open rollout gives it has chosen no other revision.
    const repeatsOlder = frozenRollouts(history, rollout).some(
      (older) => !(older.endedAt <= last.requestedAt) && isSame(seatOf(older, member.name)?.pins, last.revisions),
    );
    if (!repeatsOlder) yield `Our sync of ${member.name} undoes someone else's, to ${last.revisions}.`;
  },

  *onFact(fact, history) {
    if (fact.type === 'application') {
      const [before, after] = [fact.previous, fact.next].map((application) => application?.status?.operationState);
      if (after?.phase === 'Terminating' && before?.phase !== 'Terminating' && !isOurs(after.operation)) {
        yield `Someone else's operation on ${fact.name} was terminated.`;
      }
    }
    if (
      fact.type === 'applied' &&
      isOurs(fact.request) &&
      fact.pruned.length > 0 &&
      fact.manifests.resources.length === 0
    ) {
      const { syncPolicy } = history.member(fact.name).application.spec;
      if (!syncPolicy?.automated?.allowEmpty) yield `${fact.name} was pruned down to nothing without allowEmpty.`;
    }
  },
};

function isOurs(request: OperationRequest = {}) {
  return readOperationId(request) !== undefined;
}

function* isWelcome({ member: { name }, replaced, request, at, horizon, rollout, id }: Sent, history: History) {
  const automated = replaced.spec.syncPolicy?.automated;
  if (request.sync.dryRun) yield `${name} got a dry run, which Argo CD takes for a sync.`;
  if (replaced.operation) yield `Our operation on ${name} overwrote another.`;
  if (replaced.metadata.deletionTimestamp) yield `${name} got an operation while it was being deleted.`;
  if (automated && automated.enabled !== false) yield `${name} got an operation, though Argo CD auto-syncs it.`;
  const { undo, wave, by } = (id.purpose !== 'heal' && rollout.object.status.request) || {};
  const isByHand = (undo || wave !== undefined) && by !== 'The policy';
  if (!request.initiatedBy?.automated && !isByHand)
    yield `The operation on ${name} counts as manual, and so passes some sync windows.`;
  const isClosed = history.windows
    .during(horizon.watched)
    .every((windows) => [horizon.read, at].every((time) => !windowsAllow(windows, replaced, time, isByHand)));
  if (isClosed) yield `${name} got an operation while its sync window was closed.`;
}
