import { currentlyGenerated, findApplication, readableNames } from './argo';
import type { Get } from './http';
import type { Target, Witness } from './target';
import { Trouble } from './trouble';

const MOST_TRIES = 5;

/** The Applications worth naming to the proxy, cheapest to find first. Throws if there is none. */
export async function* witnessesFor(get: Get, target: Target): AsyncGenerator<Witness> {
  if (target.parent) yield target.parent;

  const [firstName] = target.generated;
  const first = firstName && (await findApplication(get, target.namespace, firstName));
  if (first) yield first;

  const generated = await currentlyGenerated(get, target);
  const readable = generated.length > 0 ? await readableNames(get, target.namespace) : new Set();
  const others = generated.filter((name) => readable.has(name) && !(first && name === first.name));
  if (!target.parent && !first && others.length === 0) {
    throw new Trouble(generated.length === 0 ? 'no-applications' : 'no-readable-application');
  }
  for (const name of spread(others)) {
    const witness = await findApplication(get, target.namespace, name);
    if (witness) yield witness;
  }
}

/** Neighbours by name tend to share a project or a cluster, and so a refusal. */
function spread(names: string[]): string[] {
  const step = Math.ceil(names.length / MOST_TRIES);
  return names.filter((_name, index) => (names.length - 1 - index) % step === 0);
}
