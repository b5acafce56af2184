import { screen, within } from '@testing-library/react';
import { answer } from './argocd-server';
import { alert, click, pass, server, show, type } from './mounting';
import { VIEWS } from './views';

const STREAM = { repoURL: 'https://git.example/shop.git', targetRevision: 'main' };
const [OLD, NEW, TWIN] = ['1111', 'abcd1', 'abcd2'].map((start) => start.padEnd(40, '0'));
const FIELD = 'Where is my commit?';

let streams;

/** The first wave runs `NEW`, and the others run `rest`. */
function viewWith(rest: string) {
  const waves = VIEWS.running.waves.map((wave, index) => ({
    ...wave,
    applications: wave.applications.map((each) => ({
      ...each,
      state: 'idle',
      sync: 'OutOfSync',
      streams: [0],
      runs: [index === 0 ? NEW : rest],
      from: [],
      to: [],
    })),
  }));
  return {
    ...VIEWS.running,
    phase: rest === NEW ? 'Succeeded' : 'Running',
    streams: [STREAM],
    waves,
    inFlight: [],
    leftOut: [],
    newcomers: [],
  };
}

async function seek(text: string) {
  type(FIELD, text);
  await pass(0);
}

const states = () =>
  within(screen.getByRole('list', { name: 'Waves' }))
    .getAllByRole('listitem')
    .map((item) => item.children[1].textContent.trim());

beforeEach(async () => {
  streams = [{ ...STREAM, compared: [NEW] }];
  const [rollout] = server.history.rollouts;
  const first = { ...rollout, name: 'shop-1', number: 1, undoes: undefined, pins: [{ ...STREAM, revision: OLD }] };
  server.history = { rollouts: [first], deeds: [] };
  server.intercept = ({ pathname }) => (pathname.endsWith('/revisions') ? answer(200, { streams }) : undefined);
  await show(viewWith(OLD));
  await click('Find a commit', { role: 'tab' });
});

test('a short SHA is followed as it goes on, and is kept while another part of the tab is open', async () => {
  await seek(' ABCD ');
  expect(states()).toEqual(['Arrived', 'Not there', 'Not there']);
  server.view = viewWith(NEW);
  await pass(2000);
  expect(states()).toEqual(['Arrived', 'Arrived', 'Arrived']);
  await click('History', { role: 'tab' });
  await click('Find a commit', { role: 'tab' });
  screen.getByText(/It has arrived in every wave/);
  expect(server.posted().filter(({ refresh }) => refresh)).toEqual([]);
});

test('an ambiguous SHA gets a choice', async () => {
  streams[0].compared.push(TWIN);
  await seek('abcd');
  screen.getByText(/could mean any of 2 revisions/);
  await click(NEW.slice(0, 20));
  expect(screen.getByLabelText(FIELD).value).toBe(NEW);
  expect(states()[0]).toBe('Arrived');
});

test('an unknown SHA gets the command that asks Git, and other text is not looked up', async () => {
  await seek('main');
  screen.getByText(/four or more digits/);
  expect(server.posted()).toEqual([]);
  await seek('9999999');
  screen.getByText(/The tab cannot tell/);
  screen.getByText('argocd-waves status argocd/shop --revision 9999999');
});

test('in an outage the answer stays, under one notice that it is stale', async () => {
  await seek('abcd');
  server.intercept = () => answer(502);
  await pass(3000);
  expect(alert()).toMatch(/backend does not answer.*stale/);
  expect(states()[0]).toBe('Arrived');
});
