import { readOperationId } from '../../../server/argocd/application/operation-id';
import { follow } from '../../../server/demo/argocd/requests';
import type { RolloutHistory } from '../../support/checker/history';
import { LEFT_OUT } from '../../support/checker/layout';
import { advances, seatOf } from '../../support/checker/records';
import { recordOf } from '../../support/records';
import type { SimulatedWorld } from '../../support/simulated/world';
import { ENDPOINTS } from '../../support/world';

/** Collects the phases, reasons and rare events of a history, so that a test can tell whether it proved anything. */
export function watchForSights({ stage: { cluster, namespace, checker }, faults }: SimulatedWorld): Set<string> {
  const sights = new Set<string>();
  const deferred = new Set<string>();
  follow(cluster, 'WaveLane', namespace, (_name, _previous, lane) => {
    if (!lane) return;
    const rollout = recordOf(lane);
    const { phase, reason, claims = [] } = rollout.status;
    sights.add(`phase ${phase}`).add(`reason ${reason}`).add(`trigger ${rollout.spec.trigger.code}`);
    for (const { action } of rollout.status.actions ?? []) sights.add(`action ${action}`);
    for (const { code } of rollout.status.messages ?? []) sights.add(`failure ${code}`);
    if (rollout.status.request?.undo) sights.add(`a rollback that is ${phase}`);
    const { plan, progress = [] } = checker.history.rollouts.get(rollout.metadata.uid) ?? {};
    for (const [index, { state, synced }] of progress.entries()) {
      const seat = `${rollout.metadata.uid} ${plan.members[index].name}`;
      if (state === 'deferred' && synced && !deferred.has(seat)) sights.add('a member deferred after its sync');
      if (state === 'deferred') deferred.add(seat);
      else if (state === 'passed' && deferred.has(seat)) sights.add('a member that returns to its wave');
    }
    const others = lane.status.others ?? [];
    for (const { trigger, status } of others) sights.add(`trigger ${trigger.code}`).add(`reason ${status.reason}`);
    if (others.filter(({ status }) => !status.endedAt).length >= 2 && !rollout.status.endedAt)
      sights.add('three in flight');
    if (rollout.status.request?.of) sights.add('a rollback of an older rollout');
    if (rollout.status.next) sights.add('a request that supersedes');
    if (rollout.status.counts?.setAside) sights.add('a member set aside');
    if (claims.length > 0 && !faults.isBackendUp()) sights.add('a crash between a claim and its sync');
  });
  follow(cluster, 'WaveScope', namespace, (_name, _previous, scope) => {
    for (const { action } of scope?.status?.actions ?? []) sights.add(`action ${action}`);
  });
  follow(cluster, 'Application', namespace, (_name, previous, next) => {
    const purpose = readOperationId(next?.operation ?? {})?.purpose;
    if (!purpose) return;
    sights.add(`a ${purpose}`);
    if (!previous.operation && !faults.isBackendUp()) sights.add('a crash as an operation lands');
    if (next.status?.operationState?.phase === 'Terminating') sights.add('a termination');
    if (next.status?.operationState?.retryCount) sights.add('a retry');
    if (next.operation.sync.sources) sights.add('several sources');
  });
  return sights;
}

/** What only a whole rollout, or the endpoints' logs, can show. */
export function* sightsInHindsight({ stage: { checker }, calls }: SimulatedWorld): Iterable<string> {
  for (const { kind, when, outcome, notification } of ENDPOINTS.flatMap(calls)) {
    yield notification ? `notification ${notification.event}` : `${kind} ${when}: ${outcome}`;
  }
  for (const rollout of checker.history.rollouts.values()) {
    if (rollout.undone) yield* sightsOfRollback(rollout);
    else if (rollout.plan) yield* sightsOfAdvance(rollout, advances(checker.history, rollout).at(-1));
  }
}

function* sightsOfRollback({ object: { status }, layouts, syncs, progress }: RolloutHistory) {
  if (syncs.size === 0) return;
  yield `a rollback by ${status.request.by === 'admin' ? status.request.action : 'onFailure'}`;
  const waves = new Set([...syncs.keys()].map((name) => layouts.at(-1).waveOf(name)));
  if (waves.size > 1) yield 'a rollback through several waves';
  if (progress.some(({ state }) => state === 'left')) yield 'a rollback that leaves a member';
}

function* sightsOfAdvance(rollout: RolloutHistory, last: RolloutHistory | undefined) {
  const layout = rollout.layouts.at(-1);
  const { rules } = layout.shares[0].fleet;
  for (const name of rollout.syncs.keys()) {
    for (const { index, names, bake, after } of layout.before(name)) {
      const isSynced = names.some((other) => rollout.syncs.has(other));
      if (isSynced && bake > 0) yield 'a sync after a bake';
      if (isSynced && after.length > 0) yield 'a sync after an after check';
      if (isSynced && rules?.[index].maxTargets)
        yield `a sync after a canary${rules[index].spreadBy ? ' by region' : ''}`;
      if (names.some((other) => rollout.failures.has(other))) yield 'a sync after a failure within the budget';
      if (names.some((other) => seatOf(rollout, other)?.state === 'deferred')) yield 'a sync past a deferred member';
    }
    if (layout.waveOf(name).before.length > 0) yield 'a sync after a before check';
  }
  for (const { name, unproved } of rules ? rollout.plan.members : []) {
    const { index } = layout.waveOf(name);
    if (index === LEFT_OUT) yield 'a member left out';
    if (unproved && rules[index]?.maxTargets) yield `a canary that is ${unproved}`;
    if (rollout.syncs.has(name) && last && seatOf(last, name)?.weight > index + 1) yield 'a new canary';
  }
}
