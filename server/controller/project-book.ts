import { isDeepStrictEqual } from 'node:util';
import { SETTINGS_CONFIG_MAP, trimSettings, windowsOf, type ArgoSettings } from '../argocd/global-projects';
import { trimProject, type Project } from '../argocd/project';
import type { ProjectWindow } from '../argocd/windows';
import { confinedTo, type Cluster } from '../cluster/cluster';
import { Mirror } from './mirror';

/** Argo CD's projects, and the setting by which some inherit from others. */
export class ProjectBook {
  readonly mirrors: readonly [projects: Mirror<'AppProject', Project>, settings: Mirror<'ConfigMap', ArgoSettings>];

  constructor(cluster: Cluster, namespace: string, onChange: () => void) {
    const settings = confinedTo(cluster, SETTINGS_CONFIG_MAP);
    this.mirrors = [
      new Mirror(cluster, 'AppProject', namespace, trimProject, onChange),
      new Mirror(settings, 'ConfigMap', namespace, trimSettings, (before, after) => {
        if (!isDeepStrictEqual(before?.globalProjects ?? [], after?.globalProjects ?? [])) onChange();
      }),
    ];
  }

  windowsOf(name: string): ProjectWindow[] {
    const [{ cache: projects }, { cache: settings }] = this.mirrors;
    const project = projects.get(name);
    const globalProjects = settings.get(SETTINGS_CONFIG_MAP)?.globalProjects ?? [];
    return project ? windowsOf(project, globalProjects, (other) => projects.get(other)) : [];
  }
}
