import { screen, within } from '@testing-library/react';
import * as contract from '../../server/contract/commands';
import { answer } from './argocd-server';
import { alert, click, pass, server, show, type } from './mounting';
import { candidate, DENIAL, IN_FLIGHT_HISTORY, laneView, overviewOf, VIEWS, withInFlight } from './views';

const list = () => screen.queryByRole('region', { name: 'In flight' });
const stage = (name) => within(list()).getByRole('group', { name: `At ${name}` });
const rowsAt = (name) =>
  within(stage(name))
    .queryAllByRole('listitem')
    .map(({ textContent }) => textContent);
const summary = () => screen.getByRole('region', { name: 'Summary' });
const dialog = () => screen.getByRole('dialog');
const buttonsIn = (element) =>
  within(element)
    .getAllByRole('button')
    .map(({ textContent }) => textContent)
    .filter(Boolean);
const isDenied = (name) => screen.getByRole('button', { name }).getAttribute('aria-disabled') === 'true';
const sent = () => server.posted().map((body) => contract.command.parse(body));
const confirm = (verb) => click(verb, { among: within(dialog()) });

/** The fake server's tag is the phase, which need not change with the view. */
async function moveOnTo(view) {
  server.intercept = ({ method }) => (method === 'GET' ? answer(200, view, '"later"') : undefined);
  await pass(3000);
}

describe('the list', () => {
  test.each(['idle', 'running', 'awaitingApproval', 'failed', 'latestRejected'])(
    'is absent while the top line tells of all that is open: %s',
    async (state) => {
      await show(VIEWS[state]);
      expect(list()).toBeNull();
    },
  );

  test('has what each wave has released, and the rollouts at it, newest first', async () => {
    await show(VIEWS.twentyCandidates);
    expect(stage('dev').textContent).toBe('dev Released 8b41e07');
    expect(stage('prod').textContent).toMatch(/^prod Released 3f9c2a1/);
    expect(rowsAt('canary')).toEqual([
      expect.stringMatching(/^Rollout 29 2941e07 Queued Waiting for shop-28 to leave canary/),
      expect.stringMatching(/^Rollout 28 2841e07 Baking/),
    ]);
  });

  test('folds the older candidates away, but never the one at work', async () => {
    await show(VIEWS.twentyCandidates);
    expect(rowsAt('prod')).toEqual([
      ...[27, 26, 25].map((number) => expect.stringMatching(`^Rollout ${number} ${number}41e07 Candidate`)),
      expect.stringMatching(/^Rollout 7 0741e07 Running Approved by on-call/),
    ]);
    await click('Show 17 older candidates');
    expect(rowsAt('prod')).toHaveLength(21);
  });

  test('has only the buttons that a rollout offers', async () => {
    await show(VIEWS.twentyCandidates);
    expect(buttonsIn(stage('canary'))).toEqual([]);
    await click('Details and actions of rollout 28');
    expect(buttonsIn(dialog())).toEqual(['View changes', 'Abort', 'Roll back']);
  });

  test('a wave says which rollout it is shown as of', async () => {
    await show(VIEWS.candidates);
    expect(screen.getByRole('listitem', { name: 'Wave 3 of 3: prod' }).textContent).toMatch(/In rollout 7: 3\swaiting/);
  });
});

test.each([
  ['candidates', ['Approve: rollout 8'], 'Approve', { action: 'approve', rollout: 'shop-8', wave: 30 }],
  ['candidates', ['Approve prod'], 'Approve', { action: 'approve', rollout: 'shop-9', wave: 30 }],
  ['candidates', ['Reject: rollout 7'], 'Reject', { action: 'reject', rollout: 'shop-7' }],
  ['candidates', ['Reject'], 'Reject', { action: 'reject', rollout: 'shop-9' }],
  ['candidates', [/of rollout 8/, 'Abort'], 'Abort', { action: 'abort', rollout: 'shop-8' }],
  ['twentyCandidates', [/of rollout 7/, 'Roll back'], 'Roll back', { action: 'rollback', rollout: 'shop-7' }],
  [
    'candidates',
    [/of shop-prod-eu/, 'Skip'],
    'Skip',
    { action: 'skip', rollout: 'shop-7', application: 'shop-prod-eu' },
  ],
  ['newerFailure', ['Approve: rollout 7'], 'Approve', { action: 'approve', rollout: 'shop-7', wave: 30 }],
  ['newerFailure', ['Retry'], 'Retry', { action: 'retry', rollout: 'shop-9' }],
  ['latestRejected', ['Approve prod'], 'Approve', { action: 'approve', rollout: 'shop-7', wave: 30 }],
  ['latestRejected', ['Abort'], 'Abort', { action: 'abort', rollout: 'shop-7' }],
  ['latestRejected', ['Retry rollout 9'], 'Retry', { action: 'retry', rollout: 'shop-9' }],
  ['latestRejected', ['Roll back rollout 9'], 'Roll back', { action: 'rollback', rollout: 'shop-9' }],
  ['catchUp', ['Approve: catch-up 8'], 'Approve', { action: 'approve', rollout: 'shop-8', wave: 30 }],
  ['catchUp', [/of shop-prod-sa/, 'Skip'], 'Skip', { action: 'skip', rollout: 'shop-8', application: 'shop-prod-sa' }],
])('%s: %p acts on the rollout that it stands for', async (state, path, verb, command) => {
  await show({ rollbackOf: VIEWS[state].rollout.name, ...VIEWS[state] });
  for (const name of path) await click(name, { among: within(screen.queryByRole('dialog') ?? document.body) });
  type(/^Comment/, 'Because');
  await confirm(verb);
  expect(sent()).toEqual([{ ...command, comment: 'Because' }]);
});

