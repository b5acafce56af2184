import { Gathering } from '../../../server/client/changes/gathering';
import { compareUrl } from '../../../server/client/commit-link';
import { Trouble } from '../../../server/client/trouble';
import { answerAbout, deployment, resource, type Rendering } from '../../support/rendering-argocd';

const [A, B, C, D] = ['a', 'b', 'c', 'd'].map((digit) => digit.repeat(40));
const STREAM = { repoURL: 'https://github.com/example/shop.git', targetRevision: 'main' };
const MASK = '++++++++';

const tagged = (name, revision) => [deployment(name, `app:${revision[0]}`)];

/** The Applications run A, and would get B. */
async function gather(
  world: Partial<Rendering> = {},
  {
    names = ['eu'],
    move = {},
    rollouts = [],
    intercept = (() => undefined) as (url: URL) => unknown,
    signal = new AbortController().signal,
  } = {},
) {
  const moves = names.map((name) => ({
    name,
    project: 'retail',
    runsInPart: false,
    sources: [{ stream: STREAM, from: A, to: B }],
    ...move,
  }));
  const proposal = {
    namespace: 'argocd',
    weight: 2,
    rollout: { name: 'shop-9', number: 9 },
    moves,
    hidden: 0,
    hasOthers: false,
  };
  const requests = [];
  let [open, mostOpen] = [0, 0];
  const send = async (path) => {
    requests.push(path);
    open++;
    if (path.includes('manifests')) mostOpen = Math.max(mostOpen, open);
    await Promise.resolve();
    open--;
    const url = new URL(path, 'http://argocd.invalid');
    const [status, json] =
      intercept(url) ?? answerAbout(url, { repoURL: STREAM.repoURL, runs: A, head: B, render: tagged, ...world });
    return { status, json, text: '' };
  };
  const history = async () => ({ rollouts, deeds: [] });
  const changes = await new Gathering(proposal).run({ send, history, concurrency: 3, signal });
  const changed = changes.diffs.map(({ hunks }) =>
    hunks.flatMap(({ lines }) => lines.filter((line) => line[0] !== ' ').map((line) => line.replace(/ +/, ' '))),
  );
  return { ...changes, changed, codes: changes.notes.map(({ code }) => code), requests, mostOpen };
}

describe('folding', () => {
  test('500 Applications with one change have one diff, and are asked about three at a time', async () => {
    const names = Array.from({ length: 500 }, (_, index) => `shop-${index}`);
    const render = (name, revision) => [
      deployment(name, `app:${revision[0]}`, { env: [{ name: 'SITE', value: name.toUpperCase() }] }),
    ];
    const { diffs, changed, images, done, requests, mostOpen } = await gather({ render }, { names });
    expect(diffs).toMatchObject([{ name: 'shop-0', hunks: [{ path: 'spec.template.spec.containers[app].image' }] }]);
    expect(changed).toEqual([['- image: app:a', '+ image: app:b']]);
    expect(images).toEqual([{ from: 'app:a', to: 'app:b', applications: names.toSorted() }]);
    expect([done, requests.length, mostOpen]).toEqual([500, 1501, 3]);
  });

  test.each([
    [
      'another value',
      (name) => ({ env: [{ name: 'LOG', value: name === 'us' ? 'debug' : 'warn' }] }),
      () => ({ env: [{ name: 'LOG', value: 'info' }] }),
    ],
    [
      'another variable',
      (name) => ({ env: [{ name: name === 'us' ? 'TLS' : 'LOG', value: 'off' }] }),
      (name) => ({ env: [{ name: name === 'us' ? 'TLS' : 'LOG', value: 'on' }] }),
    ],
    [
      'another place in a file',
      (name) => ({ file: `[${name === 'us' ? 'tls' : 'log'}]\noff\n` }),
      (name) => ({ file: `[${name === 'us' ? 'tls' : 'log'}]\non\n` }),
    ],
  ])('%s is not folded away', async (_case, after, before) => {
    const render = (name, revision) => [deployment(name, 'app', (revision === B ? after : before)(name))];
    const { diffs } = await gather({ render }, { names: ['us', 'eu', 'ap'] });
    expect(diffs.map(({ applications }) => applications)).toEqual([['ap', 'eu'], ['us']]);
  });

  test('what is added or removed is whole, and an Application without a change is named', async () => {
    const render = (name, revision) =>
      name === 'ap' ? [] : [resource('ConfigMap', `${name}-${revision[0]}`, { site: name })];
    const { diffs, changed, unchanged } = await gather({ render }, { names: ['us', 'eu', 'ap'] });
    expect(diffs).toMatchObject([
      { name: 'eu-a', change: 'removed', applications: ['eu', 'us'] },
      { name: 'eu-b', change: 'added', applications: ['eu', 'us'] },
    ]);
    expect(changed[1]).toEqual([
      '+apiVersion: v1',
      '+data:',
      '+ site: eu',
      '+kind: ConfigMap',
      '+metadata:',
      '+ name: eu-b',
    ]);
    expect(unchanged).toEqual(['ap']);
  });

  test('a file that is rewritten from end to end is shown as replaced', async () => {
    const file = (revision) => Array.from({ length: 20_000 }, (_, line) => `${revision[0]}${line}\n`).join('');
    const { changed } = await gather({
      render: (name, revision) => [resource('ConfigMap', name, { file: file(revision) })],
    });
    expect(changed[0]).toEqual(expect.arrayContaining(['- a19999', '+ b0', '+ b19999']));
  });
});

