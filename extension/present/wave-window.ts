import type { WaveView } from '../../server/contract/set-view';

/** In pixels: the narrowest wave that can be read, and the gate beside it. */
const WAVE = 208;
const GATE = 36;
const MOST_SIDE_BY_SIDE = 5;

export function wavesThatFit(width: number): number {
  return Math.max(1, Math.min(MOST_SIDE_BY_SIDE, Math.floor((width + GATE) / (WAVE + GATE))));
}

/** The index of the wave at which the rollout stands, else of one that carried a failure, else of the first. */
export function presentWave(waves: WaveView[]): number {
  const underWay = waves.findIndex(({ state }) => ['waiting', 'running', 'stopped', 'failed'].includes(state));
  const next = waves.findIndex(({ state }) => state === 'pending');
  const carrying = waves.findIndex(({ applications }) => applications.some(({ state }) => state === 'failed'));
  return [underWay, next, carrying].find((index) => index >= 0) ?? 0;
}

/** The first of `room` neighbours among `total`, with `centre` as near to their middle as the ends allow. */
export function firstInWindow(centre: number, room: number, total: number): number {
  return Math.max(0, Math.min(centre - Math.floor((room - 1) / 2), total - room));
}
