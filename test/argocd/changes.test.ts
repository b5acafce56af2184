import { execFile } from 'node:child_process';
import { stringify } from 'yaml';
import { everywhere, installThen, pushUnrelated, untilGenerated, untilReasonIs, versions } from '../scenarios/steps';
import { summaryOf } from '../support/browser';
import { chartFiles, IMAGE } from '../support/real/chart';
import { type ArgocdUi, expectAccessible, startArgocdUi, tabOf } from '../support/real/ui';
import { type ArgocdWorld, createArgocdWorld } from '../support/real/world';

const WAVES = [['dev'], ['prod-eu', 'prod-us']];
const PROD = WAVES[1];
const GATED = { waves: WAVES, settings: [{ name: 'dev' }, { name: 'prod', approval: true }] };
const POLICY = `p, role:readonly, extensions, invoke, waves, allow
g, operator, role:admin
g, viewer, role:readonly
p, europe, extensions, invoke, waves, allow
p, europe, applications, get, */*-eu, allow`;
const PASSWORDS = ['first-password', 'second-password'];
const SECRETS = new RegExp(PASSWORDS.flatMap((each) => [each, btoa(each).replace(/=+$/, '')]).join('|'));

let ui: ArgocdUi, world: ArgocdWorld;

beforeAll(async () => {
  ui = await startArgocdUi(POLICY, { operator: {}, viewer: {}, europe: {} });
}, 400_000);
afterAll(() => ui?.stop());
beforeEach(async () => void (world = await createArgocdWorld(ui.argocd)));
afterEach(async () => {
  await ui.closePages();
  await world.close();
});

async function waves(args: string[], user = 'viewer') {
  const { folder } = ui.argocd.controlPlane;
  const env = { HOME: folder, ARGOCD_SERVER: ui.argocd.url, ARGOCD_AUTH_TOKEN: ui.tokens[user] };
  const line = ['dist/argocd-waves.cjs', 'diff', `${world.prefix}fleet`, ...args, '--config-dir', folder];
  const [exit, output] = await new Promise<[unknown, string]>((done) =>
    execFile(process.execPath, line, { env }, (error, stdout) => done([error?.code ?? 0, stdout])),
  );
  expect(output).not.toMatch(SECRETS);
  return { exit, text: output.replaceAll(world.prefix, '') };
}

/** `changed` has the changed lines of each diff, by its kind. */
async function diff(args: string[] = [], user?: string) {
  const { exit, text } = await waves([...args, '-o', 'json'], user);
  const answer = JSON.parse(text);
  const linesOf = ({ hunks }) =>
    hunks.flatMap(({ lines }) =>
      lines.filter((line) => line[0] !== ' ').map((line) => line.replace(/^(.)[ -]*/, '$1')),
    );
  const changed = answer.diffs?.map((each) => [each.kind, each.applications, ...linesOf(each)]);
  return { exit, ...answer, changed, codes: answer.notes?.map(({ code }) => code) };
}

async function dialogOf(user: string, theme: string, opener: 'Approve prod' | 'View changes') {
  const page = await ui.visit(user, tabOf(`${world.prefix}fleet`), { theme });
  await (opener === 'Approve prod' ? summaryOf(page) : page).getByRole('button', { name: opener }).click();
  const changes = page.getByRole('region', { name: 'Changes' });
  await changes
    .getByRole('status')
    .getByText(/Application/)
    .waitFor();
  return { page, changes };
}

const untilCandidate = (revision: string) =>
  world.until(`${revision} waits for an approval`, async () =>
    (await world.view()).inFlight.some(
      ({ pins, resolution }) => pins.some((pin) => pin.revision === revision) && resolution?.action === 'approve',
    ),
  );

const newImage = (from, to) => [`-image: ${IMAGE}:${from}`, `+image: ${IMAGE}:${to}`];

function commit(version: string, password: string): Promise<string> {
  const secret = {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: '{{ .Release.Name }}' },
    stringData: { password, user: 'shop' },
  };
  const files = Object.entries({ ...chartFiles({ version }), 'templates/secret.yaml': stringify(secret) });
  return world.commitFiles(
    Object.fromEntries(WAVES.flat().flatMap((name) => files.map(([path, text]) => [`${name}/${path}`, text]))),
  );
}

