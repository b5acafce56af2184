import { clustersOf } from '../../../server/argocd/clusters';
import { previewAnswer } from '../../../server/contract/answers';
import { as, post, refusal, serveApi, state } from './served-api';

const CLUSTERS = clustersOf([
  { name: 'shop-dev-cluster', server: 'https://dev.example', labels: { region: 'eu' } },
  { name: 'shop-prod-cluster', server: 'https://prod.example', labels: { region: 'us', vault: 'true' } },
]);

serveApi();

async function preview(draft: object, user = 'reader') {
  const { status, body } = await post('/preview', draft, as(user));
  expect(status).toBe(200);
  expect(previewAnswer.parse(body)).toEqual(body);
  expect(state.commands).toEqual([]);
  return body;
}

test('a reader sees the waves that a draft would make', async () => {
  const syncset = '- {name: live, matches: .*-prod, approval: true}';
  expect(await preview({ syncset, policy: 'unmatched: never' })).toMatchObject({
    managed: true,
    waves: [{ name: 'live', approval: true, applications: [{ name: 'shop-prod', placedBy: 'rule 1 (live)' }] }],
    leftOut: [{ name: 'shop-dev' }],
    hidden: 0,
  });
});

test("a preview has each wave's budget, bake and checks", async () => {
  state.setting = { endpoints: new Set(['qa', 'main']) };
  const checks = 'before: [{webhook: qa}], after: [{prometheus: main, query: up, min: 1, failureLimit: 2}]';
  expect((await preview({ syncset: `- {maxFailures: 50%, bake: 2m, ${checks}}` })).waves).toMatchObject([
    {
      maxFailures: 1,
      bakeSeconds: 120,
      checks: [
        { when: 'before', kind: 'webhook', endpoint: 'qa', state: 'idle' },
        { when: 'after', kind: 'prometheus', endpoint: 'main', query: 'up', min: 1, failureLimit: 2, state: 'idle' },
      ],
    },
  ]);
});

test("a draft is held against the backend's own endpoints", async () => {
  state.setting = { endpoints: new Set(['qa']) };
  expect((await preview({ syncset: '- after: [{webhook: smoke}]' })).diagnostics).toContainEqual(
    expect.objectContaining({ severity: 'error', message: expect.stringContaining('smoke') }),
  );
});

test('a draft selects clusters if the backend reads them, and is told if it does not', async () => {
  const draft = { syncset: '- clusters: {selector: region=us}', policy: 'unmatched: never' };
  expect((await preview(draft)).diagnostics).toContainEqual(expect.objectContaining({ severity: 'error' }));
  state.setting = { clusters: CLUSTERS };
  expect(await preview(draft)).toMatchObject({
    waves: [{ applications: [{ name: 'shop-prod' }] }],
    leftOut: [{ name: 'shop-dev' }],
  });
});

test('a bad draft is answered with the place of each fault', async () => {
  expect(await preview({ policy: 'mode: auto\nmaxParalel: 2' })).toMatchObject({
    managed: true,
    waves: [],
    diagnostics: [{ severity: 'error', annotation: 'argocd-waves.io/policy', line: 2, column: 1 }],
  });
});

test('a blank draft leaves the set unmanaged', async () => {
  expect(await preview({})).toEqual({
    phase: 'Running',
    managed: false,
    waves: [],
    leftOut: [],
    hidden: 0,
    diagnostics: [],
  });
});

test.each([
  '- matches: .*-p.*',
  '- matches: shop-prdo',
  '- {matches: .*, maxParallel: 100%}',
  '- clusters: {selector: vault}',
  '- clusters: {selector: region=uss}',
  '- {maxTargets: 1, spreadBy: vault}',
  '- maxFailures: 50%',
])('the answer to %j does not depend on a hidden Application', async (syncset) => {
  state.setting = { clusters: CLUSTERS };
  const withHidden = await preview({ syncset }, 'developer');
  state.members.pop();
  expect(withHidden).toEqual({ ...(await preview({ syncset }, 'developer')), hidden: 1 });
});

test('an annotation over its limit gets a diagnostic, and a body over its own is refused', async () => {
  expect((await preview({ syncset: '#'.repeat(70_000) })).diagnostics).toMatchObject([{ severity: 'error' }]);
  expect(await post('/preview', { syncset: '#'.repeat(530_000) })).toEqual(refusal(413, 'body-too-large', '512 KiB'));
});

test('a draft that is not text is refused', async () => {
  expect(await post('/preview', { syncset: [] })).toEqual(refusal(400, 'bad-request', 'syncset: '));
});
