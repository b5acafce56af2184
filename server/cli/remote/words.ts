import type { InFlightView, RolloutView, SetView, WaveView } from '../../contract/set-view';
import type { Colour, Line, Span } from '../terminal';

/** How states and revisions are written, in every command's text. */

const COLOURS: Record<string, Colour | undefined> = Object.fromEntries(
  Object.entries({
    green: 'succeeded passed ready changed arrived',
    red: 'failed aborted invalid error failing missing',
    yellow:
      'incomplete missed waiting paused stopped rolledback rollingback warning held skipped deferred left promoted left-out partly deleting',
    blue: 'preparing running syncing verifying asking',
  }).flatMap(([colour, words]) => words.split(' ').map((word) => [word, colour as Colour])),
);

export function coloured(state: string, remarks: readonly string[] = []): Span {
  return { text: [state, ...remarks].join(', '), colour: COLOURS[state.toLowerCase()] };
}

export function shortRevision(revision: string): string {
  return revision.replace(/^((?:sha256:)?[0-9a-f]{8})[0-9a-f]{32,}$/, '$1');
}

export function pinsOf({ pins }: Pick<RolloutView, 'pins'>): string {
  return [...new Set(pins.map(({ revision }) => shortRevision(revision)))].join(', ');
}

export function waveName(weight: number | undefined, { waves }: Pick<SetView, 'waves'>): string {
  return waves.find((wave) => wave.weight === weight)?.name ?? (weight === undefined ? '' : `weight ${weight}`);
}

export function newerFailureOf({ newerFailure }: InFlightView): string[] {
  return newerFailure === undefined ? [] : [`The newer ${newerFailure} has since failed, or was rolled back.`];
}

export function stopsOf({ paused, pinned }: Pick<WaveView, 'paused' | 'pinned'>): string[] {
  const at = pinned?.revision === undefined ? '' : ` at ${shortRevision(pinned.revision)}`;
  return [...(paused ? ['paused'] : []), ...(pinned ? [`pinned${at}`] : [])];
}

export function heading(...titles: string[]): Line {
  return titles.map((text) => ({ text, colour: 'bold' }));
}
