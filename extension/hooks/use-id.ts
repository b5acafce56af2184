import { useState } from 'react';

let made = 0;

/** React 16 has no `useId`. */
export function useId(): string {
  return useState(() => `waves-${++made}`)[0];
}