test('the image of a renamed resource is one change, or none', async () => {
  const render = (_name, revision) => [
    deployment(`migrate-${revision[0]}`, `registry:5000/migrate:${revision[0]}`),
    deployment(`test-${revision[0]}`, 'test:1'),
    ...(revision === B ? [deployment('cache', 'redis@sha256:abc')] : []),
  ];
  expect((await gather({ render })).images.map(({ from, to }) => [from, to])).toEqual([
    [undefined, 'redis@sha256:abc'],
    ['registry:5000/migrate:a', 'registry:5000/migrate:b'],
  ]);
});

describe('what two renderings cannot show', () => {
  const secret = (password) => resource('Secret', 'login', { password, user: MASK });
  const render = () => [secret(MASK)];

  test('a new value of a Secret comes from Argo CD’s own diff, masked', async () => {
    const { diffs, changed, codes } = await gather({ render, live: () => [[secret(`${MASK}++++`), secret(MASK)]] });
    expect(diffs).toMatchObject([{ kind: 'Secret', against: 'live' }]);
    expect(changed).toEqual([[`- password: "${MASK}++++"`, `+ password: "${MASK}"`]]);
    expect(codes).toEqual([]);
  });

  test('that diff is not taken for the candidate’s once the branch has moved, even while it is read', async () => {
    const live = () => [[secret(`${MASK}++++`), secret(MASK)]];
    expect(await gather({ render, live, head: C })).toMatchObject({ diffs: [], codes: ['secrets-unknown'] });
    let reads = 0;
    const edit = ({ status }) => void (status.sync.revision = reads++ === 0 ? B : C);
    expect(await gather({ render, live, edit })).toMatchObject({ diffs: [], codes: ['secrets-unknown'] });
  });

  test('a value that Argo CD has failed to mask is not shown', async () => {
    const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': '{"data":{"password":"hunter2"}}' };
    const leaky = { ...secret('hunter2'), stringData: { image: 'hunter2' }, metadata: { name: 'login', annotations } };
    const changes = await gather({ render: (_name, revision) => (revision === B ? [leaky] : []) });
    expect(changes.changed[0]).toContain(`+ password: "${MASK}"`);
    expect(JSON.stringify(changes)).not.toContain('hunter2');
  });

  test('drift that the sync would undo is shown', async () => {
    const { changed, images } = await gather({
      render: (name) => tagged(name, A),
      live: (name) => [[...tagged(name, D), ...tagged(name, A)]],
    });
    expect(changed).toEqual([['- - image: app:d', '+ - image: app:a']]);
    expect(images).toMatchObject([{ from: 'app:d', to: 'app:a' }]);
  });
});

describe('since the rollout began, the branch', () => {
  const withHead = (atHead) => ({
    head: C,
    render: (name, revision) => (revision === C ? atHead(name) : tagged(name, revision)),
  });
  test.each([
    ['has had an unrelated commit', (name) => tagged(name, B), []],
    ['has changed it again', (name) => tagged(name, C), ['changed-since']],
    ['has reverted it', (name) => tagged(name, A), ['dropped-since']],
    [
      'has reverted it, and added something else',
      (name) => [...tagged(name, A), resource('ConfigMap', 'new', {})],
      ['dropped-since'],
    ],
    [
      'does not render',
      () => {
        throw new Error('no');
      },
      ['head-unknown'],
    ],
  ])('%s', async (_case, atHead, codes) => {
    expect(await gather(withHead(atHead))).toMatchObject({ codes, images: [{ from: 'app:a', to: 'app:b' }] });
  });
});

