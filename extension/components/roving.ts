import type { KeyboardEvent } from 'react';

/**
 * For a group of buttons that is one stop of the Tab key: the arrow keys, Home and End move the focus within it.
 * Without `columns`, the layout tells how many stand in a row.
 */
export function moveFocus(event: KeyboardEvent<HTMLElement>, columns?: number): HTMLElement | undefined {
  if (event.altKey || event.ctrlKey || event.metaKey) return undefined;
  const buttons = [...event.currentTarget.querySelectorAll('button')];
  const at = buttons.findIndex((button) => button === event.target);
  const inRow = columns ?? buttons.filter(({ offsetTop }) => offsetTop === buttons[0]?.offsetTop).length;
  const places: Partial<Record<string, number>> = {
    ArrowLeft: at - 1,
    ArrowRight: at + 1,
    ArrowUp: at - inRow,
    ArrowDown: at + inRow,
    Home: 0,
    End: buttons.length - 1,
  };
  const place = places[event.key];
  if (place === undefined) return undefined;
  event.preventDefault();
  buttons[place]?.focus();
  return buttons[place];
}
