import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { everywhere, install, installThen, push, TWO_WAVES, versions } from '../scenarios/steps';
import { eventually } from '../support/eventually';
import { type Argocd, startArgocd } from '../support/real/argocd';
import { type ArgocdWorld, createArgocdWorld } from '../support/real/world';

const AUTO = { waves: TWO_WAVES };
const MANUAL = { ...AUTO, policy: { mode: 'manual' } };
const at = (version: string) => everywhere(TWO_WAVES, { version });

let argocd: Argocd;
let world: ArgocdWorld;
let home: string;
/** `ci` has the lines that the docs give it, and `strong` has override as well. */
const tokens: Record<string, string> = {};

beforeAll(async () => {
  argocd = await startArgocd();
  for (const user of ['ci', 'strong']) tokens[user] = await argocd.addUser(user);
});
afterAll(() => argocd?.stop());

beforeEach(async () => {
  world = await createArgocdWorld(argocd);
  home = mkdtempSync(join(argocd.controlPlane.folder, 'job-'));
});
afterEach(() => world?.close());

function run(program: string, args: string[], cwd: string, more: object = {}) {
  const env = { HOME: home, PATH: dirname(argocd.programs.git), GIT_CEILING_DIRECTORIES: dirname(home), ...more };
  return new Promise<{ exit: unknown; stdout: string; stderr: string }>((done) =>
    execFile(program, args, { cwd, env, timeout: 90_000 }, (error, stdout, stderr) =>
      done({ exit: error ? error.code : 0, stdout, stderr }),
    ),
  );
}

function waves(line: string, { user = 'ci', cwd = home, env = {} } = {}) {
  const [verb, ...rest] = line.split(' ');
  const args = [resolve('dist/argocd-waves.cjs'), verb, `${world.prefix}fleet`, ...rest, '--config-dir', home];
  return run(process.execPath, args, cwd, { ARGOCD_SERVER: argocd.url, ARGOCD_AUTH_TOKEN: tokens[user], ...env });
}

async function admitPipelines() {
  const documented = /```csv\n(.*?)```/s.exec(readFileSync('docs/pipelines.md', 'utf8'))[1];
  const strong = `${documented.replaceAll(' ci,', ' strong,')}p, strong, applications, override, shop/*, allow\n`;
  const others = 'p, role:readonly, extensions, invoke, waves, allow';
  await argocd.setPolicy({ 'policy.csv': (documented + strong).replaceAll('shop', `${world.prefix}fleet`) + others });
  await eventually('the backend to have the policy', async () => (await waves('status')).exit === 0);
}

/** A job's checkout of the present head, as shallow as CI systems make it. */
async function checkout() {
  const cwd = mkdtempSync(join(home, 'checkout-'));
  expect((await run(argocd.programs.git, ['clone', '--depth=1', world.repositoryUrl, '.'], cwd)).exit).toBe(0);
  return { cwd };
}

const DONE = { exit: 0, stdout: expect.stringContaining('Done.'), stderr: '' };

test('sync --revision ends well when someone else has pushed since', async () => {
  const since = await install(world, AUTO);
  await admitPipelines();
  const own = await world.commit(at('v2'));
  const job = await checkout();
  await world.commit({ prod: { version: 'v3' } });
  expect(await waves(`sync --revision ${own} --wait --timeout 60`, job)).toMatchObject(DONE);
  expect(await versions(world, TWO_WAVES)).toEqual(['v2', 'v3']);
  expect(await since.phases()).toEqual(['Succeeded']);
});

test('wait --revision ends with a later commit, and for one that changes nothing', async () => {
  const since = await install(world, AUTO);
  await admitPipelines();
  const own = await world.commit(at('v2'));
  await push(world, { prod: { version: 'v3' } });
  expect(await waves(`wait --revision ${own} --timeout 30`)).toMatchObject(DONE);
  expect(await versions(world, TWO_WAVES)).toEqual(['v2', 'v3']);

  const readme = await world.commitUnrelated();
  await world.commitUnrelated();
  await world.poll();
  expect(await waves(`wait --revision ${readme} --timeout 30`)).toMatchObject(DONE);
  expect(await since.phases()).toEqual(['Succeeded']);
});

test('a late job with override takes nothing back, unless it has --exact', async () => {
  await installThen(world, MANUAL);
  await admitPipelines();
  const own = await world.commit(at('v2'));
  const job = { ...(await checkout()), user: 'strong' };
  expect(await waves(`sync --revision ${await world.commit(at('v3'))} --wait`)).toMatchObject(DONE);
  expect(await waves(`sync --revision ${own} --wait`, job)).toMatchObject(DONE);
  expect(await versions(world, TWO_WAVES)).toEqual(['v3', 'v3']);

  const refused = await waves(`sync --exact --revision ${own} --wait`);
  expect(refused).toMatchObject({ exit: 4, stderr: expect.stringContaining('override') });
  expect(await waves(`sync --exact --revision ${own} --wait`, job)).toMatchObject(DONE);
  expect(await versions(world, TWO_WAVES)).toEqual(['v2', 'v2']);
});

test('a commit that is mistyped, or in the repository but not on the branch, never succeeds', async () => {
  const since = await install(world, AUTO);
  await admitPipelines();
  const aside = await world.commit(at('v9'));
  const job = await checkout();
  await world.reset(since.r1);
  expect(await waves(`sync --revision ${await world.commit(at('v2'))} --wait`)).toMatchObject(DONE);
  for (const revision of [aside, 'f'.repeat(40)]) {
    expect(await waves(`sync --revision ${revision} --wait`, { ...job, user: 'strong' })).toMatchObject({
      exit: 4,
      stderr: expect.stringContaining(`${revision} is not on HEAD of`),
    });
    expect((await waves(`wait --revision ${revision} --timeout 4`, job)).exit).toBe(3);
  }
  expect(await waves(`sync --revision ${aside} --wait`, { env: { PATH: home } })).toMatchObject({
    exit: 4,
    stderr: expect.stringContaining('git is not installed'),
  });
  expect(await since.phases()).toEqual(['Succeeded']);
});

test('with the source hydrator, a pipeline names and waits for its dry commit', async () => {
  await install(world, { ...AUTO, sources: 'hydrated' });
  await admitPipelines();
  await world.commit(at('v2'));
  expect(await waves('sync --wait --timeout 60')).toMatchObject(DONE);
  expect(await versions(world, TWO_WAVES)).toEqual(['v2', 'v2']);

  const own = await world.commit(at('v3'));
  const job = await checkout();
  const head = await world.commit({ prod: { version: 'v4' } });
  expect(await waves(`sync --revision ${own} --wait --timeout 60`, job)).toMatchObject(DONE);
  expect(await versions(world, TWO_WAVES)).toEqual(['v3', 'v4']);
  for (const line of [`wait --revision ${own}`, `sync --revision ${head}`]) {
    const { stdout } = await waves(`${line} --timeout 30 -o json`, job);
    expect(JSON.parse(stdout)).toMatchObject({ outcome: 'succeeded', pins: [{ revision: head }] });
  }
  expect(await world.rollouts()).toHaveLength(3);
});
