import { parseAllDocuments, stringify } from 'yaml';
import { convertFiles } from '../../../server/convert/convert-files';

export const SYNCSET = 'argocd-waves.io/syncset';
export const POLICY = 'argocd-waves.io/policy';

export const expression = (key, operator, ...values) => ({ key, operator, values });
export const step = (env, more = {}) => ({ matchExpressions: [expression('env', 'In', env)], ...more });

export function applicationSet({
  syncPolicy = undefined,
  metadata = {},
  ...spec
}: Record<string, object | string> = {}) {
  return {
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'ApplicationSet',
    metadata: { name: 'shop', ...(metadata as object) },
    spec: { ...spec, template: { metadata: { name: 'shop-{{.env}}' }, spec: { project: 'default', syncPolicy } } },
  };
}

export const rolling = (steps = [step('dev'), step('prod')] as object[], more = {}) =>
  applicationSet({ strategy: { type: 'RollingSync', rollingSync: { steps } }, ...more });

export const stage = (name, selector, maxTargets, maxParallel) => ({
  name,
  maxParallel,
  maxTargets,
  targets: { clusters: { selector } },
});

export const progressiveSync = (spec = {}, metadata = {}) => ({
  apiVersion: 'argoproj.skyscanner.net/v1alpha1',
  kind: 'ProgressiveSync',
  metadata: { name: 'shop-stages', ...metadata },
  spec: { appSetRef: { name: 'shop' }, stages: [stage('canary', { matchLabels: { area: 'emea' } }, 2, 2)], ...spec },
});

export const yaml = (...objects) =>
  objects.map((object) => stringify(object, { aliasDuplicateObjects: false })).join('---\n');

/** Converts one file, and checks on the way that converting the result changes nothing. */
export function convert(input: string | object, prepare = false) {
  const run = (text) => convertFiles([{ name: 'shop.yaml', text }], prepare);
  const { files, sets, diagnostics } = run(typeof input === 'string' ? input : yaml(input));
  const text = files[0]?.text;
  if (text !== undefined) expect(run(text).files).toEqual([{ name: 'shop.yaml', text, changed: false }]);
  const objects = parseAllDocuments(text ?? '', { merge: true }).map((document) => document.toJS());
  return {
    text,
    objects,
    set: objects.find((object) => object?.kind === 'ApplicationSet'),
    ...sets[0]?.annotations,
    diagnostics,
    codes: diagnostics.map(({ code }) => code),
    messageOf: (code) => diagnostics.find((each) => each.code === code)?.message,
  };
}
