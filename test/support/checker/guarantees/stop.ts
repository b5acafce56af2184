import { underEveryFleet, type Guarantee, type Sent } from '../guarantee';
import type { History, RolloutHistory } from '../history';
import type { Layout } from '../layout';
import { mayBePinned } from '../wave-stops';

/**
 * After failures beyond the budget, a pause or an abort nothing more is synced, nor a member that is set aside, from the
 * time that the backend can know of it.
 */
export const stop: Guarantee = {
  *onSync(sent, history) {
    yield* isUnpaused(sent, sent.rollout, history);
    yield* mayGoOn(sent, history);
  },

  onUndo: obeysLaterPause,
  onPromote: obeysLaterPause,

  *onHeal(sent, history) {
    const informed = { ...sent, horizon: { ...sent.horizon, read: sent.horizon.watched } };
    const set = history.setOf(sent.member.name);
    const seat = history.pauses.seatOf(set);
    if (!mayBePinned(history, sent.horizon.watched))
      yield* isUnpaused(
        informed,
        { scope: seat.since < sent.horizon.watched ? seat.present : set, sets: [set] },
        history,
      );
    yield* isNotDeferred(informed, history);
  },

  *onFact(fact, history) {
    if (fact.type !== 'called' || fact.call.kind !== 'webhook') return;
    const { watched } = fact.horizon;
    const rollout = [...history.rollouts.values()].findLast(({ object }) => object.metadata.name === fact.call.rollout);
    if (rollout && history.pauses.binds(rollout.scope, rollout.sets, { read: watched, watched })) {
      yield `The webhook ${fact.call.endpoint} was asked while the scope was paused.`;
    }
  },
};

function* obeysLaterPause(sent: Sent, history: History) {
  const { member, rollout, horizon } = sent;
  const storedPause = history.pauses.storedFor(rollout.scope);
  const isNewPause =
    storedPause.during(rollout.frozenAt, horizon.read).includes(false) && rollout.frozenAt < horizon.read;
  if (isNewPause && storedPause.during(horizon.read).every(Boolean)) {
    yield `${member.name} was synced after ${rollout.object.metadata.name} had been paused.`;
  }
  yield* mayGoOn(sent, history);
}

function* isUnpaused(
  { member, horizon }: Sent,
  { scope, sets }: Pick<RolloutHistory, 'scope' | 'sets'>,
  { pauses }: History,
) {
  if (pauses.binds(scope, sets, horizon)) yield `${member.name} was synced while the scope was paused.`;
}

function* isNotDeferred({ member: { name }, horizon }: Sent, { selections }: History) {
  if (selections.deferrals(name, horizon.watched).every(Boolean)) yield `${name} was synced while it was deferred.`;
}

function* mayGoOn(sent: Sent, history: History) {
  const { member, rollout, horizon } = sent;
  const synced = `${member.name} was synced`;
  const { metadata, status } = rollout.object;
  if (history.people.hasHeldSince(member.name, horizon.read)) yield `${synced} while it was held.`;
  yield* isNotDeferred(sent, history);
  if (history.people.hadSkippedBy(member.name, rollout, horizon.read)) yield `${synced} after it was skipped.`;
  if (rollout.endedAt < horizon.read) yield `${synced} after ${metadata.name} had ended as ${status.phase}.`;

  const recorded = [...rollout.failures].filter(([, at]) => at < horizon.read).map(([name]) => name);
  const failed = [...new Set([...recorded, ...failedSyncs(sent, history)])];
  yield* underEveryFleet(rollout, (layout) => {
    const tooMany = beyondBudget(failed, layout);
    return tooMany && `${synced} after ${tooMany} had failed in ${metadata.name}.`;
  });
}

function* failedSyncs({ rollout, id, horizon }: Sent, history: History) {
  for (const other of history.unsettled) {
    const ours = other.syncs.findLast((sync) => sync.id?.rollout === id.rollout);
    if (ours?.outcome !== 'failed' || ours.metOutage || ours.endedAt >= horizon.watched) continue;
    // A later sync may erase the failure before a lagging backend sees it, and a deleted member gates nothing.
    if (ours !== other.syncs.at(-1) || other.wasDeletedSince(rollout.created.at)) continue;
    const mayBeDeferred = history.selections.deferrals(other.name, ours.horizon.watched).includes(true);
    if (!mayBeDeferred && !history.people.mayHaveSkipped(other.name, rollout)) yield other.name;
  }
}

/** The failed members of a wave that has more than it may carry. */
function beyondBudget(failed: string[], layout: Layout): string[] | undefined {
  return [...new Set(failed.map((name) => layout.waveOf(name)))]
    .map((wave) => ({ wave, names: failed.filter((name) => layout.waveOf(name) === wave) }))
    .find(({ wave, names }) => names.length > wave.maxFailures)?.names;
}
