import { readFileSync } from 'node:fs';
import { runInNewContext } from 'node:vm';
import { parse } from 'yaml';
import { commandAnswer } from '../../../server/contract/answers';
import { everywhere, install, installThen, push, TWO_WAVES, untilReasonIs, versions } from '../../scenarios/steps';
import { serveFleet, TOKENS, type ServedFleet } from './served-fleet';

const [STEP] = parse(/```yaml\n(.*?)```/s.exec(readFileSync('docs/pipelines.md', 'utf8'))[1]);
const MANUAL = { waves: TWO_WAVES, policy: { mode: 'manual' } };
const GATED = { waves: TWO_WAVES, settings: [{}, { approval: true }] };
const at = (version: string) => everywhere(TWO_WAVES, { version });

let world: ServedFleet;
beforeEach(async () => void (world = await serveFleet()));
afterEach(() => world.close());

/** The little of Kargo's expression language that the step uses is JavaScript too, but for `in`. */
const evaluate = (expression: string, names: object) =>
  runInNewContext(expression.replace(/([\w.]+) in (\[.*?\])/g, '$2.includes($1)'), names);

/** One run of the step, as Kargo's `http` step does it. */
async function runStep(promotion: string, commit: string, token = TOKENS.pipeline) {
  const { config } = STEP;
  const names = { ctx: { promotion }, outputs: { push: { commit } }, secret: () => ({ token }), quote: JSON.stringify };
  const fill = (text: string) => text.replace(/\$\{\{(.*?)\}\}/g, (_all, inner) => evaluate(inner, names));
  const answer = await fetch(config.url.replace('https://argocd.example.com', world.url).replace('/shop/', '/fleet/'), {
    method: config.method,
    headers: config.headers.map(({ name, value }) => [name, fill(value).replace('shop-dev', 'dev')]),
    body: fill(config.body),
  });
  const text = await answer.text();
  // Kargo keeps plain text as a string, and to take a field of a string is an error there.
  const isPlain = text !== '' && answer.headers.get('Content-Type').startsWith('text/plain');
  const response = { status: answer.status, body: isPlain ? null : JSON.parse(text || '{}') };
  if (answer.ok) expect(commandAnswer.parse(response.body)).toEqual(response.body);
  const [succeeds, fails] = [config.successExpression, config.failureExpression].map((each) =>
    evaluate(each, { response }),
  );
  const rollout = succeeds ? evaluate(config.outputs[0].fromExpression, { response }) : undefined;
  return { step: fails ? 'Failed' : succeeds ? 'Succeeded' : 'Running', rollout, ...response };
}

async function promote(...request: Parameters<typeof runStep>) {
  let last;
  await world.until('the step has ended', async () => (last = await runStep(...request)).step !== 'Running');
  return last;
}

async function candidate(promotion: string, version: string) {
  const commit = await world.commit(at(version));
  await runStep(promotion, commit);
  await world.untilCandidate(commit);
  return commit;
}

test('a promotion runs through a restart, succeeds, and stays that rollout after the next', async () => {
  const since = await installThen(world, MANUAL);
  const commit = await world.commit(at('v2'));
  expect(await runStep('prod.1', commit)).toMatchObject({
    step: 'Running',
    body: { phase: 'Preparing', changed: true },
  });
  await world.stopBackend();
  expect(await runStep('prod.1', commit)).toMatchObject({ step: 'Running', status: 502 });
  await world.startBackend();
  expect(await promote('prod.1', commit)).toMatchObject({ step: 'Succeeded', rollout: 'fleet-2' });
  expect(await versions(world, TWO_WAVES)).toEqual(['v2', 'v2']);

  await promote('prod.2', await world.commit(at('v3')));
  await world.pause(true);
  expect(await runStep('prod.1', commit)).toMatchObject({ step: 'Succeeded', rollout: 'fleet-2' });
  expect(await since.phases()).toEqual(['Succeeded', 'Succeeded']);
});

test('a late promotion of an older commit takes nothing back, even with override', async () => {
  const since = await installThen(world, MANUAL);
  const older = await world.commit(at('v2'));
  await promote('prod.1', await world.commit(at('v3')));
  expect(await promote('prod.2', older)).toMatchObject({ step: 'Succeeded', rollout: 'fleet-2' });
  expect(await promote('prod.3', older, TOKENS.admin)).toMatchObject({ step: 'Succeeded', rollout: 'fleet-2' });
  expect(await versions(world, TWO_WAVES)).toEqual(['v3', 'v3']);
  expect(await since.phases()).toEqual(['Succeeded']);
});

test('a promotion that another push has overtaken rolls out the head of an automatic set', async () => {
  await install(world, { waves: TWO_WAVES });
  const commit = await world.commit(at('v2'));
  await world.commit({ prod: { version: 'v3' } });
  expect(await promote('prod.1', commit)).toMatchObject({ step: 'Succeeded', rollout: 'fleet-2' });
  expect(await versions(world, TWO_WAVES)).toEqual(['v2', 'v3']);
});

test('on a manual set it waits until someone starts the later commit', async () => {
  const since = await installThen(world, MANUAL);
  const commit = await world.commit(at('v2'));
  const later = await world.commit(at('v3'));
  expect(await runStep('prod.1', commit)).toMatchObject({ step: 'Running', body: { phase: 'Waiting' } });
  expect(await since.phases()).toEqual([]);
  await runStep('prod.2', later);
  expect(await promote('prod.1', commit)).toMatchObject({ step: 'Succeeded', rollout: 'fleet-2' });
});

