import { currentlyGenerated, findApplication, readableNames } from './argo';
import type { Send } from './http';
import type { Target, Witness } from './target';
import { Trouble } from './trouble';

const MOST_TRIES = 5;

/** The Applications worth naming to the proxy, cheapest to find first. Throws if there is none. */
export async function* witnessesFor(send: Send, target: Target): AsyncGenerator<Witness> {
  if (target.onPage) yield target.onPage;

  const [firstName] = target.generated;
  const first = firstName && (await findApplication(send, target.namespace, firstName));
  if (first) yield first;

  const generated = await currentlyGenerated(send, target);
  const readable = generated.length > 0 ? await readableNames(send, target.namespace) : new Set();
  const others = generated.filter((name) => readable.has(name) && !(first && name === first.name));
  if (!target.onPage && !first && others.length === 0) {
    throw new Trouble(generated.length === 0 ? 'no-applications' : 'no-readable-application');
  }
  for (const name of spread(others)) {
    const witness = await findApplication(send, target.namespace, name);
    if (witness) yield witness;
  }
}

/** Neighbours by name tend to share a project or a cluster, and so a refusal. */
function spread(names: string[]): string[] {
  const step = Math.ceil(names.length / MOST_TRIES);
  return names.filter((_name, index) => (names.length - 1 - index) % step === 0);
}
