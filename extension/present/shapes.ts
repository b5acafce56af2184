/** Icons on a square of 16 units, after those of Argo CD, whose icon font is no part of what it promises an extension. */
export interface Drawing {
  /** A filled outline, out of which the strokes are cut. */
  body?: string;
  strokes?: string;
}

const DISC = 'M8 0a8 8 0 1 0 0 16A8 8 0 1 0 8 0';
const HEART = 'M8 15L1.5 8.6a4.3 4.3 0 0 1 6-6.2L8 3l.5-.6a4.3 4.3 0 0 1 6 6.2z';
const PADLOCK = 'M5.4 8.2h5.2v3H5.4zm0 1.5h5.2';

const drawings = {
  tick: { body: DISC, strokes: 'M4.8 8.3l2.2 2.2 4.2-4.6' },
  cross: { body: DISC, strokes: 'M5.5 5.5l5 5m0-5l-5 5' },
  pause: { body: DISC, strokes: 'M6.2 5.3v5.4m3.6-5.4v5.4' },
  stop: { body: DISC, strokes: 'M5.8 5.8h4.4v4.4H5.8zm0 1.5h4.4M5.8 8.7h4.4' },
  clock: { body: DISC, strokes: 'M8 4.3V8l2.5 1.7' },
  dash: { body: DISC, strokes: 'M5 8h6' },
  alert: { body: DISC, strokes: 'M8 4.3v4.2m0 3v.1' },
  info: { body: DISC, strokes: 'M8 7.5v4.2m0-7.2v.1' },
  question: { body: DISC, strokes: 'M6 6a2 2 0 1 1 3 1.8q-1 .5-1 1.2m0 2.8v.1' },
  eye: { body: DISC, strokes: 'M3.4 8Q8 2.2 12.6 8Q8 13.8 3.4 8zM8 8v.1' },
  skip: { body: DISC, strokes: 'M4.8 5.2L7.3 8l-2.5 2.8m4-5.6L11.3 8l-2.5 2.8' },
  up: { body: DISC, strokes: 'M8 11.8V4.6M5 7.4l3-3 3 3' },
  undo: { body: DISC, strokes: 'M6.3 4.2L4.2 6.3l2.1 2.1M4.5 6.3h4.6a2.6 2.6 0 0 1 0 5.2H7' },
  later: { body: DISC, strokes: 'M5.6 5.2h4.8l-4.8 5.6h4.8' },
  hourglass: { body: DISC, strokes: 'M5.4 4.4h5.2l-5.2 7.2h5.2z' },
  locked: { body: DISC, strokes: `${PADLOCK}M6.2 8V6a1.8 1.8 0 0 1 3.6 0v2` },
  unlocked: { body: DISC, strokes: `${PADLOCK}M6.2 8V5.2a1.8 1.8 0 0 1 3.5-.5` },
  pin: { body: DISC, strokes: 'M6 4.2h4M6.8 4.4v3L5.2 9h5.6L9.2 7.4v-3M8 9v3.2' },
  heart: { body: HEART },
  brokenHeart: { body: HEART, strokes: 'M8 2.5L6.5 6l3 1.5-1.7 3.3' },
  ghost: { body: 'M2 15.5V6.5a6 6 0 0 1 12 0v9l-2-2-2 2-2-2-2 2-2-2z', strokes: 'M5.8 6.2v.6m4.4-.6v.6' },
  spinner: { strokes: 'M8 1.5A6.5 6.5 0 1 1 1.5 8' },
  ring: { strokes: 'M8 1.5a6.5 6.5 0 1 0 0 13a6.5 6.5 0 1 0 0-13' },
  onward: { strokes: 'M6 3l5 5-5 5' },
  back: { strokes: 'M10 3L5 8l5 5' },
  more: { strokes: 'M8 2.8v.4m0 4.6v.4m0 4.6v.4' },
  close: { strokes: 'M3 3l10 10m0-10L3 13' },
  search: { strokes: 'M6.5 2a4.5 4.5 0 1 0 0 9a4.5 4.5 0 1 0 0-9M10 10l4 4' },
};

export type Shape = keyof typeof drawings;
export const SHAPES: Record<Shape, Drawing> = drawings;
