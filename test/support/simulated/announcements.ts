import type { Application } from '../../../server/argocd/objects';
import { TRIGGERS, type Announcement } from '../world';

const CONDITIONS: Record<Announcement['trigger'], (phase?: string, health?: string) => boolean> = {
  'on-deployed': (phase, health) => phase === 'Succeeded' && health === 'Healthy',
  'on-sync-succeeded': (phase) => phase === 'Succeeded',
  'on-sync-failed': (phase) => phase === 'Failed' || phase === 'Error',
};

/** Stands in for Argo CD's notifications controller. Like it, this takes a dry run for a sync. */
export function createAnnouncer() {
  const sent = new Map<string, Announcement>();
  return {
    observe({ metadata, status }: Application) {
      const { phase, syncResult: { revision = '' } = {} } = status?.operationState ?? {};
      for (const trigger of TRIGGERS.filter((each) => CONDITIONS[each](phase, status?.health?.status))) {
        sent.set(`${metadata.uid} ${trigger} ${revision}`, { trigger, application: metadata.name, revision });
      }
    },
    announced: () => [...sent.values()],
  };
}
