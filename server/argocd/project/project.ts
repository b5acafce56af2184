import { identityOf, type Identity } from '../identity';
import type { AppProject, SyncWindow } from '../objects';

/** All that we keep of an AppProject. */
export interface Project extends Identity {
  /** They decide which global projects it inherits from. */
  labels: Record<string, string>;
  windows: SyncWindow[];
}

export function trimProject(project: AppProject): Project {
  return { ...identityOf(project), labels: project.metadata.labels ?? {}, windows: project.spec?.syncWindows ?? [] };
}
