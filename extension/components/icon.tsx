import * as React from 'react';
import type { Mark, Tone } from '../present/marks';
import { SHAPES, type Shape } from '../present/shapes';

/** Without a tone it has the colour of the text around it. */
export function Icon({ shape, tone }: { shape: Shape; tone?: Tone }): React.ReactElement {
  const { body, strokes } = SHAPES[shape];
  return (
    <svg className={`waves-icon waves-icon--${shape} waves-tone--${tone ?? 'text'}`} viewBox="0 0 16 16" aria-hidden>
      {body && <path className="waves-icon-body" d={body} />}
      {strokes && <path d={strokes} />}
    </svg>
  );
}

export function Status({ mark, title }: { mark: Mark; title?: string }): React.ReactElement {
  return (
    <span className="waves-status" title={title}>
      <Icon shape={mark.shape} tone={mark.tone} />
      {mark.label}
    </span>
  );
}
