import { follow } from '../../../../server/demo/argocd/requests';
import { isOptedIn } from '../../../support/checker/declared';
import type { History, RolloutHistory } from '../../../support/checker/history';
import { advancesOf } from '../../../support/checker/records';
import type { SimulatedWorld } from '../../../support/simulated/world';

/** Adds what the sets had with them when the backend handed them over. */
export function watchForMoves({ stage: { cluster, namespace, checker } }: SimulatedWorld, sights: Set<string>) {
  const { history } = checker;
  follow(cluster, 'WaveScope', namespace, (set, previous, next) => {
    const [from, to] = [previous?.status?.group, next?.status?.group];
    if (!next || from === to || advancesOf(history, set).length === 0) return;
    const move = from && to ? 'a move between groups' : from ? 'a leave' : 'a join';
    sights.add(history.sets.constellations.present.fleets.has(set) ? move : 'a deletion from a group');
    if (next.spec?.paused) sights.add(`${move} with a pause`);
    if (next.spec?.held?.length) sights.add('a move with a hold');
    if ([...history.unsettled].some(({ owner }) => owner === set)) sights.add('a move with an unproved member');
  });
}

export function* sightsAcrossSets({ stage: { checker } }: SimulatedWorld): Iterable<string> {
  for (const rollout of checker.history.rollouts.values()) {
    if (rollout.syncs.size === 0) continue;
    yield* sightsOfGroup(rollout, checker.history);
    if (!rollout.undone) yield* sightsOfDependant(rollout, checker.history);
  }
}

function* sightsOfGroup({ syncs, layouts, undone, sets }: RolloutHistory, history: History) {
  const layout = layouts.at(-1);
  if (sets.length > 2) yield 'a group of more than two';
  for (const name of syncs.keys()) {
    const wave = layout.waveOf(name);
    for (const other of [...syncs.keys()].filter((each) => history.setOf(each) !== history.setOf(name))) {
      if (undone) yield 'a rollback of several sets';
      else if (layout.waveOf(other).index < wave.index) yield "a sync after another set's wave";
      else if (layout.waveOf(other) === wave && wave.maxParallel < wave.names.length) yield 'slots that sets share';
    }
  }
}

function* sightsOfDependant({ scope, sets, created, frozenAt, plan }: RolloutHistory, history: History) {
  const [declared] = history.sets.during(frozenAt);
  const pins = plan.pins.map(({ revision }) => revision);
  for (const set of declared.dependenciesOf(scope)) {
    const fleet = declared.fleets.get(set);
    const syncs = (fleet?.waves.flat() ?? []).flatMap((name) => history.member(name).syncs);
    const alike = syncs.filter(({ revisions, requestedAt }) => pins.includes(revisions[0]) && requestedAt < frozenAt);
    if (alike.length === 0) continue;
    yield 'a commit that changes a set and its dependant';
    if (!sets.some((own) => declared.named(own).includes(set))) yield 'a commit through a chain';
    if (!isOptedIn(fleet)) yield 'a commit through an unmanaged set';
    if (declared.scopeOf(set) !== set) yield 'a dependency in a group';
    if (scope.endsWith('.group')) yield 'a group that depends on a set';
    const givers = alike.flatMap(({ id }) => history.rollouts.get(id?.rollout) ?? []);
    if (givers.length > 0 && givers.every((giver) => giver.created.at > created.at)) yield 'a dependant noticed first';
  }
}
