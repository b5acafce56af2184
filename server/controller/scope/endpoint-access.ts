import { areSame } from '../../common/lists';
import { confine } from '../../endpoints/confined';
import type { Endpoints } from '../../endpoints/endpoints';
import type { Setting } from '../../plan/placement/plan';
import type { ProjectCache } from '../cache/projects';
import type { Services } from './scope-state';

/** Returns the function that gives `Setting.mayUse`, which stays the same object until it may answer otherwise. */
export function followAccess(endpoints: Endpoints | undefined, projects: ProjectCache): () => Setting['mayUse'] {
  let known: { inputs: unknown[]; mayUse: Setting['mayUse'] } | undefined;
  return () => {
    if (!endpoints?.isFor) return undefined;
    const inputs = [endpoints.names, projects.edition];
    if (!known || !areSame(inputs, known.inputs)) {
      const mayUse: Setting['mayUse'] = (endpoint, namespace, project) =>
        endpoints.isFor?.(
          endpoint,
          project !== undefined && projects.takes(project, namespace) ? project : undefined,
        ) === true;
      known = { inputs, mayUse };
    }
    return known.mayUse;
  };
}

/** The endpoints that are meant for all of these projects. With none, only those that are meant for every project. */
export function endpointsFor(
  { endpoints, setting }: Services,
  namespace: string,
  projectsOf: () => readonly (string | undefined)[],
): Endpoints | undefined {
  const { mayUse } = setting();
  if (!endpoints || !mayUse) return endpoints;
  const given = projectsOf();
  const projects = given.length > 0 ? [...new Set(given)] : [undefined];
  return confine(endpoints, (endpoint) => projects.every((project) => mayUse(endpoint, namespace, project)));
}
