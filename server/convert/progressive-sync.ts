import { CLUSTER_SECRET } from '../argocd/clusters';
import { flagAt, listAt, textAt, valueAt } from '../common/fields';
import { excerpt } from '../common/text';
import { shapeErrors, stagesShape } from './shape';
import { refusal, warning, type Finding, type Translation } from './translation';

const STAGES = ['spec', 'stages'];
const SELECTOR = ['targets', 'clusters', 'selector'];
const LONGEST_NAME = 63;

export function isProgressiveSync(object: unknown): boolean {
  return textAt(object, ['kind']) === 'ProgressiveSync';
}

/** The name of its ApplicationSet. Early versions have `sourceRef`. */
export function targetOf(sync: unknown): string | undefined {
  const isSet = (textAt(sync, ['spec', 'sourceRef', 'kind']) ?? 'ApplicationSet') === 'ApplicationSet';
  return (
    textAt(sync, ['spec', 'appSetRef', 'name']) ?? (isSet ? textAt(sync, ['spec', 'sourceRef', 'name']) : undefined)
  );
}

export function translateStages(sync: unknown): Translation {
  const stages = listAt(sync, STAGES);
  const rules = stages.map((stage, index) => {
    const name = textAt(stage, ['name'])?.replace(/\s+/g, ' ').trim();
    const selector = selectorOf(stage);
    const fields = {
      name: name ? excerpt(name, LONGEST_NAME) : undefined,
      weight: index + 1,
      clusters: selector && { selector },
      maxTargets: valueAt(stage, ['maxTargets']),
      maxParallel: valueAt(stage, ['maxParallel']),
    };
    return { fields, from: [...STAGES, index] };
  });
  const findings = [
    ...shapeErrors(stagesShape, sync, STAGES),
    ...stages.flatMap((stage, index) => stageWarnings(stage, index)),
  ];
  if (stages.length === 0) findings.push(refusal(STAGES, 'The ProgressiveSync has no stages. Add one, or delete it.'));
  if (rules.some(({ fields }) => fields.clusters)) {
    const text = 'The rules select by the labels of clusters, so the backend must run with --cluster-secrets.';
    findings.push({ severity: 'info', code: 'needs-cluster-secrets', message: text, path: STAGES });
  }
  const prune = flagAt(sync, ['spec', 'syncOptions', 'prune']) ?? false;
  return { rules, policy: { unmatched: 'never', prune }, findings };
}

/** Without the test for a cluster Secret: every cluster passed it, and we do not count it among a cluster's labels. */
function selectorOf(stage: unknown): { matchLabels?: object; matchExpressions?: unknown[] } | undefined {
  const { key, value } = CLUSTER_SECRET;
  const isImplied = (expression: unknown): boolean => {
    const operator = textAt(expression, ['key']) === key ? textAt(expression, ['operator']) : undefined;
    return operator === 'Exists' || (operator === 'In' && listAt(expression, ['values']).includes(value));
  };
  const labels = Object.entries(valueAt(stage, [...SELECTOR, 'matchLabels']) ?? {}).filter(
    (label) => label[0] !== key || label[1] !== value,
  );
  const expressions = listAt(stage, [...SELECTOR, 'matchExpressions']).filter((each) => !isImplied(each));
  if (labels.length + expressions.length === 0) return undefined;
  return {
    matchLabels: labels.length > 0 ? Object.fromEntries(labels) : undefined,
    matchExpressions: expressions.length > 0 ? expressions : undefined,
  };
}

function stageWarnings(stage: unknown, index: number): Finding[] {
  const findings: Finding[] = [];
  const selector = selectorOf(stage);
  const isNegative = (each: unknown): boolean => /^(NotIn|DoesNotExist)$/.test(textAt(each, ['operator']) ?? '');
  if (!selector?.matchLabels && (selector?.matchExpressions ?? []).every(isNegative)) {
    const text =
      `Stage ${index + 1} needs no label, so its rule also takes an Application on a cluster without a Secret, ` +
      'such as in-cluster, which ProgressiveSync never synced. To leave those out, ask for a label.';
    findings.push(warning('wider-selection', [...STAGES, index], text));
  }
  const [targets = '100%', parallel = ''] = [textAt(stage, ['maxTargets']), textAt(stage, ['maxParallel'])];
  if (parallel.endsWith('%') && parallel !== '100%' && targets !== '100%') {
    const text =
      `In stage ${index + 1}, maxParallel was a share of all that the selector takes. ` +
      'It becomes a share of those within maxTargets, so fewer may sync at once.';
    findings.push(warning('smaller-share', [...STAGES, index, 'maxParallel'], text));
  }
  return findings;
}