describe('an approval', () => {
  test('says what becomes of the others', async () => {
    await show(VIEWS.twentyCandidates);
    await click('Approve: rollout 26');
    expect(dialog().textContent).toMatch(/^Approve rollout 26 for prod\?.*sync the wave to 2641e07/);
    expect(dialog().textContent).toContain(
      'It supersedes 18 older candidates. It begins once rollout 7 has left the wave. 3 newer rollouts stay open.',
    );
  });

  test('says so if it supersedes one that someone has approved', async () => {
    await show(withInFlight([candidate(7, { approvedBy: 'ann', offers: ['reject', 'abort'] }), candidate(8)]));
    await click('Approve prod');
    expect(dialog().textContent).toContain('1 older candidate, including rollout 7, which ann has approved.');
  });

  test('stays with its rollout while newer ones arrive, and tells of one that fails meanwhile', async () => {
    await show(VIEWS.awaitingApproval);
    await click('Approve prod');
    await moveOnTo(VIEWS.candidates);
    expect(summary().textContent).toMatch(/^Rollout 9/);
    expect(alert()).toBeUndefined();
    await moveOnTo(VIEWS.newerFailure);
    expect(alert()).toContain('A newer change, rollout 9, has since failed');
    await confirm('Approve');
    expect(sent()).toEqual([{ action: 'approve', rollout: 'shop-7', wave: 30 }]);
  });

  test('warns of a newer failure, and does not take Enter for a yes', async () => {
    await show(VIEWS.newerFailure);
    await click('Approve: rollout 7');
    expect(dialog().textContent).toContain('A newer change, rollout 9, has since failed');
    expect(document.activeElement.textContent).toBe('Cancel');
  });

  test('names what its own rollout has to accept', async () => {
    const reason = { code: 'TakenBack', message: 'shop-6 was taken back.' };
    const resolution = { action: 'approve', wave: 30, accept: 'shop-6' };
    await show(withInFlight([candidate(7, { reason, resolution }), candidate(8)]));
    await click('Approve anyway: rollout 7');
    expect(dialog().textContent).toContain(reason.message);
    await confirm('Approve');
    expect(sent()).toEqual([{ ...resolution, rollout: 'shop-7' }]);
  });

  test('of the latest is for the wave that the latest is at', async () => {
    await show(withInFlight([candidate(7), candidate(8, { wave: 20, resolution: undefined })]));
    await click('Approve canary');
    await confirm('Approve');
    expect(sent()).toEqual([{ action: 'approve', rollout: 'shop-8', wave: 20 }]);
  });

  test('is denied for each candidate by itself', async () => {
    const inFlight = [
      candidate(7),
      candidate(8, { denied: { approve: DENIAL, reject: DENIAL } }),
      candidate(9, { denied: { approve: DENIAL } }),
    ];
    const denials = (verb) => [7, 8, 9].map((number) => isDenied(`${verb}: rollout ${number}`));
    await show(withInFlight(inFlight));
    expect(denials('Approve')).toEqual([false, true, true]);
    expect(denials('Reject')).toEqual([false, true, false]);
  });
});

