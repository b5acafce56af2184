import { fireEvent, screen, within } from '@testing-library/react';
import * as contract from '../../server/contract/commands';
import { answer, refusal } from './argocd-server';
import { alert, click, pass, server, show, type } from './mounting';
import { DENIAL, HISTORY, HOTFIX, LANES, laneView, ODD_LANE, overviewOf, VIEWS } from './views';

const text = (element) => element.textContent.replace(/\s+/g, ' ').trim();
const names = () => screen.queryAllByRole('rowheader').map((header) => text(within(header).getByRole('button')));
const cellsOf = (name) => within(screen.getByRole('button', { name }).closest('tr')).getAllByRole('cell').map(text);
const summary = () => within(screen.getByRole('region', { name: 'Summary' }));
const dialog = () => screen.queryByRole('dialog');
const inDialog = (name) => click(name, { among: within(dialog()) });
const sent = () => server.posted().map((body) => contract.command.parse(body));
const listed = () =>
  within(screen.getByRole('list', { name: 'Waiting lanes' }))
    .getAllByRole('listitem')
    .map(text);
const onAction = (reply) => (server.intercept = (call) => (call.method === 'POST' ? reply(call.body) : undefined));

beforeEach(() => {
  server.lanes = LANES;
});

describe('the grid', () => {
  test('puts failures first, then what else needs a person, then what is under way', async () => {
    await show(VIEWS.lanes);
    expect(names()).toEqual(['search', 'cart', ODD_LANE, 'payments', 'checkout', '(no label)', 'reviews']);
  });

  test.each([
    ['cart', ['Passed 1111111', 'Passed 1111111', 'To approve 3f9c2a1 → 1111111']],
    ['checkout', ['Passed 2222222', 'Running 3f9c2a1 → 2222222', 'Pending 3f9c2a1 → 2222222']],
    ['reviews', ['Passed 5555555', 'Passed 5555555', 'Idle c0ffee5 Pinned']],
    ['search', ['Passed 6666666', 'Failed 3f9c2a1 → 6666666', 'Pending 3f9c2a1']],
  ])('says what each wave of %s runs, and what is on its way', async (name, cells) => {
    await show(VIEWS.lanes);
    expect(cellsOf(name)).toEqual(cells);
  });

  test('says so where a lane has nothing in a wave', async () => {
    const short = { ...LANES[2], waves: LANES[2].waves.map((wave) => ({ ...wave, state: 'empty', applications: [] })) };
    await show(overviewOf([LANES[1], short]));
    expect(cellsOf('checkout')).toEqual(Array(3).fill('No Applications'));
  });

  test('finds a lane by its name or by an Application, and keeps those that need a person', async () => {
    await show(VIEWS.lanes);
    type('Search lanes', 'CHECK');
    expect(names()).toEqual(['checkout']);
    type('Search lanes', 'shop-5-prod');
    expect(names()).toEqual(['reviews']);
    await click('Need a person 4');
    expect(names()).toEqual([]);
    await click('Clear the filter');
    await click('Need a person 4');
    expect(names()).toEqual(['search', 'cart', ODD_LANE, 'payments']);
  });

  test('a pause of all lanes does not make each of them need a person', async () => {
    const paused = { paused: true, phase: 'Paused', resolution: { action: 'resume' } };
    await show(overviewOf([{ ...LANES[0], ...paused }, LANES[6]], { ...paused, offers: ['resume'] }));
    await click('Need a person 1');
    expect(names()).toEqual(['search']);
    await click('Resume all lanes');
    await inDialog('Resume');
    expect(sent()).toEqual([{ action: 'resume' }]);
  });

  test('has pages, and a search starts at the first', async () => {
    await show(VIEWS.twoHundredLanes);
    expect([names().length, names()[0]]).toEqual([25, 'service-199']);
    await click('Next lanes');
    expect(names()[0]).toBe('service-124');
    type('Search lanes', 'service-0');
    expect(names()[0]).toBe('service-004');
  });

  test('pauses all lanes, or one wave of them all', async () => {
    await show(VIEWS.lanes);
    await click('Pause all lanes');
    await inDialog('Pause');
    await click('Actions of the wave prod');
    await inDialog('Pause');
    expect(text(within(dialog()).getByRole('heading'))).toBe('Pause prod in all lanes?');
    await inDialog('Pause');
    expect(sent()).toEqual([{ action: 'pause' }, { action: 'pause', wave: 30 }]);
  });
});

