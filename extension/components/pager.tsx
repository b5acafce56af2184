import * as React from 'react';
import { count } from '../present/format';
import { IconButton } from './button';

interface PagerProps {
  /** What is paged, in the plural. */
  what: string;
  page: number;
  size: number;
  total: number;
  onTurn: (page: number) => void;
}

export function Pager({ what, page, size, total, onTurn }: PagerProps): React.ReactElement | null {
  if (total <= size) return null;
  const last = Math.min(total, (page + 1) * size);
  return (
    <div className="waves-pager">
      <IconButton shape="back" label={`Previous ${what}`} spent={page === 0} onClick={() => onTurn(page - 1)} />
      <span className="waves-muted">
        {count(page * size + 1)}–{count(last)} of {count(total)}
      </span>
      <IconButton shape="onward" label={`Next ${what}`} spent={last === total} onClick={() => onTurn(page + 1)} />
    </div>
  );
}
