/** Who a visitor of the demo can be. This file imports nothing, so the page can use it. */

export const USERS = ['release-engineer', 'on-call', 'viewer'] as const;
export const USER_COOKIE = 'waves-demo-user';

/** The `data` of the demo's argocd-rbac-cm. */
export const RBAC = {
  scopes: '[groups, iss]',
  'policy.csv': `p, role:readonly, extensions, invoke, waves, allow
p, role:releaser, applications, sync, default/*, allow
p, role:releaser, applications, override, default/services-*, allow
g, role:releaser, role:readonly
g, sre, role:releaser
g, viewer, role:readonly
`,
};

export function userOf(cookies = ''): string {
  return USERS.find((user) => cookies.split('; ').includes(`${USER_COOKIE}=${user}`)) ?? USERS[0];
}

/** As Argo CD's proxy joins them. The issuer is one, since `scopes` has `iss`. */
export function groupsOf(user: string): string {
  return user === 'viewer' ? 'argocd' : 'sre,argocd';
}
