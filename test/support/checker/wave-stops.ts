import type { Command } from '../../../server/contract/commands';
import type { History, RolloutHistory } from './history';

/** Which waves people have paused or pinned, by what they asked and were told. */

type WaveCommand = Command & { wave?: number; revision?: string };

const STOPS = {
  paused: { begins: ({ action }: WaveCommand) => action === 'pause', end: 'resume' },
  pinned: { begins: ({ action, revision }: WaveCommand) => action === 'promote' && !!revision, end: 'release' },
};

/** It was acknowledged before `time`, and nobody has asked to lift it since it was asked for. */
export function isStopped({ people }: History, how: keyof typeof STOPS, weight: number, time: number): boolean {
  const { begins, end } = STOPS[how];
  const isOfWave = (command: WaveCommand) => command.wave === weight;
  const last = people.acknowledged.findLast(({ command, at }) => at < time && isOfWave(command) && begins(command));
  const since = people.log.slice(people.log.findIndex(({ command }) => command === last?.command));
  return last?.at > people.startedAfreshAt && !since.some(({ command }) => isOfWave(command) && command.action === end);
}

/** Whether that wave, or any, may have been pinned at some time since. */
export function mayBePinned({ people }: History, since: number, weight?: number): boolean {
  return people.log.some(({ command, at: askedAt }: { command: WaveCommand; at: number }) => {
    if (!STOPS.pinned.begins(command) || command.wave !== (weight ?? command.wave)) return false;
    return !people.acknowledged.some(
      (other: { command: WaveCommand; at: number }) =>
        other.command.action === 'release' &&
        other.command.wave === command.wave &&
        other.at > askedAt &&
        other.at < since,
    );
  });
}

export const isPromotion = ({ object }: RolloutHistory) => object.status.request?.wave !== undefined;