test('Git: two candidates, a masked Secret, users with fewer rights, and an outage', async () => {
  await commit('v1', PASSWORDS[0]);
  const { r1 } = await installThen(world, GATED, {});
  const commits = [];
  for (const [version, password] of [
    ['v2', PASSWORDS[0]],
    ['v3', PASSWORDS[1]],
  ]) {
    commits.unshift(await commit(version, password));
    await world.poll();
    await untilCandidate(commits[0]);
  }

  const facts = { author: 'tests <tests@example.invalid>', subject: 'Change', date: expect.stringMatching(/Z$/) };
  expect(await diff()).toMatchObject({
    exit: 0,
    sources: [{ from: [{ revision: r1 }], commits: commits.map((revision) => ({ revision, ...facts })) }],
    images: [{ from: `${IMAGE}:v1`, to: `${IMAGE}:v3`, applications: PROD }],
    changed: [
      ['Deployment', PROD, ...newImage('v1', 'v3')],
      ['Secret', PROD, '-password: "++++++++++++"', '+password: "++++++++"'],
    ],
    codes: [],
  });
  expect(await diff(['--revision', commits[1]])).toMatchObject({
    changed: [['Deployment', PROD, ...newImage('v1', 'v2')]],
    codes: ['changed-since', 'secrets-unknown'],
  });
  const partial = await waves([], 'europe');
  expect(partial).toEqual({ exit: 4, text: expect.stringMatching(/Not shown: 1 Application.*Deployment prod-eu/s) });
  expect(partial.text).not.toContain('prod-us');

  for (const theme of ['light', 'dark']) {
    for (const [user, opener] of [
      ['operator', 'Approve prod'],
      ['viewer', 'View changes'],
    ] as const) {
      const { page, changes } = await dialogOf(user, theme, opener);
      await changes.getByText('tests, ').nth(1).waitFor();
      const text = await changes.textContent();
      expect(text).toMatch(/2 of 2 Applications would change.*app v1 → v3.*Deployment.*Secret.*values masked/s);
      expect(text).not.toMatch(SECRETS);
      expect(
        await page
          .getByRole('dialog')
          .getByRole('button', { name: /^Approve/ })
          .isEnabled(),
      ).toBe(user === 'operator');
      await expectAccessible(page, `changes-${user}-${theme}`);
      await ui.closePages();
    }
  }

  await world.act({ action: 'pause' });
  await commit('v1', PASSWORDS[0]);
  await world.poll();
  expect((await diff()).codes).toContain('dropped-since');
  await commit('v3', PASSWORDS[1]);
  await world.poll();
  await world.act({ action: 'resume' });
  await untilCandidate(commits[0]);

  const end = await world.interrupt('repoServer');
  try {
    expect(await diff()).toMatchObject({
      exit: 4,
      failures: [{ cause: expect.stringContaining('connection refused'), applications: PROD }],
    });
    const { page, changes } = await dialogOf('operator', 'light', 'Approve prod');
    expect(await changes.textContent()).toMatch(/2 Applications could not be compared.*connection refused/s);
    await expectAccessible(page, 'changes-outage');
    await page.getByRole('dialog').locator('[type=submit]').click();
    await page.getByRole('dialog').waitFor({ state: 'detached' });
  } finally {
    await end();
  }
  await world.poll();
  await world.until('prod has what was shown', async () => (await versions(world, [PROD])).join() === 'v3,v3', 120);
}, 900_000);

test('a Helm chart with values from Git', async () => {
  await world.publishChart('1.0.0', { version: 'v1' });
  await installThen(world, { ...GATED, sources: 'chartRange' });
  await world.publishChart('1.1.0', { version: 'v2', extra: true });
  const values = await world.commitValue('large');
  await world.poll();
  await untilCandidate('1.1.0');
  await untilCandidate(values);
  const expected = {
    exit: 0,
    sources: [
      { chart: 'app', from: [{ revision: '1.0.0' }], to: '1.1.0' },
      { to: values, commits: [{ subject: 'Change' }] },
    ],
    changed: [
      [
        'ConfigMap',
        PROD,
        '+apiVersion: v1',
        '+data:',
        '+key: value',
        '+kind: ConfigMap',
        '+metadata:',
        '+name: prod-eu-extra',
      ],
      ['Deployment', PROD, '-value: v0', '+value: large', ...newImage('v1', 'v2')],
    ],
  };
  expect(await diff()).toMatchObject({ ...expected, codes: [] });
  const { page, changes } = await dialogOf('operator', 'dark', 'Approve prod');
  expect(await changes.textContent()).toMatch(/app @ 1.x 1.0.0 → 1.1.0.*values @ main/s);
  await expectAccessible(page, 'changes-helm');

  // Each source is rendered at the candidate's revision, and not at its head.
  await world.publishChart('1.2.0', { version: 'v3' });
  await world.commitValue('huge');
  await world.poll();
  expect(await diff(['--revision', values])).toMatchObject({ ...expected, codes: ['changed-since'] });
}, 600_000);

test('a change of the template, before and after the branch moves on', async () => {
  await installThen(world, { ...GATED, parameter: 'blue' });
  await world.apply({ ...GATED, parameter: 'green' });
  await untilReasonIs(world, 'AwaitingApproval');
  const expected = {
    exit: 0,
    changed: [
      ['Application', PROD, '-value: blue', '+value: green'],
      ['Deployment', PROD, '-parameter: blue', '+parameter: green'],
    ],
    codes: ['spec-changed'],
  };
  expect(await diff()).toMatchObject(expected);
  await expectAccessible((await dialogOf('viewer', 'light', 'View changes')).page, 'changes-template');
  await world.act({ action: 'pause' });
  await pushUnrelated(world);
  expect(await diff()).toMatchObject(expected);
}, 600_000);

test('the source hydrator', async () => {
  const fleet = { ...GATED, sources: 'hydrated' } as const;
  await world.commit(everywhere(WAVES, { version: 'v1' }));
  await world.apply({ ...fleet, managed: false });
  await untilGenerated(world, WAVES);
  await world.hydrate(...WAVES.flat());
  const { r1 } = await installThen(world, fleet, {});
  const commits = [];
  for (const version of ['v2', 'v3']) {
    commits.unshift(await world.commit(everywhere(WAVES, { version })));
    await world.hydrate(...WAVES.flat());
    await untilCandidate(commits[0]);
  }
  expect(await diff()).toMatchObject({
    exit: 0,
    sources: [{ from: [{ revision: r1 }], commits: commits.map((revision) => ({ revision, subject: 'Change' })) }],
    changed: [['Deployment', PROD, ...newImage('v1', 'v3')]],
    codes: ['hydrated'],
  });
  expect(await diff(['--revision', commits[1]])).toMatchObject({
    changed: [['Deployment', PROD, ...newImage('v1', 'v2')]],
    codes: ['changed-since', 'hydrated'],
  });
}, 600_000);
