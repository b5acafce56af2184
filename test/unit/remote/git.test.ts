import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { gitIn } from '../../../server/cli/remote/git';

const folder = mkdtempSync(join(tmpdir(), 'waves-git-'));
const env = {
  PATH: process.env.PATH,
  HOME: folder,
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_CEILING_DIRECTORIES: folder,
  GIT_ALLOW_PROTOCOL: 'file',
};
const identity = ['-c', 'user.name=tests', '-c', 'user.email=tests@example.invalid'];
const git = (where: string, ...args: string[]) =>
  execFileSync('git', [...identity, ...args], {
    cwd: join(folder, where),
    env,
    stdio: 'pipe',
    encoding: 'utf8',
  }).trim();
const ORIGIN = pathToFileURL(join(folder, 'origin')).href;
/** As a repository that only Argo CD can reach. */
const OUT_OF_REACH = pathToFileURL(join(folder, 'missing')).href;

const commits: Record<string, string> = { mistyped: 'f'.repeat(40) };
function commit(name: string) {
  git('origin', 'commit', '--allow-empty', `--message=${name}`);
  commits[name] = git('origin', 'rev-parse', 'HEAD');
}

beforeAll(() => {
  for (const name of ['origin', 'elsewhere']) mkdirSync(join(folder, name));
  git('origin', 'init', '--initial-branch=main');
  commit('older');
  git('origin', 'checkout', '-b', 'feature');
  commit('aside');
  git('origin', 'checkout', 'main');
  commit('own');
  git('', 'clone', ORIGIN, 'whole');
  git('', 'clone', '--depth=1', ORIGIN, 'shallow');
  commit('between');
  commit('head');
});
afterAll(() => rmSync(folder, { recursive: true }));

const ask = (where: string, repoURL: string, revision: string, commit: string, more = {}, environment = env) =>
  gitIn(join(folder, where), environment)(
    { repoURL, targetRevision: 'main', revision: commits[revision], commit: commits[commit], ...more },
    new AbortController().signal,
  );

test.each([
  ['whole', OUT_OF_REACH, 'head', 'own', 'yes'],
  ['whole', OUT_OF_REACH, 'head', 'aside', 'no'],
  ['whole', OUT_OF_REACH, 'older', 'own', 'no'],
  ['shallow', OUT_OF_REACH, 'between', 'own', 'yes'],
  ['shallow', OUT_OF_REACH, 'head', 'older', 'unknown'],
  ['shallow', ORIGIN, 'head', 'older', 'yes'],
  ['shallow', ORIGIN, 'older', 'own', 'no'],
  ['elsewhere', ORIGIN, 'head', 'own', 'yes'],
  ['elsewhere', ORIGIN, 'head', 'aside', 'no'],
  ['elsewhere', ORIGIN, 'head', 'mistyped', 'no'],
  ['elsewhere', OUT_OF_REACH, 'head', 'own', 'unknown'],
])('in %s, of %s: whether %s holds %s is %s', async (where, repoURL, revision, commit, is) => {
  expect(await ask(where, repoURL, revision, commit)).toMatchObject({ is });
});

test.each([
  ['whole', 'head', 'yes'],
  ['whole', 'older', 'no'],
  ['elsewhere', 'head', 'yes'],
  ['elsewhere', 'older', 'no'],
])('in %s: whether %s holds an abbreviated commit is %s', async (where, revision, is) => {
  expect(await ask(where, ORIGIN, revision, 'own', { commit: commits.own.slice(0, 7) })).toEqual({ is });
});

test('an abbreviation that several commits have is not taken for any', async () => {
  expect(await ask('elsewhere', ORIGIN, 'head', 'own', { commit: '' })).toMatchObject({
    is: 'unknown',
    cause: expect.stringContaining('commits begin with'),
  });
});

test('no ref of the checkout moves, whatever the set calls its branch, and no folder is left', async () => {
  git('', 'clone', '--no-local', ORIGIN, 'untouched');
  commit('newest');
  const refs = git('untouched', 'for-each-ref');
  const temporary = () => readdirSync(tmpdir()).filter((name) => /^argocd-waves-\w{6}$/.test(name));
  const before = temporary();
  expect(await ask('untouched', OUT_OF_REACH, 'newest', 'own', { targetRevision: 'main:other' })).toEqual({
    is: 'yes',
  });
  commit('last');
  expect(await ask('untouched', OUT_OF_REACH, 'last', 'own')).toEqual({ is: 'yes' });
  await ask('elsewhere', ORIGIN, 'last', 'own');
  expect(git('untouched', 'for-each-ref')).toBe(refs);
  expect(existsSync(join(folder, 'untouched/.git/FETCH_HEAD'))).toBe(false);
  expect(temporary()).toEqual(before);
});

test('the cause of a failure is named', async () => {
  expect(await ask('elsewhere', OUT_OF_REACH, 'head', 'own')).toMatchObject({
    cause: expect.stringContaining('does not appear to be a git repository'),
  });
  expect(await ask('whole', ORIGIN, 'head', 'own', {}, { ...env, PATH: folder })).toEqual({
    is: 'unknown',
    cause: 'git is not installed',
  });
});
