import { currentlyGenerated, findApplication, readableApplications, readableNames } from './argo';
import type { Send } from './http';
import type { Target, Witness } from './target';
import { Trouble } from './trouble';

const MOST_TRIES = 5;

export interface Candidate extends Witness {
  /** It is neither a member nor the parent on whose page the user is. */
  isStranger?: boolean;
  /** Of a stranger: why there was no better one to try. */
  lack?: Trouble;
}

/**
 * The Applications worth naming to the proxy, cheapest to find first. Throws if there is none. Any Application gets a
 * request through, and the backend may then admit the user for the set's group, its parent or its project.
 */
export async function* witnessesFor(send: Send, target: Target): AsyncGenerator<Candidate> {
  if (target.onPage) yield target.onPage;

  const [firstName] = target.generated;
  const first = firstName && (await findApplication(send, target.namespace, firstName));
  if (first) yield first;

  const generated = await currentlyGenerated(send, target);
  const readable = await readableNames(send, target.namespace);
  const others = generated.filter((name) => readable.has(name) && !(first && name === first.name));
  yield* find(send, target, others);

  const hasTried = target.onPage || first || others.length > 0;
  const ifNone = target.isOnlyNamed ? 'set-not-visible' : 'no-applications';
  const lack = hasTried ? undefined : new Trouble(generated.length === 0 ? ifNone : 'no-readable-application');
  for (const name of generated) readable.delete(name);
  for await (const stranger of find(send, target, [...readable])) yield { ...stranger, isStranger: true, lack };
  if (lack) throw lack;
}

/** For the list of sets any Application will do. One of each project comes first, since a refusal is often a project's. */
export async function* anyWitnesses(send: Send): AsyncGenerator<Candidate> {
  const readable = await readableApplications(send);
  const ofProjects = new Map(readable.map((each) => [`${each.namespace} ${each.project}`, each]));
  for (const { namespace, name } of new Set([...spread([...ofProjects.values()]), ...spread(readable)])) {
    const witness = await findApplication(send, namespace, name);
    if (witness) yield witness;
  }
  throw new Trouble(readable.length === 0 ? 'nothing-readable' : 'every-application-refused');
}

async function* find(send: Send, { namespace }: Target, names: string[]): AsyncGenerator<Witness> {
  for (const name of spread(names)) {
    const witness = await findApplication(send, namespace, name);
    if (witness) yield witness;
  }
}

/** Neighbours by name tend to share a project or a cluster, and so a refusal. */
function spread<Name>(names: Name[]): Name[] {
  const step = Math.ceil(names.length / MOST_TRIES);
  return names.filter((_name, index) => (names.length - 1 - index) % step === 0);
}
