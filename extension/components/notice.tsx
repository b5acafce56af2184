import * as React from 'react';
import type { Shape, Tone } from '../present/marks';
import { Icon } from './icon';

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

/** A paragraph in which text between backticks is code. */
export function Prose({ text }: { text: string }): React.ReactElement {
  return <p>{text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</p>;
}
