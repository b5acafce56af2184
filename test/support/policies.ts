import { identify } from '../../server/api/access/caller';
import { projectPolicyText, readProjectRules, readSettings, type Policy } from '../../server/api/access/policy';
import { rightsOf, type Rights } from '../../server/api/access/rights';

export interface ProjectRole {
  name: string;
  policies?: string[];
  groups?: string[];
}

/** The policy of this data in argocd-rbac-cm and these AppProjects, in the namespace `argocd`. */
export function policyOf(data: Record<string, string>, projects: Record<string, ProjectRole[]> = {}): Policy {
  const settings = readSettings(data);
  if ('unreadable' in settings) throw new Error(settings.unreadable);
  const rulesOf = (name: string) => readProjectRules(projectPolicyText(name, projects[name]));
  return {
    ...settings,
    argocdNamespace: 'argocd',
    projects: new Map(Object.keys(projects).map((name) => [name, rulesOf(name)])),
  };
}

/** The rights of a caller whose request has these values in its identity headers. */
export function rightsUnder(policy: Policy, id: string, groups: string[] = []): Rights {
  const headers = { 'Argocd-User-Id': [id], 'Argocd-User-Groups': groups.length > 0 ? [groups.join(',')] : [] };
  const caller = identify((name) => headers[name] ?? [], policy);
  if ('refused' in caller) throw new Error(caller.refused);
  return rightsOf(policy, caller);
}
