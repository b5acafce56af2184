import type { SetView } from '../../server/view/view';
import { isInvokeDenied } from './argo';
import { readView, type Reading } from './backend';
import type { Get } from './http';
import type { Target, Witness } from './target';
import { isAboutWitness, Trouble } from './trouble';
import { witnessesFor } from './witnesses';

/** Reads one set again and again, naming the same Application until it is refused. An unchanged view is the same object. */
export function createSetReader(get: Get): (target: Target) => Promise<SetView> {
  let witness: Witness | undefined;
  let known: Reading | undefined;

  async function* candidates(target: Target): AsyncGenerator<Witness> {
    if (witness) yield witness;
    yield* witnessesFor(get, target);
  }

  return async (target) => {
    let refusal: Trouble | undefined;
    for await (witness of candidates(target)) {
      try {
        known = await readView(get, target, witness, known);
        return known.view;
      } catch (error) {
        if (!isAboutWitness(error)) throw error;
        witness = undefined;
        // The proxy's refusal does not say which of its checks failed.
        if (error.kind === 'application-refused' && (await isInvokeDenied(get))) throw new Trouble('no-invoke');
        refusal = error;
      }
    }
    throw refusal ?? new Trouble('no-readable-application');
  };
}
