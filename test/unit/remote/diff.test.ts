import { at as inLanes, installLanes, SERVICES } from '../../scenarios/lanes';
import { everywhere, installThen, push, untilGenerated, untilReasonIs } from '../../scenarios/steps';
import { byService } from '../../support/fleet-sets';
import { serveFleet, type ServedFleet } from './served-fleet';

const WAVES = [['dev'], ['prod-eu', 'prod-us']];
const GATED = { waves: WAVES, settings: [{ name: 'first' }, { name: 'second', approval: true }] };
const IMAGE = 'registry.example.com/app';
const at = (version: string) => everywhere(WAVES, { version });
const short = (commit: string) => commit.slice(0, 8);

let world: ServedFleet;
beforeEach(async () => void (world = await serveFleet()));
afterEach(() => world.close());

async function candidate(changes) {
  const commit = await push(world, changes);
  await world.untilCandidate(commit);
  return commit;
}

async function diff(line = '', options = {}) {
  const { exit, stdout } = await world.cli(`diff -o json ${line}`.trim(), options);
  return { exit, ...JSON.parse(stdout) };
}

const imageOf = (from, to, applications = WAVES[1]) => [
  { from: `${IMAGE}:${from}`, to: `${IMAGE}:${to}`, applications },
];

test('a reader sees what approve would approve, an older candidate, and that the branch has changed or dropped it', async () => {
  const { r1 } = await installThen(world, GATED);
  expect(await diff()).toMatchObject({ exit: 4, phase: 'Refused', code: 'rollout-not-found' });
  const r2 = await candidate(at('v2'));
  const r3 = await candidate(at('v3'));

  const { exit, stdout, stderr } = await world.cli('diff', { user: 'reader' });
  expect([exit, stderr]).toEqual([0, '']);
  expect(stdout.replace(/\S+Z {2}\S+ +/g, 'WHEN WHO ').replace(/\S+\.git/, 'URL')).toBe(`What fleet-3 changes in second
2 of 2 Applications would change.

REVISIONS
  URL @ main
    ${short(r1)}..${short(r3)}
    ${short(r3)}  WHEN WHO Release v3
    ${short(r2)}  WHEN WHO Release v2
  These are the commits that rollouts were opened for. Others may lie between them.

IMAGES
  ${IMAGE} v1 → v3  prod-eu, prod-us

MANIFESTS
Deployment prod-eu  in prod-eu, prod-us
@@ spec.template.spec.containers[app].image
         app: prod-eu
     spec:
       containers:
-        - image: ${IMAGE}:v1
+        - image: ${IMAGE}:v3
           name: app
           ports:
             - containerPort: 8080
`);

  const older = await diff('--rollout fleet-2');
  expect(older).toMatchObject({
    exit: 0,
    phase: 'Waiting',
    rollout: 'fleet-2',
    wave: 'second',
    complete: true,
    images: imageOf('v1', 'v2'),
    notes: [{ code: 'changed-since' }],
  });
  expect(await diff(`--revision ${short(r2)}`)).toEqual(older);
  expect(await diff('--wave first')).toMatchObject({ rollout: 'fleet-3', unchanged: ['dev'], diffs: [], sources: [] });
  expect(await diff('--wave third')).toMatchObject({ exit: 2, code: 'wave-not-found' });
  expect(await diff('--rollout fleet-1')).toMatchObject({
    exit: 4,
    message: expect.stringContaining('neither open nor the latest'),
  });

  // Otherwise the revert would supersede the candidates.
  await world.cli('pause');
  await push(world, { 'prod-eu': { version: 'v1' } });
  expect((await diff('--rollout fleet-3')).notes).toEqual([{ code: 'dropped-since', applications: ['prod-eu'] }]);
});

test('in an outage of the repo server it says why, and exits with 4', async () => {
  await installThen(world, GATED);
  await candidate(at('v2'));
  world.stage.argocd.repoServer.outage = 'repoServer';
  expect(await world.cli('diff')).toMatchObject({
    exit: 4,
    stdout: expect.stringMatching(
      /2 Applications could not be compared.*NOT COMPARED\n {2}prod-eu, prod-us\n.*connection refused/s,
    ),
    stderr: 'The diff is not of the whole wave. An approval does not need it to be.\n',
  });
  expect(await world.cli('approve')).toMatchObject({ exit: 0 });
});

