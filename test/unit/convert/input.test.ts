import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command } from 'commander';
import { addConvertCommand } from '../../../server/cli/convert/convert';
import { planTexts } from '../plan/files';
import { rolling, yaml } from './sets';

const folder = mkdtempSync(join(tmpdir(), 'waves-input-'));
afterAll(() => rmSync(folder, { recursive: true }));
afterEach(() => jest.restoreAllMocks());

async function convert(text) {
  const file = join(folder, 'input');
  writeFileSync(file, text);
  const write = jest.spyOn(process.stdout, 'write').mockReturnValue(true);
  const program = new Command();
  addConvertCommand(program);
  await program.parseAsync(['convert', file, '-o', 'json'], { from: 'user' });
  return JSON.parse(write.mock.lastCall[0] as string);
}

const HEAD = 'apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata:\n  name: shop\n';
const RULES = 'argocd-waves.io/syncset: "- matches: .*"\n';

test.each([
  ['annotations too far left', `${HEAD}annotations:\n  ${RULES}`, /input:6: .*under "annotations"\. Indent/],
  ['Annotations', `${HEAD}  Annotations:\n    ${RULES}`, /input:6: .*Did you mean metadata\.annotations/],
  ['annotation', `${HEAD}  annotation:\n    ${RULES}`, /input:6: .*Did you mean metadata\.annotations/],
  [
    'the annotation beside annotations',
    `${HEAD}  annotations:\n  ${RULES}`,
    /input:6: .*under "metadata".*indented further/,
  ],
  ['the annotation at the margin', `${HEAD}  annotations:\n${RULES}`, /input:6: .*at the top level/],
  [
    'the annotation among labels',
    `${HEAD}  labels:\n    argocd-waves.io/policy: x\n`,
    /input:6: .*under "metadata.labels"/,
  ],
  ['annotations in the spec', `${HEAD}spec:\n  annotations:\n    ${RULES}`, /input:7: .*under "spec.annotations"/],
  ['Applicationset', HEAD.replace('ApplicationSet', 'Applicationset'), /input:1: .*Did you mean ApplicationSet/],
  ['Progressivesync', `${HEAD}---\nkind: Progressivesync\n`, /input:6: .*Did you mean ProgressiveSync/],
])('plan and convert name the same slip: %s', async (_name, text, message) => {
  expect(() => planTexts(text)).toThrow(message);
  await expect(convert(text)).rejects.toThrow(message);
});

describe('what the argocd command prints, which has no kind', () => {
  const { metadata, spec } = rolling();
  const set = { metadata, spec: { generators: [{ clusters: {} }], ...spec }, status: {} };

  test.each([
    ['a list', yaml([set])],
    ['a list in JSON', JSON.stringify([set], null, 2)],
    ['one set', yaml(set)],
    ['the API’s list', JSON.stringify({ metadata: {}, items: [set] })],
  ])('is converted: %s', async (_name, text) => {
    const { sets, files } = await convert(text);
    expect(sets).toEqual((await convert(yaml(rolling()))).sets);
    expect(planTexts(files[0].text)).toMatchObject([{ name: 'shop', managed: true }]);
  });

  test('is planned', () => {
    const ownerReferences = [{ kind: 'ApplicationSet', name: 'shop' }];
    const application = { metadata: { name: 'dev', ownerReferences }, spec: { project: 'default', destination: {} } };
    const [{ waves }] = planTexts(`${HEAD}  annotations:\n    ${RULES}`, yaml([application]));
    expect(waves.flatMap(({ placements }) => placements.map(({ member }) => member.name))).toEqual(['dev']);
  });
});