describe('against the live resources', () => {
  const asLive = (name) => ({
    ...deployment(name, 'app:a', { imagePullPolicy: 'Always', args: ['old'] }),
    metadata: {
      name,
      namespace: 'shop',
      uid: '1',
      annotations: {
        'deployment.kubernetes.io/revision': '4',
        'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify({
          ...deployment(name, 'app:a', { args: ['old'] }),
          metadata: { name, annotations: {} },
        }),
      },
    },
    status: { replicas: 1 },
  });
  const newPath = ({ spec }) =>
    Object.assign(spec.source, { path: 'v2', helm: {}, repoURL: 'https://me:hunter2@github.com/example/shop.git' });

  test('a changed spec has its own diff, and Argo CD’s', async () => {
    const live = (name) => [[...tagged(name, A), ...tagged(name, D)]];
    const { diffs, changed, codes } = await gather({ edit: newPath, live });
    expect(diffs.map(({ against }) => against)).toEqual(['spec', 'live']);
    expect(changed).toEqual([
      ['- path: eu', '+ path: v2'],
      ['- - image: app:a', '+ - image: app:d'],
    ]);
    expect(codes).toEqual(['spec-changed']);
  });

  test('behind the head, what the cluster has added is left out, and what was applied is not', async () => {
    const hook = {
      ...resource('ConfigMap', 'hook', {}),
      metadata: { name: 'hook', annotations: { 'helm.sh/hook': 'pre-upgrade' } },
    };
    const render = (name) => [...tagged(name, B), hook];
    const { changed } = await gather({ edit: newPath, head: C, render, live: (name) => [[asLive(name), null]] });
    expect(changed.slice(1)).toEqual([['- - args:', '- - old', '- image: app:a', '+ - image: app:b']]);
  });

  test('a new targetRevision alone needs none of that', async () => {
    const { changed, codes, requests } = await gather({ edit: ({ spec }) => void (spec.source.targetRevision = 'v2') });
    expect(changed).toEqual([
      ['- targetRevision: main', '+ targetRevision: v2'],
      ['- - image: app:a', '+ - image: app:b'],
    ]);
    expect([codes, requests.join().includes('managed-resources')]).toEqual([[], false]);
  });

  const gone = (name, revision) => {
    if (revision === A) throw new Error('not our ref');
    return tagged(name, revision);
  };
  test.each([
    ['never-synced', { edit: ({ status }) => delete status.history }, {}],
    ['synced-in-part', {}, { runsInPart: true }],
    ['not-rendered', { render: gone }, {}],
  ])('%s', async (code, world, move) => {
    const live = (name) => [[...tagged(name, D), ...tagged(name, B)]];
    expect(await gather({ live, ...world }, { move })).toMatchObject({
      codes: [code],
      images: [{ from: 'app:d', to: 'app:b' }],
    });
  });

  test('with hydrateTo, the dry source is never rendered at a commit of the synced branch', async () => {
    const edit = ({ spec }) => void (spec.sourceHydrator = { hydrateTo: { targetBranch: 'next' } });
    const { failures, requests } = await gather({ edit, head: C });
    expect(failures).toMatchObject([{ cause: expect.stringContaining('hydrateTo') }]);
    expect(requests.join()).not.toContain('manifests');
  });
});

