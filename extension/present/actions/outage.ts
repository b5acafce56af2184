import type { Trouble } from '../../../server/client/trouble';
import { everyApplication } from '../../../server/contract/applications';
import type { SetView } from '../../../server/contract/set-view';

const DENIAL = 'The backend does not answer, so nothing can be done here for now.';

/** The last view, with every action denied while the backend is known to be away. A request that is only slow denies none. */
export function duringOutage(view: SetView, trouble: Trouble | undefined): SetView {
  if (trouble?.kind !== 'backend-down' && trouble?.kind !== 'not-ready') return view;
  const { waves, inFlight } = view;
  const offers = [view, ...waves, ...inFlight, ...everyApplication(view)].flatMap((each) => each.offers);
  const denied = Object.fromEntries([...new Set([...offers, 'pause', 'approve'])].map((action) => [action, DENIAL]));
  return {
    ...view,
    denied,
    waves: waves.map((wave) => ({ ...wave, denied })),
    inFlight: inFlight.map((open) => ({ ...open, denied })),
  };
}
