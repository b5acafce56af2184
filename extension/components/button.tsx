import * as React from 'react';
import { useId } from '../hooks/use-id';
import type { Shape } from '../present/shapes';
import { Icon } from './icon';

interface ButtonProps {
  look?: 'main' | 'plain' | 'danger';
  /** Why it cannot be used. It still takes the focus, which shows this. */
  denied?: string;
  /** Its name for a screen reader, where several have the same text. */
  label?: string;
  /** It takes the focus when its dialog opens. */
  first?: boolean;
  /** Without one, it submits its form. */
  onClick?: () => void;
  children: React.ReactNode;
}

export function Button({ look = 'plain', denied, label, first, onClick, children }: ButtonProps): React.ReactElement {
  const id = useId();
  return (
    <span className="waves-tipped">
      <button
        type={onClick ? 'button' : 'submit'}
        className={`waves-button waves-button--${look}`}
        aria-label={label}
        aria-disabled={denied ? true : undefined}
        aria-describedby={denied ? id : undefined}
        data-first={first || undefined}
        onClick={denied ? (event) => event.preventDefault() : onClick}
      >
        <span>{children}</span>
      </button>
      {denied && (
        <span id={id} role="tooltip" className="waves-tip">
          {denied}
        </span>
      )}
    </span>
  );
}

interface IconButtonProps {
  shape: Shape;
  label: string;
  /** It keeps the focus, which `disabled` would drop. */
  spent?: boolean;
  onClick: () => void;
}

export function IconButton({ shape, label, spent, onClick }: IconButtonProps): React.ReactElement {
  return (
    <button
      type="button"
      className="waves-icon-button"
      aria-label={label}
      title={label}
      aria-disabled={spent || undefined}
      onClick={spent ? undefined : onClick}
    >
      <Icon shape={shape} />
    </button>
  );
}
