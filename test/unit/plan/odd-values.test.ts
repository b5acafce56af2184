import { plansAsJson, plansAsText, planTexts } from './files';

const source = { repoURL: 'https://git.example.com/shop', targetRevision: 'main', chart: 'shop' };
const spec = { source, sources: [source], destination: { server: 'https://eu' }, syncPolicy: { automated: {} } };
const annotations = {
  'argocd-waves.io/syncset': 'clusters: {selector: env=prod}',
  'argocd-waves.io/policy': 'prune: true',
};
const setOf = (name, goTemplate) => ({
  apiVersion: 'argoproj.io/v1alpha1',
  kind: 'ApplicationSet',
  metadata: { name, namespace: 'argocd', annotations },
  spec: {
    goTemplate,
    strategy: { type: 'RollingSync', rollingSync: { steps: [{ maxUpdate: 1 }] } },
    generators: [{ list: { elements: [{ values: { env: '1' } }], template: {} }, selector: {} }],
    template: { metadata: { name: `a{{${goTemplate ? '.' : ''}values.env}}`, labels: { env: 'dev' } }, spec },
  },
  status: { conditions: [{ type: 'ErrorOccurred' }] },
});
const INPUT = {
  kind: 'List',
  items: [
    setOf('shop', false),
    setOf('pay', true),
    {
      kind: 'Application',
      metadata: {
        name: 'b',
        annotations: { 'argocd.argoproj.io/sync-wave': '1' },
        ownerReferences: [{ kind: 'ApplicationSet', name: 'shop' }],
      },
      spec: { ...spec, sourceHydrator: { drySource: source, syncSource: { targetBranch: 'main' } } },
      status: { history: [{ id: 1 }] },
    },
    {
      kind: 'Secret',
      metadata: { name: 'eu', labels: { 'argocd.argoproj.io/secret-type': 'cluster', env: 'prod' } },
      stringData: { server: 'https://eu' },
    },
  ],
};
const ODD = [undefined, null, true, 1.5, '', '{{', [], [null], {}, JSON.parse('{"__proto__": 1, "toString": 1}')];

/** The value with one part replaced, for each of its parts. */
function* withOnePart(value, odd) {
  yield odd;
  if (typeof value !== 'object') return;
  for (const [key, inner] of Object.entries(value)) {
    for (const changed of withOnePart(inner, odd)) {
      yield Array.isArray(value) ? value.with(Number(key), changed) : { ...value, [key]: changed };
    }
  }
}

test('a value of the wrong shape, wherever it stands, gives a plan or an error with a line, and never a crash', () => {
  const outcomes = new Set();
  for (const input of ODD.flatMap((odd) => [...withOnePart(INPUT, odd)])) {
    try {
      const plans = planTexts(JSON.stringify(input) ?? '');
      expect(plansAsText(plans) + plansAsJson(plans)).not.toMatch(/undefined|\[object/);
      outcomes.add('planned');
    } catch (error) {
      if (error.exitCode !== 1) throw error;
      expect(error.message).toMatch(/^input:1: /);
      outcomes.add('refused');
    }
  }
  expect([...outcomes].sort()).toEqual(['planned', 'refused']);
});
