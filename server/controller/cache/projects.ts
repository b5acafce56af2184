import { isDeepStrictEqual } from 'node:util';
import { SETTINGS_CONFIG_MAP, trimSettings, windowsOf, type ArgoSettings } from '../../argocd/project/global-projects';
import { takesFrom, trimProject, type Project } from '../../argocd/project/project';
import type { ProjectWindow } from '../../argocd/project/windows';
import { confinedTo, type Cluster } from '../../kube/cluster';
import { Informer } from './informer';

/** Argo CD's projects, and the setting by which some inherit from others. */
export class ProjectCache {
  readonly informers: readonly [
    projects: Informer<'AppProject', Project>,
    settings: Informer<'ConfigMap', ArgoSettings>,
  ];

  /** Another object whenever `takes` may answer otherwise. */
  edition: object = {};

  constructor(
    cluster: Cluster,
    private readonly namespace: string,
    onChange: () => void,
  ) {
    const settings = confinedTo(cluster, SETTINGS_CONFIG_MAP);
    this.informers = [
      new Informer(cluster, 'AppProject', namespace, trimProject, (before, after) => {
        if (!isDeepStrictEqual(before?.sourceNamespaces ?? [], after?.sourceNamespaces ?? [])) this.edition = {};
        onChange();
      }),
      new Informer(settings, 'ConfigMap', namespace, trimSettings, (before, after) => {
        if (!isDeepStrictEqual(before?.globalProjects ?? [], after?.globalProjects ?? [])) onChange();
      }),
    ];
  }

  argocdUrl(): string | undefined {
    return this.informers[1].cache.get(SETTINGS_CONFIG_MAP)?.url;
  }

  /** Whether Argo CD lets the Applications of a namespace be in this project. Whoever writes one can name any. */
  takes(name: string, namespace: string): boolean {
    if (namespace === this.namespace) return true;
    const project = this.informers[0].cache.get(name);
    return project !== undefined && takesFrom(project, namespace);
  }

  windowsOf(name: string): ProjectWindow[] {
    const [{ cache: projects }, { cache: settings }] = this.informers;
    const project = projects.get(name);
    const globalProjects = settings.get(SETTINGS_CONFIG_MAP)?.globalProjects ?? [];
    return project ? windowsOf(project, globalProjects, (other) => projects.get(other)) : [];
  }
}
