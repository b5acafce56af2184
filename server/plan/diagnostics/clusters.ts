import type { Member } from '../../argocd/application/member';
import type { Clusters } from '../../argocd/clusters';
import { POLICY_ANNOTATION, type Config, type Diagnostic } from '../../config/config';
import { diagnosticAt } from '../../config/diagnostics';
import { nameOfRule } from '../placement/matching';
import { about } from '../placement/naming';

const UNAVAILABLE =
  "selects clusters, but Argo CD's cluster Secrets are not read. Start the backend with --cluster-secret-names or " +
  '--cluster-secrets, as the components named-cluster-secrets and cluster-secrets do. For "argocd-waves plan", pass the Secrets with the other files.';

/** The error for a configuration that selects clusters, where their labels cannot be had. */
export function clustersUnavailable({ rules, policy }: Config): Diagnostic[] {
  const rule = rules.find(({ clusters }) => clusters);
  if (rule) return [diagnosticAt(rule.place, 'error', 'clusters-unavailable', `${nameOfRule(rule)} ${UNAVAILABLE}`)];
  if (!policy.defer?.clusters) return [];
  const message = `${POLICY_ANNOTATION}: defer ${UNAVAILABLE}`;
  return [{ severity: 'error', code: 'clusters-unavailable', message, annotation: POLICY_ANNOTATION }];
}

export function unknownClusters({ rules, policy }: Config, members: readonly Member[], known: Clusters): Diagnostic[] {
  if (!policy.defer?.clusters && !rules.some(({ clusters }) => clusters)) return [];
  return about(
    members.filter(({ destination }) => !known(destination)).map((member) => ({ member })),
    'warning',
    'unknown-cluster',
    (names) =>
      known.isPartial
        ? `${names}: the destination is not among the cluster Secrets that the backend reads, so left out and never synced. Ask the operator to add its Secret to --cluster-secret-names.`
        : `${names}: the destination is no cluster that Argo CD knows, so no clusters selector matches. ` +
          'A destination needs the server of a cluster Secret, or a name that exactly one of them has, and not both.',
  );
}
