import type { Changes, Diff, Folded, SourceChange } from '../../client/changes/changes';
import type { Proposal } from '../../client/changes/proposal';
import {
  ABOUT_COMMITS,
  applicationsCounted,
  authorName,
  imageText,
  remarksOn,
  summaryOf,
  titleOf,
  traitsOf,
} from '../../client/changes/words';
import { listed } from '../../common/text';
import { table, type Colour, type Line } from '../terminal';
import { heading, shortRevision } from './words';

const SIGNS: Record<string, Colour | undefined> = { '+': 'green', '-': 'red' };

/** `namesAll`: no list of Applications is cut short. */
export function diffText(title: string, changes: Changes, proposal: Proposal, namesAll: boolean): Line[] {
  const { total, sources, images, diffs, unchanged, failures } = changes;
  const whose = (names: string[]): string =>
    names.length === total && total > 3 && !namesAll
      ? `all ${applicationsCounted(total)}`
      : listed(names, namesAll ? Infinity : 3);
  const part = (name: string, lines: Line[]): Line[] => (lines.length > 0 ? [[], heading(name), ...lines] : []);
  const remarks = remarksOn(changes, proposal).map(({ text, isWarning, applications }): Line => [
    { text, colour: isWarning ? 'yellow' : undefined },
    applications.length > 0 ? ` (${whose(applications)})` : '',
  ]);
  const causes = failures.flatMap(({ cause, applications }): Line[] => [
    [`  ${whose(applications)}`],
    ...cause.split('\n').map((line): Line => [{ text: `    ${line}`, colour: 'red' }]),
  ]);
  return [
    heading(title),
    [summaryOf(changes)],
    ...remarks,
    ...part('NOT COMPARED', causes),
    ...part('REVISIONS', [
      ...sources.flatMap(sourceLines),
      ...(sources.some(({ chart }) => !chart) ? [[{ text: `  ${ABOUT_COMMITS}`, colour: 'dim' as const }]] : []),
    ]),
    ...part(
      'IMAGES',
      table(
        images.map((image) => [imageText(image), whose(image.applications)]),
        '  ',
      ),
    ),
    ...part(
      'MANIFESTS',
      diffs.flatMap((diff, index) => [...(index > 0 ? [[]] : []), ...diffLines(diff, whose(diff.applications))]),
    ),
    ...part('SAME MANIFESTS', unchanged.length > 0 && unchanged.length < total ? [[`  ${whose(unchanged)}`]] : []),
  ];
}

function sourceLines({ repoURL, chart, targetRevision, from, to, commits }: SourceChange): Line[] {
  const ranges = from.map(({ revision, compareUrl = '' }) => [
    `${shortRevision(revision)}..${shortRevision(to)}`,
    compareUrl,
  ]);
  const rows = commits.map(({ revision, date = '', author, subject, failure, url = '' }) =>
    failure === undefined
      ? [shortRevision(revision), date, authorName(author), subject ?? '', url]
      : [shortRevision(revision), failure],
  );
  const hasList = chart === undefined || commits.length > 1 || from.length === 0;
  return [
    [`  ${[repoURL, chart].filter(Boolean).join(' ')} @ ${targetRevision}`],
    ...table(ranges, '    '),
    ...(hasList ? table(rows, '    ') : []),
  ];
}

function diffLines(diff: Folded<Diff>, whose: string): Line[] {
  const traits = traitsOf(diff).join(', ');
  return [
    [{ text: titleOf(diff), colour: 'bold' }, traits && ` (${traits})`, `  in ${whose}`],
    ...diff.hunks.flatMap(({ path, lines }): Line[] => [
      ...(path ? [[{ text: `@@ ${path}`, colour: 'blue' as const }]] : []),
      ...lines.map((text) => [{ text, colour: SIGNS[text.charAt(0)] }]),
    ]),
  ];
}