describe('a rejection', () => {
  test('says what follows, and needs a comment', async () => {
    await show(VIEWS.candidates);
    await click('Reject: rollout 8');
    expect(dialog().textContent).toMatch(/prod does not get 0841e07. Nothing is paused.*approval that names rollout 8/);
    type(/^Comment.*required/, '  ');
    await confirm('Reject');
    expect(sent()).toEqual([]);
  });

  test.each([
    [[candidate(9)], 'Rollout 8 has ended.'],
    [[candidate(8, { wave: 40 }), candidate(9)], 'Rollout 8 has gone on to another wave.'],
  ])('cannot be sent once its rollout has moved on', async (inFlight, message) => {
    await show(VIEWS.candidates);
    await click('Reject: rollout 8');
    type(/^Comment/, 'No');
    await moveOnTo(withInFlight(inFlight));
    await confirm('Reject');
    expect([alert(), sent()]).toEqual([expect.stringContaining(message), []]);
  });

  test('of the latest leaves the top line to the rollout that still waits', async () => {
    await show(VIEWS.latestRejected);
    expect(summary().textContent).toMatch(/^Rollout 7Waiting.*0741e07.*At prod.*Rollout 9: Rejected/);
  });
});

test('the rollback of an older rollout is not taken for the rest of the latest', async () => {
  const older = candidate(7, { offers: ['approve', 'reject', 'abort', 'rollback'] });
  await show({ ...VIEWS.rollbackFailed, inFlight: [older] });
  await click('Details and actions of rollout 7');
  await confirm('Roll back');
  expect(dialog().textContent).toMatch(/^Roll back rollout 7\?/);
});

describe('a catch-up', () => {
  test('shows in the list and on its card, and its approval covers no more than that', async () => {
    await show(VIEWS.catchUp);
    expect(rowsAt('prod')[0]).toMatch(/^Catch-up 8 3f9c2a1 Waiting for approval shop-prod-sa is to get/);
    expect(screen.getByRole('listitem', { name: 'shop-prod-sa' }).textContent).toContain('catching up');
    await click('Approve: catch-up 8');
    expect(dialog().textContent).toMatch(
      /to 3f9c2a1, which that wave has released.*1 Applicationshop-prod-sa1 Application could not/,
    );
    expect(dialog().textContent).not.toContain('supersedes');
  });

  test('is not covered by the approval of a change', async () => {
    await show(VIEWS.catchUp);
    await click('Approve prod');
    expect(dialog().textContent).not.toContain('shop-prod-sa');
  });
});

test('the history has what has ended beside many candidates, and tells of catch-ups and rejections', async () => {
  server.history = IN_FLIGHT_HISTORY;
  await show(VIEWS.candidates);
  await click('History', { role: 'tab' });
  const rollouts = buttonsIn(screen.getByRole('list', { name: 'Rollouts' }));
  expect(rollouts.map((text) => /^\S+ \d+ \w+/.exec(text)[0])).toEqual([
    'Catch-up 30 Succeeded',
    ...[29, 28, 27, 26, 25].map((number) => `Rollout ${number} Waiting`),
    'Rollout 9 Rejected',
  ]);
  expect(screen.getByRole('region', { name: 'Who did what' }).textContent).toMatch(
    /approved the catch-up in prod.*Catch-up 30.*rejected the rollout before prod It drops a column Rollout 9/,
  );
});

describe('among lanes', () => {
  const lane = (name, kind, index, ...older) => {
    const view = laneView(name, kind, index);
    return { ...view, inFlight: [...older, ...view.inFlight] };
  };
  const view = overviewOf([
    lane('cart', 'waiting', 1, candidate(5), candidate(6)),
    lane('checkout', 'running', 2, candidate(4)),
    lane('search', 'failed', 3, candidate(3, { newerFailure: 'shop-7' })),
  ]);

  test('a cell tells of all that wait before its wave', async () => {
    await show(view);
    expect(screen.getByRole('row', { name: /^cart/ }).textContent).toContain('3 rollouts, newest 1111111');
    expect(screen.getByRole('row', { name: /^checkout/ }).textContent).toContain('To approve');
    expect(summary().textContent).toContain('Need a person3');
  });

  test('each is approved at its newest candidate, unless a newer change has failed', async () => {
    await show(view);
    await click('Approve 2 lanes');
    expect(dialog().textContent).toMatch(/Not listed: 1 lane.*supersedes 2 older candidates.*checkout prod to 0441e07/);
    await confirm('Approve 2 lanes');
    expect(sent()).toEqual([
      { action: 'approve', lane: 'cart', rollout: 'shop.l1.lane-7', wave: 30 },
      { action: 'approve', lane: 'checkout', rollout: 'shop-4', wave: 30 },
    ]);
  });
});
