import { useCallback, useState } from 'react';
import type { Draft } from '../../server/contract/preview';

export interface Edit {
  draft: Draft;
  /** The set's own annotations when the edit began, if they were shown. */
  base?: Draft;
}

/** Argo CD unmounts a tab that is left, and reloads its page at a login, so an edit is kept for the browser's tab. */
export function useKeptDraft(set: string): [Edit | undefined, (edit: Edit | undefined) => void] {
  const key = `argocd-waves.io/draft/${set}`;
  const [edit, setEdit] = useState(() => read(key));
  const keep = useCallback(
    (next: Edit | undefined) => {
      setEdit(next);
      write(key, next);
    },
    [key],
  );
  return [edit, keep];
}

function read(key: string): Edit | undefined {
  try {
    const { draft, base } = JSON.parse(sessionStorage.getItem(key) ?? '{}') as Partial<Edit>;
    return isDraft(draft) ? { draft, base: isDraft(base) ? base : undefined } : undefined;
  } catch {
    return undefined;
  }
}

function write(key: string, edit: Edit | undefined): void {
  try {
    sessionStorage.removeItem(key);
    if (edit) sessionStorage.setItem(key, JSON.stringify(edit));
  } catch {
    // The storage is full or forbidden. The edit then lasts while the tab is open.
  }
}

function isDraft(value: unknown): value is Draft {
  return value instanceof Object && Object.values(value).every((text) => typeof text === 'string');
}
