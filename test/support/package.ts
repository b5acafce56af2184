import { execFileSync } from 'node:child_process';
import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';

const ROOT = join(__dirname, '../..');

/** The working tree without what git ignores, so that nothing built here can stand in for a package's own build. */
export function copySource(target: string): string {
  const listing = ['ls-files', '-z', '--cached', '--others', '--exclude-standard', '--exclude=node_modules'];
  for (const file of execFileSync('git', listing, { cwd: ROOT, encoding: 'utf8' }).split('\0')) {
    if (!file || !existsSync(join(ROOT, file))) continue;
    cpSync(join(ROOT, file), join(target, file), { recursive: true, verbatimSymlinks: true });
  }
  return target;
}
