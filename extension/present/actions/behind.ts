/** The Applications that their waves went on without, and what brings each up to date. */
import { everyApplication } from '../../../server/contract/applications';
import type { ApplicationView, SetView } from '../../../server/contract/set-view';
import type { Intent } from './intent';

export interface Laggards {
  applications: ApplicationView[];
  advice: string;
  /** What follows the advice, where one action does. */
  intent?: Intent;
}

/** Empty while a rollout is open, which may be bringing them up already. */
export function laggardsOf(view: SetView): Laggards[] {
  if (!view.behind || view.lanes || !view.rollout?.endedAt || view.inFlight.length > 0) return [];
  const behind = everyApplication(view).filter((each) => each.behind);
  const held = behind.filter((each) => each.held);
  const deferred = behind.filter((each) => !each.held && each.state === 'deferred');
  const others = behind.filter((each) => !each.held && each.state !== 'deferred');
  const [only] = held.length === 1 ? held : [];
  const mend = others.some(({ state }) => state === 'failed') ? ', once the cause of the failure is mended' : '';
  const afterPause = view.paused ? ', after the pause' : '';
  const groups: Laggards[] = [
    {
      applications: held,
      advice: `Held. Each catches up when it is released${afterPause}.`,
      intent: only && { action: 'release', application: only.name },
    },
    { applications: deferred, advice: `Deferred or pinned. Each catches up by itself when that ends${afterPause}.` },
    {
      applications: others,
      advice: `A new rollout catches them up${afterPause}${mend}.`,
      intent: view.offers.includes('start') ? { action: 'start' } : undefined,
    },
  ];
  return groups.filter(({ applications }) => applications.length > 0);
}
