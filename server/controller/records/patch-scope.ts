import { isOutdated } from '../../kube/cluster';
import type { Scope } from '../../store/trim';
import type { NamespaceCache } from '../cache/namespace-cache';

/** False if the WaveScope had changed meanwhile, in which case nothing was written and it has been read again. */
export async function patchScope(
  { scopes }: NamespaceCache,
  { name, resourceVersion }: Scope,
  change: { spec?: object; status?: object },
): Promise<boolean> {
  try {
    await scopes.patch(name, { metadata: { resourceVersion }, ...change });
    return true;
  } catch (error) {
    if (!isOutdated(error)) throw error;
    await scopes.read(name);
    return false;
  }
}
