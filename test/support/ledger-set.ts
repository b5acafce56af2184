import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { POLICY_ANNOTATION, SYNCSET_ANNOTATION } from '../../server/config/config';

export const LEDGER_FILE = join(__dirname, '../fixtures/auto-sync.yaml');
export const LEDGER = ['ledger-config', 'ledger-db', 'ledger-web'];

export interface LedgerOptions {
  name?: string;
  namespace?: string;
  repoURL?: string;
  /** In place of its own. */
  annotations?: Record<string, string>;
  policy?: string;
  /** In place of the template's. Null leaves it out. */
  automated?: object | null;
  /** More fields of the set's `spec`. */
  spec?: object;
}

/** The set of test/fixtures/auto-sync.yaml. */
export function ledgerSet({ name, namespace, repoURL, annotations, policy, automated, spec }: LedgerOptions = {}) {
  const text = readFileSync(LEDGER_FILE, 'utf8');
  const set = parse(repoURL ? text.replaceAll('https://git.example.com/ledger.git', repoURL) : text);
  Object.assign(set.metadata, name && { name }, namespace && { namespace }, annotations && { annotations });
  if (policy !== undefined) set.metadata.annotations[POLICY_ANNOTATION] = policy;
  if (automated) set.spec.template.spec.syncPolicy.automated = automated;
  if (automated === null) delete set.spec.template.spec.syncPolicy.automated;
  Object.assign(set.spec, spec);
  return set;
}

/** A generator with a template of its own. */
export function generatorWith(automated: object, generator: object = { list: { elements: [] } }) {
  const [[kind, settings]] = Object.entries(generator);
  const template = { metadata: {}, spec: { project: '', destination: {}, syncPolicy: { automated } } };
  return { [kind]: { ...settings, template } };
}

const patched = (templatePatch: string): LedgerOptions => ({ automated: null, spec: { templatePatch } });
const generated = (automated: object): LedgerOptions => ({
  automated: null,
  spec: { generators: [generatorWith(automated)] },
});
const rules = (text: string): LedgerOptions => ({ annotations: { [SYNCSET_ANNOTATION]: text } });

/** New sets, and the mark that each must get. The backend and the admission policies are both held against these. */
export const TAKEOVERS: [what: string, options: LedgerOptions, mark?: string][] = [
  ['automated in the template', {}, 'held'],
  ['an empty automated', { automated: {} }, 'held'],
  ['no automated', { automated: null }],
  ['enabled: false', { automated: { enabled: false, prune: true } }],
  ['enabled: true', { automated: { enabled: true } }],
  ["automated in a generator's template", generated({ prune: true }), 'held-whole'],
  ["enabled: false in a generator's template", generated({ enabled: false })],
  ['automated in a patch', patched('{{ if .auto }}\nspec:\n  syncPolicy:\n    automated: {}\n{{ end }}'), 'held-whole'],
  ['automated in a JSON patch', patched('{"spec": {"syncPolicy": {"automated": {"prune": true}}}}'), 'held-whole'],
  [
    'enabled: false in a patch',
    patched('spec:\n  syncPolicy:\n    automated:\n      prune: true\n      enabled: false'),
  ],
  [
    "a chart's enabled: false after automated",
    patched(
      'spec:\n  syncPolicy:\n    automated:\n      prune: true\n  source: {helm: {valuesObject: {enabled: false}}}',
    ),
    'held-whole',
  ],
  ['a syncPolicy from a parameter', patched('spec:\n  syncPolicy: {{ toJson .policy }}'), 'held-whole'],
  ['Helm values from a parameter', patched('spec:\n  source:\n    helm:\n      valuesObject: {{ toJson .values }}')],
  ['no annotations', { annotations: {} }],
  ['a misspelt annotation', { annotations: { 'argocd-waves.io/syncsets': '- weight: 1' } }],
  ...['', ' \n', '{}', '[ ]\n', '# - weight: 1\n', '---\n', 'null'].map((text): [string, LedgerOptions] => [
    `the rules ${JSON.stringify(text)}`,
    rules(text),
  ]),
  ['rules after a comment', rules('# Order\n- weight: 1'), 'held'],
  ['invalid rules', rules('- {matchs: a'), 'held'],
  ['a policy alone', { annotations: { [POLICY_ANNOTATION]: 'mode: manual' } }, 'held'],
  ...['mode: observe', 'prune: true\nmode: "observe" # for now', '{"mode":"observe"}', 'mode: observe\nbaek: 1h'].map(
    (policy): [string, LedgerOptions] => [`the policy ${JSON.stringify(policy)}`, { policy }],
  ),
  ['observe in a comment', { policy: '# mode: observe\nprune: true' }, 'held'],
  ['RollingSync', { spec: { strategy: { type: 'RollingSync' } } }],
  [
    'the mark restored',
    { annotations: { [SYNCSET_ANNOTATION]: 'weight: 1', 'argocd-waves.io/auto-sync': 'restored' } },
    'restored',
  ],
];
