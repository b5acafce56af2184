/** @jest-environment node */
import fc from 'fast-check';
import { parse } from 'yaml';
import { commitUrl } from '../../server/client/commit-link';
import { duration, shortRevision } from '../../extension/present/format';
import { annotationYaml, FIRST_DRAFT } from '../../extension/present/rules/annotation';
import { presentWave, wavesThatFit } from '../../extension/present/wave-window';
import { parseConfig } from '../../server/config/parse/parse';
import { historyView } from '../../server/contract/history';
import { previewView } from '../../server/contract/preview';
import { setView } from '../../server/contract/set-view';
import { HISTORY, LANES, PREVIEWS, R1, VIEWS } from './views';

test('the fixtures have the shapes that the backend serves', () => {
  const faults = [
    ...[...Object.values(VIEWS), ...LANES].map((view) => setView.safeParse(view)),
    ...Object.values(PREVIEWS).map((preview) => previewView.safeParse(preview)),
    historyView.safeParse(HISTORY),
  ].flatMap(({ error }) => error?.issues ?? []);
  expect(faults).toEqual([]);
});

test.each([
  ['https://github.com/org/repo.git', 'https://github.com/org/repo/commit'],
  ['https://user:secret@github.com/org/repo/', 'https://github.com/org/repo/commit'],
  ['git@github.example.com:org/repo.git', 'https://github.example.com/org/repo/commit'],
  ['ssh://git@gitlab.com:22/group/sub/repo.git', 'https://gitlab.com/group/sub/repo/-/commit'],
  ['http://gitlab.example.com:8080/group/repo', 'http://gitlab.example.com:8080/group/repo/-/commit'],
  ['https://bitbucket.org/team/repo', 'https://bitbucket.org/team/repo/commits'],
])('a commit of %s is linked', (repoURL, page) => expect(commitUrl({ repoURL }, R1)).toBe(`${page}/${R1}`));

test.each([
  [{ repoURL: 'https://git.example.com/org/repo' }, R1],
  [{ repoURL: 'https://github.com@example.com/org/repo' }, R1],
  [{ repoURL: 'javascript://github.com/org/repo' }, R1],
  [{ repoURL: 'file:///github.com/org/repo' }, R1],
  [{ repoURL: 'https://github.com/org/../logout' }, R1],
  [{ repoURL: 'https://github.com/org/repo?x=' }, R1],
  [{ repoURL: 'https://github.com/org/repo' }, '../../x'],
  [{ repoURL: 'https://github.com/org/repo', chart: 'shop' }, R1],
])('%j at %s is not', (stream, revision) => expect(commitUrl(stream, revision)).toBeUndefined());

test('the copied annotation reads back as the draft, but for blank lines around it', () => {
  const line = fc
    .array(fc.constantFrom(' ', '  ', '\t', '- ', 'a', ': ', '#', '"', '|', '---', '$1'))
    .map((parts) => parts.join(''));
  fc.assert(
    fc.property(fc.array(line), fc.constantFrom('\n', '\r\n'), (lines, end) => {
      const text = lines
        .join('\n')
        .replace(/^\s*\n/, '')
        .trimEnd();
      const copied = parse(annotationYaml({ syncset: lines.join(end), policy: 'mode: auto' }));
      expect(copied).toEqual({
        'argocd-waves.io/syncset': text ? `${text}\n` : undefined,
        'argocd-waves.io/policy': 'mode: auto\n',
      });
    }),
  );
});

test('the first draft is valid, and only observes', () => {
  expect(parseConfig(FIRST_DRAFT)).toMatchObject({ diagnostics: [], config: { policy: { mode: 'observe' } } });
});

test.each([
  [0, 1],
  [727, 3],
  [1060, 4],
  [4000, 5],
])('%i px have room for %i waves', (width, waves) => expect(wavesThatFit(width)).toBe(waves));

test('once every wave has passed, the one in sight is one that carried a failure', () => {
  const passed = ({ waves }) => waves.map((wave) => ({ ...wave, state: 'passed' }));
  expect(presentWave(passed(VIEWS.withinBudget))).toBe(2);
  expect(presentWave(passed(VIEWS.running))).toBe(0);
});

test.each([
  [R1, '3f9c2a1'],
  ['c'.repeat(64), 'ccccccc'],
  [`sha256:${'d'.repeat(64)}`, 'sha256:ddddddd'],
  ['1.12.0-rc.1', '1.12.0-rc.1'],
  ['20300101120000', '20300101120000'],
])('the revision %s is shown as %s', (revision, short) => expect(shortRevision(revision)).toBe(short));

test.each([
  [-5000, '0s'],
  [59_999, '59s'],
  [3_600_000, '1h 0m'],
  [90_000_000, '1d 1h'],
])('%i ms is shown as %s', (milliseconds, text) => expect(duration(milliseconds)).toBe(text));