test.each([
  ['fails its hook', { hook: 'fails' }, 'The sync of dev failed'],
  ['does not render', { flaw: 'unrenderable' }, 'cannot compare dev'],
])('a commit that %s fails the step, and is not tried again', async (_what, flaw, cause) => {
  const since = await installThen(world, MANUAL);
  const commit = await world.commit({ dev: { version: 'v2', ...flaw } });
  const failed = {
    step: 'Failed',
    body: { phase: 'Failed', rollout: 'fleet-2', message: expect.stringContaining(cause) },
  };
  expect(await promote('prod.1', commit)).toMatchObject(failed);
  expect(await runStep('prod.1', commit)).toMatchObject(failed);
  expect(await since.phases()).toEqual(['Failed']);
});

test('a rollout that supersedes its own answers in its place', async () => {
  const since = await installThen(world, GATED);
  const commit = await push(world, at('v2'));
  await untilReasonIs(world, 'AwaitingApproval');
  const run = () => runStep('prod.1', commit, TOKENS.admin);
  expect(await run()).toMatchObject({ step: 'Running', body: { phase: 'Waiting', changed: false } });
  await world.untilCandidate(await push(world, at('v3')));
  expect(await run()).toMatchObject({ step: 'Running', body: { phase: 'Waiting', rollout: 'fleet-2' } });
  await world.untilCandidate(await push(world, at('v4')));
  await world.hold('prod');
  await world.cli('approve');
  await since.ends('Superseded');
  await since.ends('Superseded', 2);
  expect(await run()).toMatchObject({ step: 'Running', body: { rollout: 'fleet-4' } });
  await world.release('prod');
  expect(await promote('prod.1', commit)).toMatchObject({ step: 'Succeeded', rollout: 'fleet-4' });
});

test('of three commits in flight, each step gets the outcome of its own', async () => {
  await installThen(world, GATED);
  const [kept, rejected] = [await candidate('prod.1', 'v2'), await candidate('prod.2', 'v3')];
  const bad = await world.commit({ dev: { version: 'v4', hook: 'fails' } });
  expect(await promote('prod.3', bad)).toMatchObject({ step: 'Failed', body: { rollout: 'fleet-4' } });
  await world.cli('reject --rollout fleet-3 -m no');
  expect(await runStep('prod.2', rejected)).toMatchObject({ step: 'Failed', body: { phase: 'Aborted' } });
  for (const key of ['prod.1', 'late'])
    expect(await runStep(key, kept)).toMatchObject({ step: 'Running', body: { phase: 'Waiting', rollout: 'fleet-2' } });
  await world.cli('approve');
  expect(await promote('prod.1', kept)).toMatchObject({ step: 'Succeeded', rollout: 'fleet-2' });
});

test.each([
  ['a rollback', () => 'rollback'],
  ['a start at an older revision', (older) => `sync --exact --revision ${older}`],
])('%s that supersedes its rollout fails the step', async (_what, line) => {
  const since = await installThen(world, { ...GATED, ...MANUAL });
  const commit = await world.commit(at('v2'));
  await runStep('prod.1', commit);
  await untilReasonIs(world, 'AwaitingApproval');
  await world.cli(`${line(since.r1)} --wait`);
  expect(await runStep('prod.1', commit)).toMatchObject({ step: 'Failed', body: { phase: 'Superseded' } });
});

test('a rollout that had ended before the first request keeps answering for it, and does not change', async () => {
  const since = await install(world, { waves: TWO_WAVES });
  const commit = await push(world, at('v2'));
  await since.ends('Succeeded');
  const stored = (await world.rollouts()).at(-1);
  expect(await runStep('prod.1', commit)).toMatchObject({ step: 'Succeeded', rollout: 'fleet-2' });
  expect((await world.rollouts()).at(-1)).toEqual(stored);
  await push(world, at('v3'));
  await since.ends('Succeeded', 2);
  expect(await runStep('prod.1', commit, TOKENS.admin)).toMatchObject({ step: 'Succeeded', rollout: 'fleet-2' });
});

test('a queued request that an abort drops does not take the success of the rollout that gets its name', async () => {
  await installThen(world, MANUAL);
  await runStep('prod.1', await world.commit({ dev: { version: 'v2', hook: 'hangs' } }));
  await untilReasonIs(world, 'Syncing');
  const commit = await world.commit({ prod: { version: 'v3' } });
  expect((await runStep('prod.2', commit)).body).toMatchObject({
    phase: 'Preparing',
    rollout: 'fleet-3',
    queued: true,
  });
  const waiting = world.cli('wait --rollout fleet-3');
  await world.until('it waits', () => waiting.soFar.stdout.includes('yet to open'));
  for (const line of ['abort', 'resume', 'hold dev']) await world.cli(line);
  expect((await world.cli('sync')).stdout).toBe('Started fleet-3.\n');
  expect(await runStep('prod.2', commit)).toMatchObject({
    step: 'Failed',
    body: { phase: 'Aborted', rollout: 'fleet-2' },
  });
  expect(await waiting).toMatchObject({ exit: 1, stderr: expect.stringContaining('fleet-3 never opened') });
});

test('a key that comes back with another commit, a pause and a bad token each fail the step', async () => {
  await installThen(world, MANUAL);
  await promote('prod.1', await world.commit(at('v2')));
  const commit = await world.commit(at('v3'));
  const refusal = (cause: string) => ({
    step: 'Failed',
    body: { phase: 'Refused', message: expect.stringContaining(cause) },
  });
  expect(await runStep('prod.1', commit)).toMatchObject(refusal('key of its own'));
  await world.pause(true);
  expect(await runStep('prod.2', commit)).toMatchObject(refusal('paused'));
  expect(await runStep('prod.2', commit, 'expired')).toMatchObject({ step: 'Failed', status: 401 });
});
