import { execFile } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { excerpt } from '../../common/text';
import type { StreamView } from '../../contract/set-view';
import type { Environment } from '../terminal';

const TIMEOUT = 120_000;
/** The SHAs of several million commits. */
const MOST_OUTPUT = 256 * 1024 * 1024;
/** In a refspec, anything else could name a local ref to write to. */
const PLAIN_REF = /^\w[\w./-]*$/;

/** Whether `commit`, which may be abbreviated, is in the history of `revision`, which is of the stream. */
export interface Question extends StreamView {
  revision: string;
  commit: string;
}

export type Finding = { is: 'yes' | 'no' } | { is: 'unknown'; cause: string };

export type AskGit = (question: Question, signal: AbortSignal) => Promise<Finding>;

type Git = (...args: string[]) => Promise<{ exit: number | undefined; output: string; complaint: string }>;

/** Argo CD's API tells no commit's parents, so only Git can say that one commit comes after another. */
export function gitIn(cwd: string, environment: Environment): AskGit {
  const env = {
    ...environment,
    ARGOCD_AUTH_TOKEN: undefined,
    ARGOCD_OPTS: undefined,
    GIT_TERMINAL_PROMPT: '0',
    GIT_NO_REPLACE_OBJECTS: '1',
  };
  return async (question, signal) => {
    const options = { cwd, env, signal, timeout: TIMEOUT, maxBuffer: MOST_OUTPUT };
    const git: Git = (...args) =>
      new Promise((resolve) => {
        execFile('git', args, options, (error, output, stderr) => {
          const exit = error ? (typeof error.code === 'number' ? error.code : undefined) : 0;
          const complaint = error?.code === 'ENOENT' ? 'git is not installed' : complaintIn(stderr);
          resolve({ exit, output, complaint });
        });
      });
    return (await askCheckout(git, question)) ?? askRepository(git, question);
  };
}

/** A pipeline's checkout has the credentials for its own remotes. It gains objects, and none of its refs moves. */
async function askCheckout(git: Git, { revision, commit, targetRevision }: Question): Promise<Finding | undefined> {
  if ((await git('cat-file', '-e', `${commit}^{commit}`)).exit !== 0) return undefined;
  const isWhole = (await git('rev-parse', '--is-shallow-repository')).output.trim() === 'false';
  const ask = async (): Promise<Finding | undefined> => {
    const { exit } = await git('merge-base', '--is-ancestor', '--', commit, revision);
    if (exit === 0) return { is: 'yes' };
    // A shallow checkout may lack the commits between the two.
    return exit === 1 && isWhole ? { is: 'no' } : undefined;
  };
  let finding = await ask();
  // To a shallow checkout, the branch brings only what is new, where an older commit would bring all before it.
  const wanted = PLAIN_REF.test(targetRevision) ? targetRevision : revision;
  for (const remote of (await git('remote')).output.split('\n').filter(Boolean)) {
    if (finding) break;
    const leavingRefs = ['--no-tags', '--refmap=', '--no-write-fetch-head', '--no-recurse-submodules', '--no-auto-gc'];
    await git('fetch', '--quiet', ...leavingRefs, '--', remote, wanted);
    finding = await ask();
  }
  return finding;
}

/** Fetches the commits alone, without their files, into a folder that is removed again. */
async function askRepository(git: Git, { repoURL, revision, commit }: Question): Promise<Finding> {
  let folder: string;
  try {
    folder = await mkdtemp(join(tmpdir(), 'argocd-waves-'));
  } catch (error) {
    return { is: 'unknown', cause: (error as Error).message };
  }
  const steps = [
    ['init', '--quiet', '--bare', `--object-format=${revision.length > 40 ? 'sha256' : 'sha1'}`],
    ['config', '--', 'remote.origin.url', repoURL],
    ['fetch', '--quiet', '--no-tags', '--filter=tree:0', '--', 'origin', revision],
    ['rev-list', revision, '--'],
  ];
  try {
    let commits = '';
    for (const step of steps) {
      const { exit, output, complaint } = await git(`--git-dir=${folder}`, ...step);
      if (exit !== 0) return { is: 'unknown', cause: complaint };
      commits = output;
    }
    const matches = commits.split('\n').filter((each) => each.startsWith(commit)).length;
    if (matches > 1) return { is: 'unknown', cause: `${matches} commits begin with ${commit}` };
    return { is: matches === 1 ? 'yes' : 'no' };
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

function complaintIn(stderr: string): string {
  const line = stderr.split('\n').find((each) => /^(fatal|error): /.test(each)) ?? 'git did not finish';
  return excerpt(
    line
      .replace(/^\w+: /, '')
      .replace(/\/\/[^/\s]*@/g, '//')
      .replace(/\.$/, ''),
  );
}
