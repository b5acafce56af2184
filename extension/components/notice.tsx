import * as React from 'react';
import type { Tone } from '../present/marks';
import type { Shape } from '../present/shapes';
import { Icon, Status } from './icon';

interface NoticeProps {
  tone: Tone;
  shape: Shape;
  title: string;
  /** It stands out, and a screen reader interrupts for it. */
  loud?: boolean;
  children?: React.ReactNode;
}

export function Notice({ tone, shape, title, loud, children }: NoticeProps): React.ReactElement {
  return (
    <div className={`waves-box waves-notice waves-tone--${tone}`} role={loud ? 'alert' : 'note'}>
      <Icon shape={shape} tone={tone} />
      <div>
        <strong>{title}</strong>
        {children}
      </div>
    </div>
  );
}

export function Loading({ what }: { what: string }): React.ReactElement {
  return (
    <div className="waves-box waves-empty" role="status">
      <Status mark={{ label: `Loading ${what}`, tone: 'running', shape: 'spinner' }} />
    </div>
  );
}

/** A paragraph of our own words, in which text between backticks is code. */
export function Prose({ text }: { text: string }): React.ReactElement {
  return <p>{text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</p>;
}
