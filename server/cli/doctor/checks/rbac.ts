import {
  POLICY_CONFIG_MAP,
  projectPolicyText,
  readProjectRules,
  readSettings,
  type Settings,
} from '../../../api/access/policy';
import { grantOf } from '../../../api/access/subject';
import { SETTINGS_CONFIG_MAP } from '../../../argocd/project/global-projects';
import { textAt } from '../../../common/fields';
import { listed } from '../../../common/text';
import { fault, warning, type Check, type Remark } from './check';
import { yamlIn } from './extension-config';
import { configMapData, known, Unread, type Facts } from './facts';
import { setInArgocd } from './fixes';

const INVOKE = 'p, role:readonly, extensions, invoke, waves, allow\n';

export const RBAC: Check = {
  name: 'rbac',
  rules: [valid],
  passed: (facts) =>
    `Argo CD's policy is valid, and lets these invoke the extension: ${listed(invokers(policyOf(facts)))}.`,
};

export const SCOPES: Check = {
  name: 'scopes',
  rules: [groupsCount, issuerIsNoGroup],
  passed: () => 'scopes has iss, so rights through a group count.',
};

function* valid(facts: Facts): Iterable<Remark> {
  const data = configMapData(facts, POLICY_CONFIG_MAP);
  const policy = data ? readSettings(data) : { unreadable: `There is no ConfigMap ${POLICY_CONFIG_MAP}.` };
  if ('unreadable' in policy) {
    yield fault(
      `${policy.unreadable} The backend refuses every request meanwhile.`,
      data ? 'Correct that.' : 'Install Argo CD again.',
    );
  } else if (invokers(policy).length === 0) {
    yield fault(
      "Argo CD's policy lets nobody invoke the extension, not even its administrators.",
      setInArgocd(facts, POLICY_CONFIG_MAP, { 'policy.waves.csv': INVOKE }, { rbac: { policy: INVOKE } }),
    );
  }
}

function policyOf(facts: Facts): Settings {
  const data = configMapData(facts, POLICY_CONFIG_MAP);
  const policy = data && readSettings(data);
  if (!policy || 'unreadable' in policy) throw new Unread(`This needs a valid ${POLICY_CONFIG_MAP}.`);
  return policy;
}

function invokers({ rules, patterns }: Settings): string[] {
  const subjects = new Set(rules.flatMap(({ statements }) => [...statements.keys()]));
  return [...subjects].filter((subject) => grantOf(subject, 'invoke', rules, patterns, 'extensions')?.('waves'));
}

/** The names that start a `g` line, a project's too. Argo CD tries a group only if it is one of them. */
function groupsOf(facts: Facts): string[] {
  const ofProjects = known(facts.projects).map(({ metadata, spec }) =>
    readProjectRules(projectPolicyText(metadata.name, spec?.roles)),
  );
  return [...new Set([...policyOf(facts).rules, ...ofProjects].flatMap(({ roles }) => [...roles.keys()]))];
}

/** The issuers of SSO tokens. */
function ssoIssuersOf(facts: Facts): string[] {
  const { url = '', 'oidc.config': oidc, 'dex.config': dex } = configMapData(facts, SETTINGS_CONFIG_MAP) ?? {};
  return [...(oidc ? [textAt(yamlIn(oidc), ['issuer']) ?? ''] : []), ...(dex ? [`${url}/api/dex`] : [])];
}

function* groupsCount(facts: Facts): Iterable<Remark> {
  if (policyOf(facts).believesGroups) return;
  const written = yamlIn(configMapData(facts, POLICY_CONFIG_MAP)?.scopes ?? '');
  const scopes = `[${[...(Array.isArray(written) && written.length > 0 ? written.map(String) : ['groups']), 'iss'].join(', ')}]`;
  const fix = setInArgocd(facts, POLICY_CONFIG_MAP, { scopes }, { rbac: { scopes } });
  const accounts = configMapData(facts, SETTINGS_CONFIG_MAP) ?? {};
  const isGroup = (name: string): boolean => !/^(admin$|role:|proj:)/.test(name) && !(`accounts.${name}` in accounts);
  const groups = ssoIssuersOf(facts).length > 0 ? groupsOf(facts).filter(isGroup) : [];
  const cause = `scopes in ${POLICY_CONFIG_MAP} lacks iss, so the backend ignores`;
  yield groups.length > 0
    ? fault(`${cause} the rights that come through ${listed(groups)}.`, fix)
    : warning(`${cause} groups. That matters once people get their rights through SSO groups.`, fix);
}

function* issuerIsNoGroup(facts: Facts): Iterable<Remark> {
  const issuers = ['argocd', ...ssoIssuersOf(facts)].filter(Boolean);
  const isInForce = policyOf(facts).believesGroups;
  for (const issuer of groupsOf(facts).filter((group) => issuers.includes(group))) {
    yield (isInForce ? fault : warning)(
      `A g line or a project's role names ${issuer}, which is also an issuer. With iss in scopes, everyone with one of its tokens has those rights.`,
      'Rename that group, or remove the line.',
    );
  }
}
