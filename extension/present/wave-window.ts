import type { WaveView } from '../../server/view/view';

/** In pixels: the narrowest wave that can be read, and the gate beside it. */
const WAVE = 208;
const GATE = 36;
const MOST_SIDE_BY_SIDE = 5;

export function wavesThatFit(width: number): number {
  return Math.max(1, Math.min(MOST_SIDE_BY_SIDE, Math.floor((width + GATE) / (WAVE + GATE))));
}

/** The index of the wave at which the rollout stands, or of the first if there is none. */
export function presentWave(waves: Pick<WaveView, 'state'>[]): number {
  const underWay = waves.findIndex(({ state }) => ['waiting', 'running', 'stopped', 'failed'].includes(state));
  return Math.max(0, underWay >= 0 ? underWay : waves.findIndex(({ state }) => state === 'pending'));
}

/** The first of `room` neighbours among `total`, with `centre` as near to their middle as the ends allow. */
export function firstInWindow(centre: number, room: number, total: number): number {
  return Math.max(0, Math.min(centre - Math.floor((room - 1) / 2), total - room));
}
