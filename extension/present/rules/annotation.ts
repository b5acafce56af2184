import type { Draft } from '../../../server/contract/preview';

export const FIELDS = ['syncset', 'policy'] as const;
export type Field = (typeof FIELDS)[number];

export const annotationName = (field: Field): string => `argocd-waves.io/${field}`;

/** What a set without annotations starts from. It only observes, so committing it unchanged syncs nothing. */
export const FIRST_DRAFT: Draft = {
  syncset: `- name: dev
  matches: .*dev.*
- name: the rest
  maxParallel: 25%
  approval: true
`,
  policy: 'mode: observe\n',
};

/** The lines to paste under an ApplicationSet's `metadata.annotations`. */
export function annotationYaml(draft: Draft): string {
  return FIELDS.map((field) => {
    const text = (draft[field] ?? '')
      .replace(/\r\n?/g, '\n')
      .replace(/^\s*\n/, '')
      .trimEnd();
    if (!text) return '';
    // YAML takes a block's indentation from its first line, unless it is stated.
    const header = /^\s/.test(text) ? '|2' : '|';
    return `${annotationName(field)}: ${header}\n${text.replace(/(^|\n)(?=[^\n])/g, '$1  ')}\n`;
  }).join('');
}

/** Whether they come to the same once they are pasted. */
export function isSameDraft(one: Draft, other: Draft): boolean {
  return annotationYaml(one) === annotationYaml(other);
}

/** The annotations that the draft lacks, and that pasting it would leave in Git. `own` is absent if they are withheld. */
export function annotationsToRemove(draft: Draft, own: Draft | undefined): string[] {
  return FIELDS.filter((field) => !draft[field]?.trim() && (!own || own[field] !== undefined)).map(annotationName);
}

/** The index in the text of a line and a column, which both count from 1. */
export function offsetOf(text: string, line: number, column: number): number {
  const before = text.split(/\r?\n/).slice(0, line - 1);
  return before.reduce((sum, { length }) => sum + length + 1, column - 1);
}
