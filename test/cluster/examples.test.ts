import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { startControlPlane, type ControlPlane } from '../support/control-plane';

const FOLDER = join(__dirname, '../../manifests/examples');
const SETS = '/apis/argoproj.io/v1alpha1/namespaces/argocd/applicationsets?fieldValidation=Strict';

const examples = readdirSync(FOLDER)
  .map((file) => ({ file, set: parse(readFileSync(join(FOLDER, file), 'utf8')) }))
  .filter(({ set }) => set.kind === 'ApplicationSet');

let plane: ControlPlane;
beforeAll(async () => {
  plane = await startControlPlane();
  await plane.createNamespace('argocd');
});
afterAll(() => plane?.stop());

// The stand-in CRDs accept any field.
const testWithRealCrds = process.env.ARGOCD_CRDS ? test : test.skip;

testWithRealCrds.each(examples)("$file is stored as it is written, under Argo CD's CRD", async ({ set }) => {
  const stored = await plane.must('POST', SETS, set);
  expect(stored.spec).toEqual(set.spec);
  expect(stored.metadata.annotations).toEqual(set.metadata.annotations);
});

testWithRealCrds('a misspelt field would be refused', async () => {
  const set = structuredClone(examples[0].set);
  set.spec.template.spec.syncPolicy.syncOption = [];
  const { status, body } = await plane.request('POST', SETS, set);
  expect([status, body.message]).toEqual([400, expect.stringContaining('unknown field')]);
});
