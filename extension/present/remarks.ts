import type { ApplicationView, InFlightView } from '../../server/contract/set-view';

export interface Remark {
  word: string;
  meaning: string;
}

/** What an Application's state leaves unsaid. `open` is the rollout that it is shown as of, unless that is the latest. */
export function remarksOn(application: ApplicationView, open?: InFlightView): Remark[] {
  const { state, reason, held, synced, unproved, autoSync } = application;
  return [
    open?.catchesUp === true && {
      word: 'catching up',
      meaning: 'It is new or back, and gets what its wave has released.',
    },
    held && state !== 'held' && { word: 'on hold', meaning: 'No later rollout changes it until it is released.' },
    autoSync && { word: 'auto-sync', meaning: 'Argo CD syncs it by itself, whatever the waves say.' },
    unproved && { word: 'unproved', meaning: 'It was synced, and its wave has not succeeded since.' },
    reason?.code === 'Drifted' && {
      word: 'drifted',
      meaning: 'It differs from what it was last given, and selfHeal repairs that.',
    },
    state === 'passed' && !synced && { word: 'no sync sent', meaning: 'It passed without a sync from this rollout.' },
  ].filter((remark) => remark !== false);
}
