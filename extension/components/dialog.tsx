import * as React from 'react';
import { useId } from '../hooks/use-id';
import { IconButton } from './button';

interface DialogProps {
  title: string;
  wide?: boolean;
  onClose: () => void;
  children: React.ReactNode;
}

/** The browser's own modal dialog, which keeps the focus inside, closes on Escape and gives the focus back. */
export function Dialog({ title, wide, onClose, children }: DialogProps): React.ReactElement {
  const element = React.useRef<HTMLDialogElement>(null);
  const id = useId();
  React.useLayoutEffect(() => {
    const dialog = element.current;
    const tab = dialog?.closest<HTMLElement>('.waves-tab');
    const opener = document.activeElement;
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>('[data-first]')?.focus();
    return () => {
      dialog?.close();
      if (!opener?.isConnected) tab?.focus({ preventScroll: true });
    };
  }, []);
  return (
    <dialog
      ref={element}
      className={wide ? 'waves-dialog waves-dialog--wide' : 'waves-dialog'}
      aria-labelledby={id}
      onCancel={onClose}
    >
      <div className="waves-dialog-head">
        <h2 id={id}>{title}</h2>
        <IconButton shape="close" label="Close" onClick={onClose} />
      </div>
      {children}
    </dialog>
  );
}