describe('a lane', () => {
  test.each([
    ['cart', 'cart'],
    ['(no label)', ''],
    [ODD_LANE, ODD_LANE],
  ])('%s has its own view, history and pause', async (title, lane) => {
    await show(VIEWS.lanes);
    await click(title);
    expect(text(document.activeElement)).toBe(`Lane ${title}`);
    await click('History', { role: 'tab' });
    expect(server.proxied.slice(-2)).toMatchObject([{ lane }, { lane, pathname: expect.stringMatching(/history$/) }]);
    await click('Pause');
    await inDialog('Pause');
    expect(sent()).toEqual([{ action: 'pause', lane }]);
  });

  test('is approved at its own rollout', async () => {
    await show(VIEWS.lanes);
    await click('cart');
    await click('Approve prod');
    expect(text(within(dialog()).getByRole('heading'))).toBe('Approve prod in the lane cart?');
    await inDialog('Approve');
    expect(sent()).toEqual([{ action: 'approve', lane: 'cart', rollout: 'shop.l1.lane-7', wave: 30 }]);
  });

  test('never shows the view of all lanes as its own while it loads', async () => {
    await show(VIEWS.lanes);
    server.intercept = () => new Promise(() => undefined);
    await click('cart');
    expect([names(), text(screen.getByRole('status'))]).toEqual([[], 'Loading the waves']);
  });

  test('leads back to the same search, with the focus on its row', async () => {
    await show(VIEWS.lanes);
    type('Search lanes', 'rt');
    await click('cart');
    await click('All lanes');
    expect([names(), text(document.activeElement)]).toEqual([['cart'], 'cart']);
  });

  test('that has vanished says so, and still leads back', async () => {
    await show(VIEWS.lanes);
    await click('cart');
    server.lanes = [];
    await pass(1000);
    expect(alert()).toContain('This lane is gone');
    await click('All lanes');
    expect([alert(), names().length]).toEqual([undefined, 7]);
  });

  test('does not offer to lift a pause of all lanes', async () => {
    const paused = { paused: true, offers: ['resume'], resolution: { action: 'resume' } };
    server.lanes = [{ ...LANES[1], ...paused, reason: { code: 'Paused', message: 'The set is paused.' } }];
    await show(VIEWS.lanes);
    await click('cart');
    await click('Resume');
    expect([dialog(), text(screen.getByRole('tooltip', { hidden: true }))]).toEqual([
      null,
      expect.stringMatching(/^All lanes are paused/),
    ]);
  });
});

