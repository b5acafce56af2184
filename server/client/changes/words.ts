/** The sentences that the tab and the command line both say. */
import type { Changes, Diff, ImageChange, NoteCode } from './changes';
import { nameOf } from './images';
import type { Proposal } from './proposal';

const AGAINST_LIVE = 'so the diff is against the live resources, and has no hooks';

const NOTES: Record<NoteCode, string> = {
  'dropped-since': 'The source has since dropped this change. The wave would get it all the same.',
  'changed-since': 'The source has since changed these manifests. The wave would get them as shown here, without that.',
  'head-unknown':
    'The source has moved on, and Argo CD cannot render its newest revision. It may no longer hold this change.',
  'secrets-unknown':
    'A change to a Secret’s values would not show: Argo CD compares those only with the newest revision.',
  'spec-changed': `The spec has changed, ${AGAINST_LIVE}.`,
  'never-synced': `There has been no sync yet, ${AGAINST_LIVE}.`,
  'synced-in-part': `The last sync has failed or is under way, ${AGAINST_LIVE}.`,
  hydrated: `The source is hydrated, ${AGAINST_LIVE}.`,
  'not-rendered': `Argo CD cannot render the revision that runs, ${AGAINST_LIVE}.`,
};

export const ABOUT_COMMITS = 'These are the commits that rollouts were opened for. Others may lie between them.';

const WARNINGS: NoteCode[] = ['dropped-since', 'changed-since', 'head-unknown', 'secrets-unknown'];

export interface Remark {
  text: string;
  isWarning: boolean;
  applications: string[];
}

/** Warnings first. */
export function remarksOn({ notes }: Changes, { hidden, hasOthers }: Proposal): Remark[] {
  const gaps = [
    hidden > 0 && `Not shown: ${applicationsCounted(hidden)} that you may not get.`,
    hasOthers && 'Not shown: Applications that this rollout has in the wave, and that newer rules put in another.',
  ];
  return [
    ...notes.map(({ code, applications }) => ({ text: NOTES[code], isWarning: WARNINGS.includes(code), applications })),
    ...gaps.flatMap((text) => (text ? { text, isWarning: true, applications: [] } : [])),
  ].sort((a, b) => Number(b.isWarning) - Number(a.isWarning));
}

/** Of a finished comparison. */
export function summaryOf({ total, unchanged, failures }: Changes): string {
  if (total === 0) return 'There is no Application to compare.';
  const failed = failures.reduce((sum, { applications }) => sum + applications.length, 0);
  const changing = total - failed - unchanged.length;
  if (failed === total) return `${applicationsCounted(total)} could not be compared.`;
  const found =
    changing === 0
      ? `No change shows in the manifests of ${applicationsCounted(total - failed)}.`
      : `${changing} of ${applicationsCounted(total)} would change.`;
  return failed > 0 ? `${found} ${failed} could not be compared.` : found;
}

export function applicationsCounted(amount: number): string {
  return `${amount} Application${amount === 1 ? '' : 's'}`;
}

export function titleOf({ kind, name, namespace, against }: Diff): string {
  return against === 'spec' ? `The spec of ${name}` : `${kind} ${namespace ? `${namespace}/` : ''}${name}`;
}

/** What is not plain from the lines. */
export function traitsOf({ kind, change, against }: Diff): string[] {
  return [
    change === 'added' && 'new',
    change === 'removed' && 'no longer rendered',
    against === 'live' && change === 'changed' && 'against live',
    kind === 'Secret' && 'values masked',
  ].filter((trait) => typeof trait === 'string');
}

/** The name is said once if only the tag or the digest changes. */
export function imageText({ from, to }: ImageChange): string {
  if (from === undefined || to === undefined) return `${from ?? to ?? ''} (${to === undefined ? 'removed' : 'new'})`;
  const name = nameOf(to);
  const version = (image: string): string => image.slice(name.length + 1);
  return nameOf(from) === name && version(from) && version(to)
    ? `${name} ${version(from)} → ${version(to)}`
    : `${from} → ${to}`;
}

/** Git has `Name <address>`. */
export function authorName(author = ''): string {
  return author.replace(/\s*<[^<]*>$/, '') || author;
}
