import * as React from 'react';
import { mark } from '../present/marks';
import { Status } from './icon';

export function Caution({ text }: { text?: string }): React.ReactElement | null {
  return text ? <Status mark={mark(text, 'warning', 'alert')} /> : null;
}
