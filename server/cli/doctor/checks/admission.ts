import { fault, warning, type Check, type Remark } from './check';
import { known, NAME, type AdmissionPolicy, type Facts } from './facts';
import { installerOf, reinstall } from './fixes';
import { digestOf } from './shape';
import shipped from './shipped.json';
import { backendOf } from './workloads';

const AT_ONCE = 'Argo CD may sync all Applications of a new set at once';

export const ADMISSION: Check = {
  name: 'admission',
  rules: [validating, mutating, bound],
  passed: (facts) =>
    known(facts.mutating)
      ? 'Both policies are installed, so the auto-sync of a new set is taken over as it is created.'
      : 'The validating policy is installed. This cluster serves no mutating one, so a new set needs "enabled: false".',
};

function* validating(facts: Facts): Iterable<Remark> {
  const installed = known(facts.validating);
  if (!installed) {
    yield fault(
      `The cluster serves no ValidatingAdmissionPolicy, so ${AT_ONCE}.`,
      'Upgrade to Kubernetes 1.30 or later.',
    );
    return;
  }
  const denies = installed.binding?.spec?.validationActions?.includes('Deny');
  const lack =
    lackOf('ValidatingAdmissionPolicy', installed) ??
    (denies ? undefined : `The ValidatingAdmissionPolicyBinding ${NAME} lacks Deny in validationActions`);
  if (lack) yield fault(`${lack}, so ${AT_ONCE}.`, reinstall(facts));
  else if (digestOf(installed.policy) !== shipped.validating) yield differs(facts, 'ValidatingAdmissionPolicy');
}

function* mutating(facts: Facts): Iterable<Remark> {
  const installed = known(facts.mutating);
  if (!installed) return;
  const lack = lackOf('MutatingAdmissionPolicy', installed);
  const component = installed.version === 'v1' ? 'auto-sync' : 'auto-sync-beta';
  if (lack) {
    yield warning(
      `${lack}, so a new set with auto-sync is refused until it has "enabled: false".`,
      reinstall(facts, `Add manifests/components/${component} to your kustomization, and apply that again.`),
    );
  } else if (digestOf(installed.policy) !== shipped.mutating) yield differs(facts, 'MutatingAdmissionPolicy');
}

function lackOf(kind: string, { policy, binding }: AdmissionPolicy): string | undefined {
  if (!policy) return `There is no ${kind} ${NAME}`;
  if (!binding) return `There is no ${kind}Binding ${NAME}`;
  const { policyName, paramRef } = binding.spec ?? {};
  if (policyName === NAME && paramRef?.name === NAME) return undefined;
  return `The ${kind}Binding ${NAME} does not have ${NAME} as both policyName and paramRef.name`;
}

function differs(facts: Facts, kind: string): Remark {
  return warning(`The ${kind} ${NAME} is not that of this version.`, reinstall(facts));
}

function* bound(facts: Facts): Iterable<Remark> {
  for (const namespace of known(facts.unbound)) {
    const { metadata, spec } = backendOf(facts).deployment;
    const account = `${facts.namespace}:${spec?.template.spec?.serviceAccountName ?? 'default'}`;
    yield fault(
      `The policies act only beside a RoleBinding named ${NAME}, and the namespace ${namespace} has none, so ${AT_ONCE} there.`,
      namespace === facts.namespace || installerOf(metadata) === 'helm'
        ? reinstall(facts)
        : `Create it:\nkubectl -n ${namespace} create rolebinding ${NAME} --clusterrole ${NAME} --serviceaccount ${account}`,
    );
  }
}
