import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** The release that writes format 1. */
const COMMIT = 'd39d2044c59b6d93438e320e1ee4902b40449e0b';
const ROOT = join(__dirname, '../..');

/** Builds that release from this repository's history, with today's libraries, for the tests of this file. */
export function releasedProgram(): string {
  const folder = mkdtempSync(join(tmpdir(), 'argocd-waves-released-'));
  beforeAll(() => {
    execFileSync('git', ['archive', `--output=${join(folder, 'source.tar')}`, COMMIT], { cwd: ROOT });
    execFileSync('tar', ['xf', 'source.tar'], { cwd: folder });
    symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'));
    execFileSync('npm', ['run', 'build:server'], { cwd: folder });
  });
  afterAll(() => rmSync(folder, { recursive: true }));
  return join(folder, 'dist/argocd-waves.cjs');
}
