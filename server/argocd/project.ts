import { identityOf, type Identity } from './identity';
import type { AppProject, SyncWindow } from './objects';

/** All that we keep of an AppProject. */
export interface Project extends Identity {
  windows: SyncWindow[];
}

export function trimProject(project: AppProject): Project {
  return { ...identityOf(project), windows: project.spec?.syncWindows ?? [] };
}