test('a held Application has no part, and a new one is compared with what is live', async () => {
  await installThen(world, GATED);
  await world.cli('hold prod-us');
  await candidate(at('v2'));
  expect(await diff()).toMatchObject({ total: 1, images: imageOf('v1', 'v2', ['prod-eu']) });
  await world.cli('approve');
  await world.until('it has ended', async () => (await world.view()).inFlight.length === 0);

  await world.commit({ 'prod-new': { version: 'v2' } });
  await world.apply({ ...GATED, waves: [WAVES[0], [...WAVES[1], 'prod-new']] });
  await untilReasonIs(world, 'AwaitingApproval');
  expect(await diff()).toMatchObject({
    diffs: [{ name: 'prod-new', change: 'added' }],
    notes: [{ code: 'never-synced', applications: ['prod-new'] }],
  });
});

test('a change of the template has the diff of the spec, and of the live resources', async () => {
  await installThen(world, { ...GATED, parameter: 'blue' });
  await world.apply({ ...GATED, parameter: 'green' });
  await untilReasonIs(world, 'AwaitingApproval');
  expect((await world.cli('diff')).stdout).toMatch(
    /The spec has changed.*The spec of prod-eu {2}in prod-eu, prod-us.*- +value: blue\n\+ +value: green.*Deployment prod-eu \(against live\).*- +value: blue\n\+ +value: green/s,
  );
});

test('a chart and a values file each have their revisions', async () => {
  await world.publishChart('1.0.0', { version: 'v1' });
  await installThen(world, { ...GATED, sources: 'chartRange' });
  await world.publishChart('1.1.0', { version: 'v2' });
  const values = await world.commitValue('large');
  await world.poll();
  await world.untilCandidate('1.1.0');
  const { sources, images, diffs } = await diff();
  expect(sources).toMatchObject([
    { chart: 'app', from: [{ revision: '1.0.0' }], to: '1.1.0' },
    { to: values, commits: [{ subject: 'Change the values' }] },
  ]);
  expect(images).toEqual(imageOf('v1', 'v2'));
  expect(diffs[0].hunks[0].lines).toContainEqual(expect.stringMatching(/^\+ +value: large$/));
});

test('with the hydrator the commits are the dry ones, for an older candidate too', async () => {
  const fleet = { ...GATED, sources: 'hydrated' } as const;
  await world.commit(at('v1'));
  await world.apply({ ...fleet, managed: false });
  await untilGenerated(world, WAVES);
  await world.hydrate(...WAVES.flat());
  const { r1 } = await installThen(world, fleet, {});
  const commits = [];
  for (const version of ['v2', 'v3']) {
    commits.push(await world.commit(at(version)));
    await world.hydrate(...WAVES.flat());
    await world.untilCandidate(commits.at(-1));
  }
  expect(await diff()).toMatchObject({
    sources: [{ from: [{ revision: r1 }], commits: [{ subject: 'Release v3' }, { subject: 'Release v2' }] }],
    images: imageOf('v1', 'v3'),
  });
  expect(await diff(`--revision ${commits[0]}`)).toMatchObject({
    images: imageOf('v1', 'v2'),
    notes: [{ code: 'changed-since' }, { code: 'hydrated' }],
  });
});

test('of a set with lanes, it is of one', async () => {
  await installLanes(world, { ...byService(SERVICES), settings: GATED.settings });
  await push(world, inLanes('v2'));
  await world.until('both ask', async () => (await world.view()).lanes.every(({ resolution }) => resolution));
  expect(await diff()).toMatchObject({ exit: 2, code: 'lane-needed' });
  const web = await diff('--lane web');
  expect(web).toMatchObject({ lane: 'web', images: imageOf('v1', 'v2', ['web-prod']) });
  expect(await diff(`--rollout ${web.rollout}`)).toEqual(web);
});

test('of a group, it has the Applications of every set', async () => {
  const policy = { group: { name: 'shop', sets: 2 } };
  const other = [['cdn-dev'], ['cdn-prod']];
  await world.commit({ ...at('v1'), ...everywhere(other, { version: 'v1' }) });
  await world.set('cdn').apply({ ...GATED, waves: other, policy });
  await world.apply({ ...GATED, policy });
  await untilReasonIs(world, 'AwaitingApproval');
  expect(await diff()).toMatchObject({
    exit: 0,
    images: [{ to: `${IMAGE}:v1`, applications: ['cdn-prod', ...WAVES[1]] }],
  });
});
