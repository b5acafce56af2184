import { execFileSync } from 'node:child_process';
import { findProgram } from '../programs';

let minor: number | undefined;

/** Whether the Argo CD under test is older than this version 3. */
export function isBefore(version: `3.${number}`): boolean {
  minor ??= Number(
    /v3\.(\d+)/.exec(
      execFileSync(findProgram('argocd', { variable: 'ARGOCD_BIN' }), ['version', '--client', '--short'], {
        encoding: 'utf8',
      }),
    )[1],
  );
  return minor < Number(version.slice(2));
}
