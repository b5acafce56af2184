import { SET_NAME } from '../../fleet-manifest';
import { isOptedIn } from '../declared';
import type { Guarantee, Sent } from '../guarantee';
import type { History } from '../history';

/** A set that is not managed, and its Applications, get no write at all. Only the fleet's set ever is managed. */
export const optIn: Guarantee = {
  onSync: (sent, history) => operated(sent, sent.horizon.read, history),
  onUndo: (sent, history) => operated(sent, sent.horizon.read, history),
  onHeal: (sent, history) => operated(sent, sent.horizon.watched, history),
  onDryRun: (sent, history) => operated(sent, sent.horizon.watched, history),

  *onRecord({ object: { metadata, status }, created, undone }, before, history) {
    const isManual = history.fleet.during(created.horizon.watched).every((fleet) => fleet?.policy?.mode === 'manual');
    const isAsked = status.request && history.people.asked.some(({ action }) => action === status.request.action);
    if (!before && isManual && !isAsked && !undone)
      yield `${metadata.name} was opened in manual mode, and nobody had asked for it.`;
  },

  *onFact(fact, history) {
    if (fact.type !== 'wrote' || (fact.kind !== 'Application' && fact.kind !== 'ApplicationSet')) return;
    const set = fact.kind === 'Application' ? setOf(fact.name, history) : fact.name;
    if (!wasManaged(set, fact.horizon.watched, history)) {
      yield `The ${fact.kind} ${fact.name} was written to, though its set is not managed.`;
    }
  },
};

function* operated({ member: { name } }: Sent, since: number, history: History) {
  if (!wasManaged(setOf(name, history), since, history))
    yield `${name} got an operation, though its set is not managed.`;
}

/** A write to an Application that is gone is taken to be meant for the fleet's. */
function setOf(name: string, history: History): string | undefined {
  const { application } = history.member(name);
  return application ? application.metadata.ownerReferences?.[0]?.name : SET_NAME;
}

function wasManaged(set: string | undefined, since: number, history: History): boolean {
  return set === SET_NAME && history.fleet.during(since).some(isOptedIn);
}
