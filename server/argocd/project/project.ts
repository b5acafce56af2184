import { RE2JS } from 're2js';
import { listAt } from '../../common/fields';
import { identityOf, type Identity } from '../identity';
import type { AppProject, SyncWindow } from '../objects';
import { compileGlob } from './glob';

/** All that we keep of an AppProject. */
export interface Project extends Identity {
  /** They decide which global projects it inherits from. */
  labels: Record<string, string>;
  windows: SyncWindow[];
  sourceNamespaces: string[];
}

export function trimProject(project: AppProject): Project {
  return {
    ...identityOf(project),
    labels: project.metadata.labels ?? {},
    windows: project.spec?.syncWindows ?? [],
    sourceNamespaces: listAt(project, ['spec', 'sourceNamespaces']).map(String),
  };
}

/** Whether it takes Applications from a namespace other than Argo CD's. An entry is a glob, or a /regular expression/. */
export function takesFrom({ sourceNamespaces }: Project, namespace: string): boolean {
  return sourceNamespaces.some((entry) => {
    const [, pattern] = /^\/(.*)\/$/.exec(entry) ?? [];
    if (pattern === undefined) return compileGlob(entry)(namespace);
    try {
      return RE2JS.compile(pattern).matcher(namespace).find();
    } catch {
      // Argo CD knows more syntax, such as a lookahead. What we cannot read permits nothing.
      return false;
    }
  });
}
