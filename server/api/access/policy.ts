import { parse } from 'yaml';
import * as z from 'zod';
import { Patterns } from './patterns';
import { parseRules, type Rules, type Statement } from './rules';

export const POLICY_CONFIG_MAP = 'argocd-rbac-cm';

/** What argocd-rbac-cm says. */
export interface Settings {
  /** The built-in policy, and one for each CSV key. Their order decides nothing. */
  rules: readonly Rules[];
  defaultRole?: string;
  patterns: Patterns;
  /** Argo CD overwrites a client's groups header only if it has groups to send, which `iss` in `scopes` ensures. */
  believesGroups: boolean;
}

/** All that Argo CD's decisions rest on. It never changes: an edit makes a new one. */
export interface Policy extends Settings {
  argocdNamespace: string;
  /** A rollback takes the `rollback` action in place of `sync`. */
  enforcesRollback?: boolean;
  /** Every AppProject, with what its roles add. */
  projects: ReadonlyMap<string, Rules>;
}

/** Why there is no policy, in a sentence that any caller may read. */
export interface Unreadable {
  unreadable: string;
}

const onEveryApplication = (action: string): Statement => ({
  resource: 'applications',
  action,
  object: '*/*',
  effect: 'allow',
});

/** As much of Argo CD's built-in policy as bears on the actions that we ask about. */
const BUILT_IN: Rules = {
  statements: new Map([
    ['role:readonly', ['get'].map(onEveryApplication)],
    ['role:admin', ['sync', 'override', 'rollback'].map(onEveryApplication)],
  ]),
  roles: new Map([
    ['admin', ['role:admin']],
    ['role:admin', ['role:readonly']],
  ]),
};

const NO_RULES: Rules = { statements: new Map(), roles: new Map() };

export function readSettings(data: Readonly<Record<string, string>>): Settings | Unreadable {
  const rules = [BUILT_IN];
  for (const [key, text] of Object.entries(data)) {
    if (!key.startsWith('policy.') || !key.endsWith('.csv')) continue;
    const parsed = parseRules(text);
    if ('fault' in parsed) {
      return { unreadable: `Line ${parsed.line} of ${key} in ${POLICY_CONFIG_MAP} is not valid: ${parsed.fault}.` };
    }
    rules.push(parsed);
  }
  const scopes = readScopes(data.scopes ?? '');
  if (!scopes) return { unreadable: `The scopes in ${POLICY_CONFIG_MAP} are not a YAML list, such as [groups, iss].` };
  return {
    rules,
    defaultRole: data['policy.default'] || undefined,
    patterns: new Patterns(data['policy.matchMode']),
    believesGroups: scopes.includes('iss'),
  };
}

/** From argocd-cm. Argo CD refuses every rollback while the value is no boolean, so a slip does not turn it off. */
export function enforcesRollback(data: Readonly<Record<string, string>>): boolean {
  return !/^(|0|f|F|false|False|FALSE)$/.test(data['server.rbac.rollback.enforce.enable'] ?? '');
}

const scopeList = z.array(z.union([z.string(), z.number(), z.boolean(), z.null()]));

function readScopes(text: string): unknown[] | undefined {
  try {
    return scopeList.parse(parse(text, { logLevel: 'error' }) ?? []);
  } catch {
    return undefined;
  }
}

const texts = z.array(z.string()).nullish();
const projectRoles = z.array(z.object({ name: z.string(), policies: texts, groups: texts }));

/** The policy text that Argo CD makes of an AppProject's `spec.roles`. */
export function projectPolicyText(project: string, roles: unknown): string {
  const lines = (projectRoles.safeParse(roles).data ?? []).flatMap(({ name, policies, groups }) => {
    const role = `proj:${project}:${name}`;
    // The first line grants nothing on Applications, but a name that breaks it voids the whole text.
    return [
      `p, ${role}, projects, get, ${project}, allow`,
      ...(policies ?? []),
      ...(groups ?? []).map((group) => `g, ${group}, ${role}`),
    ];
  });
  return lines.join('\n');
}

/** Argo CD does without all of a project's roles if one line of theirs is not valid. */
export function readProjectRules(text: string): Rules {
  const rules = parseRules(text);
  return 'fault' in rules ? NO_RULES : rules;
}
