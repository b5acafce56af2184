import { isOptedIn } from '../declared';
import type { Guarantee, Sent } from '../guarantee';
import type { History } from '../history';
import type { Constellation } from '../sets';

/**
 * A set that is not managed, and its Applications, get no operation, and no write at all unless a `dependsOn` names it.
 * An Application of no set gets none unless it is the parent of a set that is in a group or is depended on.
 */
export const optIn: Guarantee = {
  onSync: (sent, history) => operated(sent, sent.horizon.read, history),
  onUndo: (sent, history) => operated(sent, sent.horizon.read, history),
  onPromote: (sent, history) => operated(sent, sent.horizon.read, history),
  onHeal: (sent, history) => operated(sent, sent.horizon.watched, history),
  onFollowUp: (sent, history) => operated(sent, sent.horizon.watched, history),

  *onRecord({ object: { metadata, status }, scope, created, undone }, before, history) {
    const isManual = history.sets
      .during(created.horizon.watched)
      .every((sets) => sets.policyOf(scope).mode === 'manual');
    const isAsked = status.request && history.people.asked.some(({ action }) => action === status.request.action);
    if (!before && isManual && !isAsked && !undone)
      yield `${metadata.name} was opened in manual mode, and nobody had asked for it.`;
  },

  *onFact(fact, history) {
    if (fact.type !== 'wrote' || (fact.kind !== 'Application' && fact.kind !== 'ApplicationSet')) return;
    const set = fact.kind === 'Application' ? history.setOf(fact.name) : fact.name;
    const { watched } = fact.horizon;
    const mayBeRefreshed = (sets: Constellation) =>
      set === undefined
        ? childrenOf(fact.name, history).some((child) => isDependedOn(child, sets) || sets.scopeOf(child) !== child)
        : isDependedOn(set, sets);
    if (!wasManaged(set, watched, history) && !history.sets.during(watched).some(mayBeRefreshed)) {
      yield `The ${fact.kind} ${fact.name} was written to, though its set is not managed.`;
    }
  },
};

function* operated({ member: { name } }: Sent, since: number, history: History) {
  if (!wasManaged(history.setOf(name), since, history))
    yield `${name} got an operation, though its set is not managed.`;
}

/** The sets that a parent Application applies. */
function childrenOf(name: string, history: History): string[] {
  const { resources = [] } = history.member(name).application?.status ?? {};
  return resources.filter(({ kind }) => kind === 'ApplicationSet').map((resource) => resource.name);
}

function wasManaged(set: string | undefined, since: number, history: History): boolean {
  // A set that joins to be observed does not end a rollout that it has no part in.
  const open = [...history.rollouts.values()].filter(
    ({ sets, endedAt }) => endedAt === undefined && sets.includes(set),
  );
  const goesOn = (sets: Constellation) =>
    open.some((rollout) => rollout.sets.every((each) => isOptedIn(sets.fleets.get(each))));
  return history.sets.during(since).some((sets) => isManaged(set, sets) || goesOn(sets));
}

function isManaged(set: string, sets: Constellation): boolean {
  const mates = sets.setsOf(sets.scopeOf(set));
  return mates.includes(set) && mates.every((each) => isOptedIn(sets.fleets.get(each)));
}

/** A set that only observes writes nothing, to its dependencies either. */
function isDependedOn(set: string, sets: Constellation): boolean {
  const managed = [...sets.fleets.keys()].filter((other) => isManaged(other, sets));
  return managed.some((other) => sets.dependenciesOf(sets.scopeOf(other)).includes(set));
}
