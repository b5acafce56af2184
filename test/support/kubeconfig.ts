import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Writes a kubeconfig with one context into the folder, and returns its path. Fields are spelled as in the file. */
export function writeKubeconfig(folder: string, parts: { cluster: object; user?: object; namespace?: string }): string {
  const file = join(folder, `kubeconfig-${randomUUID()}.json`);
  const config = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'test', cluster: parts.cluster }],
    users: [{ name: 'test', user: parts.user ?? {} }],
    contexts: [{ name: 'test', context: { cluster: 'test', user: 'test', namespace: parts.namespace } }],
    'current-context': 'test',
  };
  writeFileSync(file, JSON.stringify(config), { mode: 0o600 });
  return file;
}