describe('approving several lanes', () => {
  const approval = (lane, index) => ({ action: 'approve', lane, rollout: `shop.l${index}.lane-7`, wave: 30 });
  const three = () => overviewOf(['a', 'b', 'c'].map((name, index) => laneView(name, 'waiting', index)));

  test('sends one approval for each, at the rollout that was shown, and none that accepts a risk', async () => {
    await show(VIEWS.lanes);
    await click('Approve 2 lanes');
    server.view = { ...overviewOf([laneView('cart', 'waiting', 9)]), phase: 'Waiting' };
    await pass(1000);
    expect(listed()).toEqual(['cart prod to 1111111', `${ODD_LANE} prod to 3333333`]);
    expect(text(dialog())).toContain('Not listed: 1 lane whose approval accepts a risk');
    type(/^Comment/, ' Go ');
    await inDialog('Approve 2 lanes');
    expect(sent()).toEqual([approval('cart', 1), approval(ODD_LANE, 3)].map((each) => ({ ...each, comment: 'Go' })));
    expect(dialog()).toBeNull();
  });

  test('leaves out a risk whose name is withheld', async () => {
    await show(overviewOf([{ ...LANES[4], resolution: { action: 'approve', wave: 30 } }]));
    expect(summary().getAllByRole('button').map(text)).toEqual(['Pause all lanes']);
  });

  test('takes only the lanes that are ticked', async () => {
    await show(three());
    await click('Approve 3 lanes');
    fireEvent.click(screen.getByLabelText('All of them'));
    await inDialog('Approve 0 lanes');
    fireEvent.click(screen.getByLabelText(/^b prod/));
    await inDialog('Approve 1 lane');
    expect(sent()).toEqual([approval('b', 1)]);
  });

  test('goes on after a refusal, tells of it, and sends only that lane again', async () => {
    await show(three());
    onAction(({ lane }) => (lane === 'b' ? refusal(409, 'stale', 'A newer rollout has opened.') : undefined));
    await click('Approve 3 lanes');
    await inDialog('Approve 3 lanes');
    expect(alert()).toContain('2 of 3 lanes approved');
    expect(listed()).toEqual([
      'b prod to 1111111 A newer rollout has opened.',
      'a prod to 0000000 Approved',
      'c prod to 2222222 Approved',
    ]);
    onAction(() => undefined);
    await inDialog('Approve 1 lane');
    expect([sent().map(({ lane }) => lane), dialog()]).toEqual([['a', 'b', 'c', 'b'], null]);
  });

  test('stops at an outage, and tells what is unknown from what was not sent', async () => {
    await show(three());
    onAction(({ lane }) => (lane === 'b' ? answer(502) : undefined));
    await click('Approve 3 lanes');
    await inDialog('Approve 3 lanes');
    expect(listed()).toEqual([
      expect.stringMatching(/^b .*may have been approved/),
      'c prod to 2222222 Not sent.',
      'a prod to 0000000 Approved',
    ]);
    expect(sent()).toHaveLength(2);
  });

  test.each([
    ['some', { approve: DENIAL }, true],
    ['no', { approve: DENIAL, pause: DENIAL }, false],
  ])('with the right to %s lanes', async (_, denied, opens) => {
    await show({ ...VIEWS.lanes, denied });
    await click('Approve 2 lanes');
    expect(dialog() !== null).toBe(opens);
  });
});

test('the history of all lanes names the lane of each rollout and of each action', async () => {
  const [first, second] = HISTORY.rollouts;
  const deed = (action, rest) => ({ action, by: 'ann', at: first.startedAt, ...rest });
  server.history = {
    rollouts: [{ ...first, lane: 'cart' }, second],
    deeds: [
      deed('pause'),
      deed('resume', { lane: '' }),
      deed('pause', { wave: 30 }),
      deed('release', { wave: 30, lane: 'cart' }),
      deed('promote', { wave: 30, lane: 'cart', revision: HOTFIX }),
      deed('approve', { wave: 30, lane: 'cart', rollout: first.name }),
    ],
  };
  await show(VIEWS.lanes);
  await click('History', { role: 'tab' });
  const rollouts = within(screen.getByRole('list', { name: 'Rollouts' })).getAllByRole('button');
  expect(rollouts.map((each) => text(each.querySelector('strong')))).toEqual([
    'cart Rollout 7',
    '(no label) Rollout 6',
  ]);
  const deeds = within(screen.getByRole('region', { name: 'Who did what' })).getAllByRole('listitem');
  expect(deeds.map((each) => text(each.children[1]))).toEqual([
    'ann paused all lanes',
    'ann resumed the unlabelled lane',
    'ann paused the wave prod in all lanes',
    'ann released the wave prod in the lane cart',
    'ann promoted c0ffee5 to prod in the lane cart, pinning it there',
    'ann approved prod in the lane cart',
  ]);
});
