import * as React from 'react';
import { render, screen, within } from '@testing-library/react';
import { OverviewPage } from '../../extension/overview-page';
import { answer, refusal, UNAUTHORIZED } from './argocd-server';
import { alert, click, pass, server, type } from './mounting';
import { listed, listOf, SETS } from './set-lists';

let projects: Record<string, string>, respond, queries: string[];

beforeEach(() => {
  [projects, queries] = [{ 'shop-dev': 'retail' }, []];
  respond = () => answer(200, listOf(SETS));
  const others = globalThis.fetch;
  globalThis.fetch = async (href, request) => {
    const { pathname, search, searchParams: query } = new URL(href);
    if (pathname === '/cd/extensions/waves/api/v1/sets') {
      queries.push(search);
      return respond(request.headers, query);
    }
    if (pathname !== '/cd/api/v1/applications') return others(href, request);
    const items = Object.entries(projects)
      .filter(([name]) => (query.get('name') ?? name) === name)
      .map(([name, project]) => ({ metadata: { namespace: 'argocd', name }, spec: { project } }));
    return answer(200, { items });
  };
});

async function visit(search = '') {
  history.replaceState(null, '', `/cd/waves${search}`);
  render(<OverviewPage />);
  await pass(0);
}

const rowOf = (name: string) => screen.getByRole('listitem', { name: `argocd/${name}` });

test('each row says what its set waits for, as text, and leads to the set', async () => {
  await visit();
  expect(rowOf('shop').textContent).toMatch(/To approve.*Waiting for a person to approve prod.*shop-7.*4f2a9c1/);
  expect(within(rowOf('shop')).getByRole('link', { name: 'shop' }).href).toBe(
    'http://localhost/cd/waves?set=argocd%2Fshop',
  );
  expect(rowOf('services').textContent).toMatch(
    /12 lanes.*Failed.*Lane cart: .*<b>.*To approve.*Lane search: .*and 2 more/,
  );
  within(rowOf('services')).getByRole('img', { name: 'prod: Not begun' });
  expect(rowOf('billing').textContent).toMatch(/Rolled back.*Paused/);
  expect(rowOf('edge').textContent).toContain('2 behind');
});

test('a search and the filter go back to the first page, and the field stays', async () => {
  const many = Array.from({ length: 60 }, (_, index) => listed(`set-${index}`));
  respond = (_headers, query) => {
    const offset = Number(query.get('offset'));
    return answer(200, listOf(many.slice(offset, offset + 25), { offset, matching: 60, total: 60 }));
  };
  await visit();
  await click(/Next/);
  rowOf('set-25');
  const field = screen.getByLabelText('Search sets');
  type('Search sets', 'a&b');
  await pass(0);
  await click(/Need a person/);
  expect(queries).toEqual([
    '?limit=25',
    '?offset=25&limit=25',
    '?search=a%26b&limit=25',
    '?search=a%26b&needsPerson=true&limit=25',
  ]);
  expect(screen.getByLabelText('Search sets')).toBe(field);
});

test('that no set needs a person is not said while some are unread', async () => {
  respond = () => answer(200, listOf([], { total: 3, unread: 2 }));
  await visit();
  await click(/Need a person/);
  screen.getByText('The backend has yet to read 2 sets');
  expect(screen.queryByText('No set needs a person.')).toBeNull();
  respond = () => answer(200, listOf([], { total: 3 }));
  await pass(2000);
  screen.getByText('No set needs a person.');
});

test('in an outage the list is kept and called stale, also while one types, and it recovers', async () => {
  await visit();
  respond = () => answer(502);
  await pass(2000);
  expect(alert()).toMatch(/backend does not answer.*stale/);
  const field = screen.getByLabelText('Search sets');
  type('Search sets', 's');
  await pass(0);
  expect(screen.getByLabelText('Search sets')).toBe(field);
  expect(alert()).toMatch(/backend does not answer.*stale/);
  respond = () => answer(200, listOf([listed('shop')]));
  await pass(5000);
  expect(alert()).toBeUndefined();
  expect(rowOf('shop').textContent).toContain('Succeeded');
});

test('the list goes when the right to see it does', async () => {
  await visit();
  respond = () => UNAUTHORIZED;
  server.mayInvoke = false;
  await pass(2000);
  expect(alert()).toContain('extensions, invoke, waves, allow');
  expect(screen.queryByRole('list', { name: 'Sets' })).toBeNull();
});

test('if the proxy refuses the Applications of one project, one of another is named', async () => {
  projects = Object.fromEntries(
    Array.from({ length: 40 }, (_, index) => [`app-${index}`, index === 1 ? 'retail' : 'deleted']),
  );
  respond = (headers) => (headers['Argocd-Project-Name'] === 'retail' ? answer(200, listOf(SETS)) : UNAUTHORIZED);
  await visit();
  rowOf('shop');
  expect(queries).toHaveLength(2);
});

test('whoever may get no Application is told so', async () => {
  projects = {};
  await visit();
  expect(alert()).toContain('There is no Application that you may read');
});

test('a link opens one set, also for a user who may not get the ApplicationSet', async () => {
  await visit('?set=argocd/other');
  screen.getByRole('heading', { name: 'argocd/other' });
  screen.getByRole('region', { name: 'Summary' });
  expect(screen.getByRole('link', { name: 'All sets' }).href).toBe('http://localhost/cd/waves');
});

test('a link to a set that is hidden or gone says no more than that', async () => {
  server.intercept = () => refusal(403, 'application-refused');
  await visit('?set=argocd/other');
  expect(alert()).toContain('There is no such ApplicationSet, or you may not see it');
});

test('a link that names no set gives the list', async () => {
  await visit('?set=../../api/v1/settings');
  rowOf('shop');
  expect(server.proxied).toEqual([]);
});
