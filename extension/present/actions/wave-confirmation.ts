/** What the user confirms to pause, resume or release one wave. */
import type { ActionName } from '../../../server/contract/commands';
import type { SetView, WaveView } from '../../../server/contract/set-view';
import { shortRevision } from '../format';
import type { State } from '../marks';
import { waveSubjectOf, wholeOf } from '../relations';
import type { Confirmation, Touched } from './confirmation';

/** In the order in which they are offered. */
export const WAVE_ACTIONS = [
  ['resume', 'Let it be synced again.'],
  ['release', 'Let it follow the rollouts again.'],
  ['pause', 'Sync nothing in it, while the waves before it go on.'],
  ['promote', 'Take a change straight to it, past the earlier waves and the gates.'],
] as const satisfies [ActionName, string][];

export function describeForWave(action: 'pause' | 'resume' | 'release', wave: WaveView, view: SetView): Confirmation {
  const subject = waveSubjectOf(view, wave);
  const those = (heading: string, ...states: State[]): Touched => ({
    heading,
    applications: wave.applications.filter(({ state }) => states.includes(state)),
  });
  const whilePaused = view.paused ? `The ${wholeOf(view)} is paused too, and stays so.` : undefined;
  switch (action) {
    case 'pause':
      return {
        title: `Pause ${subject}?`,
        effect: `No new sync starts in ${wave.name} until someone resumes it. The waves before it go on, and a rollout waits when it gets there.`,
        touched: [those('Under way, and not interrupted', 'syncing', 'verifying')],
      };
    case 'resume':
      return {
        title: `Resume ${subject}?`,
        effect: `Syncs start again in ${wave.name}. A rollout that waits there goes on, once it has any approval that it needs.`,
        caution: whilePaused,
        touched: [those('Still to come', 'pending', 'waiting')],
      };
    case 'release': {
      const { revision } = wave.pinned ?? {};
      const pin = revision ? shortRevision(revision) : 'the promoted revision';
      return {
        title: `Release ${subject}?`,
        effect: `${wave.name} no longer stays at ${pin}, and a rollout brings it what it has missed.`,
        caution: `That overwrites any fix in ${pin} that has not been merged.`,
        // Of all lanes, the view does not tell which Applications are pinned.
        touched: view.lanes ? [] : [{ heading: 'Released', applications: wave.applications, hidden: wave.hidden }],
        destructive: true,
      };
    }
  }
}
