import { useState } from 'react';

export type CopyOutcome = 'copied' | 'refused';

/** The outcome is forgotten when the text changes. A page that is served without TLS has no clipboard at all. */
export function useCopy(text: string): [CopyOutcome | undefined, () => void] {
  const [last, setLast] = useState<{ text: string; outcome: CopyOutcome }>();
  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      setLast({ text, outcome: 'copied' });
    } catch {
      setLast({ text, outcome: 'refused' });
    }
  }
  return [last?.text === text ? last.outcome : undefined, () => void copy()];
}