describe('without a diff', () => {
  test.each([
    [[403, { message: 'permission denied' }], 'You lack the permission “applications, get”.'],
    [[401, { message: 'invalid session' }], 'Argo CD no longer accepts your session.'],
    [[500, { message: 'rpc error: code = Unknown desc = no such path' }], 'Argo CD says: no such path'],
    [[200, { manifests: 7 }], expect.stringMatching(/^Waves could not read Argo CD’s answer/)],
    [[503, { message: 'refused' }], 'A part of Argo CD, such as its repo server, is unavailable: refused'],
    [[504, undefined], 'Something in front of Argo CD answers HTTP 504.'],
  ])('%j is told, and the other Applications have theirs', async (answer, cause) => {
    const intercept = ({ pathname }) => (pathname.endsWith('/eu/manifests') ? answer : undefined);
    expect(await gather({}, { names: ['eu', 'us'], intercept })).toMatchObject({
      failures: [{ cause, applications: ['eu'] }],
      diffs: [{ applications: ['us'] }],
      unchanged: [],
    });
  });

  test('a long error keeps its end, and errors that differ in the name alone are one', async () => {
    const render = (name) => {
      throw new Error(`helm template ${name} ${'x'.repeat(5000)} failed: no value`);
    };
    const { failures } = await gather({ render }, { names: ['eu', 'us'] });
    expect(failures).toEqual([
      {
        cause: expect.stringMatching(/^Argo CD says: helm template eu .{500,600}no value$/),
        applications: ['eu', 'us'],
      },
    ]);
  });

  const names = Array.from({ length: 500 }, (_, index) => `shop-${index}`);

  test('in an outage, 500 Applications do not each wait for their timeout', async () => {
    const intercept = () => {
      throw new Trouble('slow');
    };
    const { failures, requests, sources } = await gather({}, { names, intercept });
    expect(failures).toEqual([{ cause: 'Argo CD did not answer in time.', applications: names.toSorted() }]);
    expect(sources[0].commits).toMatchObject([{ revision: B, failure: 'Argo CD did not answer in time.' }]);
    expect(requests.length).toBeLessThan(10);
  });

  test('no further Application is begun once it is cancelled', async () => {
    const cancel = new AbortController();
    const intercept = ({ pathname }) => void (pathname.endsWith('shop-9') && cancel.abort());
    expect((await gather({}, { names, intercept, signal: cancel.signal })).done).toBeLessThan(13);
  });
});

describe('the commits', () => {
  const past = (number, revision, wave = {}, rest = {}) => ({
    name: `shop-${number}`,
    number,
    pins: [{ ...STREAM, revision }],
    waves: [{ weight: 2, ...wave }],
    ...rest,
  });
  const ENDED = { endedAt: '2030-01-01T00:00:00Z' };

  test('have an author, a time, a subject and links', async () => {
    expect((await gather()).sources).toEqual([
      {
        ...STREAM,
        from: [{ revision: A, compareUrl: `https://github.com/example/shop/compare/${A}...${B}` }],
        to: B,
        commits: [
          {
            revision: B,
            url: `https://github.com/example/shop/commit/${B}`,
            author: 'shop-team <shop@example.com>',
            date: '2030-01-01T11:00:00Z',
            subject: 'Commit bbbb',
          },
        ],
      },
    ]);
  });

  test.each([
    ['are those since what runs, and no newer', [past(10, D), past(9, B), past(8, C), past(7, A), past(6, D)], [B, C]],
    [
      'end at a rollout that the wave has passed unchanged',
      [past(9, B), past(8, C, ENDED), past(7, D), past(6, A)],
      [B],
    ],
    [
      'go on past one that left an Application behind',
      [past(9, B), past(8, C, { ...ENDED, behind: 1 }), past(6, A)],
      [B, C],
    ],
    [
      'go on past one that was rolled back',
      [past(9, B), past(8, A, ENDED, { undoes: 'shop-7' }), past(7, C, ENDED), past(6, A)],
      [B, C],
    ],
    [
      'have none of a promotion or of another lane',
      [past(8, C, {}, { promotes: 1 }), past(7, D, {}, { lane: 'web' })],
      [B],
    ],
    ['have that of a retry once', [past(9, B), past(8, B), past(7, A)], [B]],
  ])('%s', async (_case, rollouts, revisions) => {
    expect((await gather({}, { rollouts })).sources[0].commits.map(({ revision }) => revision)).toEqual(revisions);
  });

  test('are not compared with a commit of another repository', async () => {
    const edit = ({ status }) => void (status.history[0].source.repoURL = 'https://github.com/example/old.git');
    expect((await gather({ edit })).sources).toMatchObject([{ from: [], to: B }]);
  });

  test.each([
    ['git@gitlab.com:team/shop.git', `https://gitlab.com/team/shop/-/compare/${A}...${B}`],
    ['https://me:hunter2@bitbucket.org/team/shop', `https://bitbucket.org/team/shop/branches/compare/${B}%0D${A}`],
    ['https://codeberg.org/team/shop.git', `https://codeberg.org/team/shop/compare/${A}...${B}`],
    ['https://git.example.com/shop.git', undefined],
  ])('of %s are compared at %s', (repoURL, url) => {
    expect(compareUrl({ ...STREAM, repoURL }, A, B)).toBe(url);
  });
});
