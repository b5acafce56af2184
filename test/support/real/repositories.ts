import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import express from 'express';
import type { Content } from '../../../server/demo/content';
import { freePort } from '../ports';
import { chartFiles } from './chart';

const run = promisify(execFile);

/** Null removes a file or a directory. The entries take effect in their order. */
type Files = Record<string, string | null>;

function writeFiles(folder: string, files: Files): void {
  for (const [name, text] of Object.entries(files)) {
    const path = join(folder, name);
    rmSync(path, { recursive: true, force: true });
    if (text === null) continue;
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }
}

/** A local repository with one branch, `main`. */
export async function createGitRepository(program: string, folder: string) {
  mkdirSync(folder, { recursive: true });
  const env = { HOME: folder, GIT_CONFIG_NOSYSTEM: '1' };
  const identity = ['-c', 'user.name=tests', '-c', 'user.email=tests@example.invalid'];
  const git = async (...args: string[]) =>
    (await run(program, [...identity, ...args], { cwd: folder, env })).stdout.trim();
  await git('init', '--initial-branch=main');

  return {
    url: pathToFileURL(folder).href,
    async commit(files: Files, message = 'Change'): Promise<string> {
      writeFiles(folder, files);
      await git('add', '--all');
      await git('commit', '--allow-empty', `--message=${message}`);
      return git('rev-parse', 'HEAD');
    },
    configure: (key: string, value: string) => git('config', key, value),
    head: () => git('rev-parse', 'HEAD'),
    tag: (name: string) => git('tag', '--annotate', '--message=Tag', name),
    branch: (name: string) => git('branch', name),
    deleteBranch: (name: string) => git('branch', '--delete', '--force', name),
    reset: (commit: string) => git('reset', '--hard', commit),
  };
}

/** A Helm repository on loopback, with versions of the one chart `app`. */
export async function serveChartRepository(helm: string, folder: string) {
  const packages = join(folder, 'packages');
  mkdirSync(packages, { recursive: true });
  const port = await freePort();
  const server = express().use(express.static(packages)).listen(port, '127.0.0.1');
  await once(server, 'listening');

  return {
    url: `http://127.0.0.1:${port}`,
    async publish(version: string, content: Content): Promise<void> {
      writeFiles(join(folder, version), chartFiles(content, version));
      const options = { cwd: packages, env: { HOME: folder } };
      await run(helm, ['package', join(folder, version)], options);
      await run(helm, ['repo', 'index', '.'], options);
    },
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
