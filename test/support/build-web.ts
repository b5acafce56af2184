import { execFileSync } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Builds the tab and the demo's page into a new folder, so that no test depends on what dist/ holds. */
export function buildWeb(): string {
  const folder = mkdtempSync(join(tmpdir(), 'waves-web-'));
  const webpack = [require.resolve('webpack/bin/webpack.js'), '--mode', 'production', '--output-path', folder];
  execFileSync(process.execPath, webpack, { cwd: join(__dirname, '..', '..') });
  return folder;
}
