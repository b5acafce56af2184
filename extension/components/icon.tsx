import * as React from 'react';
import type { Mark, Shape, Tone } from '../present/marks';

/** Strokes on a disc of 16 units. They are drawn here because the host's icon font is no part of its contract. */
const STROKES: Record<Shape, string> = {
  tick: 'M4.8 8.3l2.2 2.2 4.2-4.6',
  cross: 'M5.5 5.5l5 5m0-5l-5 5',
  pause: 'M6.2 5.3v5.4m3.6-5.4v5.4',
  clock: 'M8 4.3V8l2.5 1.7',
  dash: 'M5 8h6',
  alert: 'M8 4.3v4.2m0 3v.1',
  info: 'M8 7.5v4.2m0-7.2v.1',
  eye: 'M3.4 8Q8 2.2 12.6 8Q8 13.8 3.4 8zM8 8v.1',
  skip: 'M4.8 5.2L7.3 8l-2.5 2.8m4-5.6L11.3 8l-2.5 2.8',
  spinner: 'M8 1.5A6.5 6.5 0 1 1 1.5 8',
  ring: 'M8 1.5a6.5 6.5 0 1 0 0 13a6.5 6.5 0 1 0 0-13',
};

export function Icon({ shape, tone }: { shape: Shape; tone: Tone }): React.ReactElement {
  const open = shape === 'spinner' || shape === 'ring';
  return (
    <svg className={`waves-icon waves-icon--${shape} waves-tone--${tone}`} viewBox="0 0 16 16" aria-hidden="true">
      {!open && <circle cx="8" cy="8" r="8" />}
      <path d={STROKES[shape]} />
    </svg>
  );
}

export function Status({ mark }: { mark: Mark }): React.ReactElement {
  return (
    <span className="waves-status">
      <Icon {...mark} />
      {mark.label}
    </span>
  );
}
