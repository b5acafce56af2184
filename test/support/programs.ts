import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';

const KUBEBUILDER = 'Put it on PATH, or in the folder that KUBEBUILDER_ASSETS names.';

const WHERE_TO_GET: Record<string, string> = {
  etcd: `conda-forge has it as "etcd". ${KUBEBUILDER}`,
  'kube-apiserver': `conda-forge has it in "kubernetes-server". ${KUBEBUILDER}`,
  'kube-controller-manager': 'conda-forge has it in "kubernetes-server". Put it on PATH.',
};

interface Search {
  /** A variable that holds the program's path, such as ARGOCD_BIN. When it is set, nothing else is tried. */
  variable?: string;
  /** A sentence on where to get the program. */
  hint?: string;
}

/** The program's path. A tier that lacks a program fails, so that it never passes by skipping. */
export function findProgram(name: string, { variable, hint }: Search = {}): string {
  const given = variable && process.env[variable];
  if (given) {
    if (!isExecutable(given)) throw new Error(`These tests need ${name}, but ${variable} (${given}) is not a program.`);
    return resolve(given);
  }
  const folders = [process.env.KUBEBUILDER_ASSETS, ...(process.env.PATH ?? '').split(delimiter)];
  const found = folders.flatMap((folder) => (folder ? [resolve(join(folder, name))] : [])).find(isExecutable);
  if (found) return found;
  const advice = hint ?? WHERE_TO_GET[name] ?? `Put it on PATH${variable ? `, or set ${variable}` : ''}.`;
  throw new Error(`These tests need ${name}, which was not found. ${advice}`);
}

/** Like `findProgram`, but the failure names every missing program at once. */
export function findPrograms(...names: string[]): string[] {
  const missing: string[] = [];
  const paths = names.flatMap((name) => {
    try {
      return [findProgram(name)];
    } catch (error) {
      missing.push(error.message);
      return [];
    }
  });
  if (missing.length > 0) throw new Error(missing.join('\n'));
  return paths;
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
