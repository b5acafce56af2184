import * as React from 'react';
import { fireEvent, screen } from '@testing-library/react';
import { WavesTab } from '../../extension/waves-tab';
import { changeBetween } from '../../server/api/routes/difference';
import { answer, applicationSet, hang, refusal, UNAUTHORIZED } from './argocd-server';
import { alert, open, pass, server } from './mounting';
import { VIEWS } from './views';

const PARENT = { metadata: { name: 'root', namespace: 'platform' }, spec: { project: 'infra', destination: {} } };

const shown = () => screen.queryByRole('region', { name: 'Summary' })?.textContent;
const witnesses = () => server.proxied.map(({ witness }) => witness);

function setHidden(hidden) {
  jest.spyOn(document, 'hidden', 'get').mockReturnValue(hidden);
  document.dispatchEvent(new Event('visibilitychange'));
}

describe('the Application named to the proxy', () => {
  test('is a generated one, with its own project, and every URL is under the base path', async () => {
    await open();
    expect(server.requests).toEqual(['/cd/api/v1/applications', '/cd/extensions/waves/api/v1/sets/argocd/shop']);
    expect(server.proxied[0].headers).toMatchObject({
      'Argocd-Application-Name': 'argocd:shop-canary',
      'Argocd-Project-Name': 'shop-canary-team',
    });
    expect(screen.getByText('shop-dev-eu').href).toBe('http://localhost/cd/applications/argocd/shop-dev-eu');
  });

  test('is the parent on a node inside one, even if the set has no Applications', async () => {
    server.generated = [];
    await open(applicationSet([]), PARENT);
    expect(server.proxied[0].headers).toMatchObject({
      'Argocd-Application-Name': 'platform:root',
      'Argocd-Project-Name': 'infra',
    });
    expect(shown()).toContain('Running');
  });

  test('is a present member if the parent is refused and the status is stale', async () => {
    server.intercept = ({ witness }) => (witness === 'platform:root' ? refusal(403, 'application-refused') : undefined);
    await open(applicationSet(['shop-deleted']), PARENT);
    expect(witnesses()).toEqual(['platform:root', 'argocd:shop-canary']);
    expect(shown()).toContain('Running');
  });

  test('is found in a few requests when the user may read one of 5,000', async () => {
    server.generated = Array.from({ length: 5000 }, (_, index) => `shop-${index}`);
    server.mayRead = (name) => name === 'shop-3210' || name === 'unrelated';
    await open();
    expect(witnesses()).toEqual(['argocd:shop-3210']);
    expect(server.requests).toHaveLength(5);
  });

  test('is replaced without a word once it is refused, and the next is kept', async () => {
    await open();
    server.intercept = ({ witness }) => (witness === 'argocd:shop-prod' ? undefined : UNAUTHORIZED);
    await pass(1000);
    expect(alert()).toBeUndefined();
    server.proxied = [];
    await pass(2000);
    expect(witnesses()).toEqual(['argocd:shop-prod', 'argocd:shop-prod']);
  });

  test('is sought among a few only, from both ends of the set', async () => {
    server.generated = Array.from({ length: 5000 }, (_, index) => `shop-${index}`);
    server.intercept = () => UNAUTHORIZED;
    await open();
    const members = [0, 999, 1999, 2999, 3999, 4999].map((index) => `argocd:shop-${index}`);
    expect(witnesses()).toEqual([...members, 'argocd:unrelated']);
  });

  test.each([
    ['has none', { generated: [] }],
    ['has none that the user may read', { mayRead: (name) => name === 'unrelated' }],
    [
      'has none that the proxy takes',
      { intercept: ({ witness }) => (/shop/.test(witness) ? UNAUTHORIZED : undefined) },
    ],
  ])('is any other if the set %s, and is kept', async (_lack, lack) => {
    Object.assign(server, lack, { admitsByTies: true });
    await open();
    expect(shown()).toContain('Running');
    server.proxied = [];
    await pass(2000);
    expect(witnesses()).toEqual(['argocd:unrelated', 'argocd:unrelated']);
  });
});

describe('polling', () => {
  test('asks each second with the tag, and shows a change', async () => {
    await open();
    await pass(2000);
    expect(server.proxied.map(({ headers }) => headers['If-None-Match'])).toEqual([
      undefined,
      '"Running"',
      '"Running"',
    ]);
    expect(shown()).toMatch(/Running.*1m 7s/);
    server.view = VIEWS.failed;
    await pass(1000);
    expect(shown()).toContain('Failed');
  });

  test('asks for a difference, shows it, and goes on with its tag', async () => {
    await open();
    const update = { phase: 'Failed', difference: changeBetween(VIEWS.running, VIEWS.failed) };
    server.intercept = ({ headers }) =>
      headers['If-None-Match'] === '"Running"' ? answer(226, update, '"next"') : answer(304);
    await pass(2000);
    expect(shown()).toContain('Failed');
    expect(server.proxied.at(-1).headers).toMatchObject({ 'A-IM': 'waves-difference', 'If-None-Match': '"next"' });
  });

  test('stops while the page is hidden, and asks at once on return', async () => {
    await open();
    setHidden(true);
    await pass(60_000);
    expect(server.proxied).toHaveLength(1);
    setHidden(false);
    await pass(0);
    expect(server.proxied).toHaveLength(2);
    setHidden(true);
    setHidden(false);
    await pass(3000);
    expect(server.proxied).toHaveLength(6);
  });

  test('is not restarted by new props for the same set', async () => {
    const { rerender } = await open();
    rerender(<WavesTab resource={applicationSet(['shop-dev'])} />);
    await pass(0);
    expect(server.proxied).toHaveLength(1);
  });

  test('carries nothing over to another set', async () => {
    const { rerender } = await open();
    server.intercept = hang;
    rerender(<WavesTab resource={applicationSet(['shop-dev'], 'bank')} />);
    await pass(1000);
    expect(shown()).toBeUndefined();
    expect(screen.getByRole('status').textContent).toBe('Loading the waves');
    expect(server.proxied.slice(1)).toMatchObject([{ pathname: expect.stringMatching(/\/bank$/) }]);
    expect(server.proxied[1].headers['If-None-Match']).toBeUndefined();
  });

  test('ends with the tab, and so does the request under way', async () => {
    server.intercept = hang;
    const { unmount } = await open();
    unmount();
    await pass(0);
    expect(server.proxied[0].signal.aborted).toBe(true);
    expect(jest.getTimerCount()).toBe(0);
  });
});

describe('a stale view', () => {
  test('stays through an outage, marked with its age and with its clock stopped', async () => {
    await open();
    server.intercept = () => answer(502);
    await pass(10_000);
    expect(alert()).toMatch(/does not answer.*stale.*10s ago/);
    expect(shown()).toMatch(/Running.*1m 5s/);
    server.intercept = () => undefined;
    await pass(3000);
    expect(alert()).toBeUndefined();
  });

  test('is marked while a request hangs, which is given up and sent again', async () => {
    await open();
    server.intercept = hang;
    await pass(5000);
    expect(alert()).toMatch(/late.*stale/);
    expect(server.proxied).toHaveLength(2);
    server.intercept = () => undefined;
    await pass(20_000);
    expect(alert()).toBeUndefined();
  });

  test('goes with the permission to see it, and comes back with it', async () => {
    await open();
    server.mayInvoke = false;
    await pass(1000);
    expect(shown()).toBeUndefined();
    server.mayInvoke = true;
    await pass(3000);
    expect(shown()).toContain('Running');
  });
});

describe('each fault of the set-up has its own message and fix, and clears by itself', () => {
  const always = (reply) => ({ intercept: () => reply });
  test.each([
    ['no Applications', { generated: [] }, /no Applications yet.*generators/],
    ['none readable', { mayRead: (name) => name === 'unrelated' }, /may not read any.*applications, get/],
    ['no invoke permission', { mayInvoke: false }, /may not invoke.*extensions, invoke, waves, allow/],
    ['destinations not permitted', always(UNAUTHORIZED), /proxy refuses.*destination/],
    ['proxy off', always(answer(404, '404 page not found\n')), /proxy is off.*server.enable.proxy.extension/],
    ['not configured', always(answer(404, 'Extension not found\n')), /does not know where.*extension.config.waves/],
    ['no backend for the cluster', always(answer(400, 'invalid extension\n')), /does not know where/],
    ['anonymous', always(answer(400, 'Auth cookie not found\n')), /not logged in/],
    ['session ended', always(answer(401, 'Invalid token\n')), /not logged in/],
    ['wrong secret', always(refusal(401, 'proxy-secret-refused')), /refuses Argo CD’s secret.*--proxy-secret-file/],
    ['Argo CD 3.1', { version: 'v3.1.9+abc', ...always(refusal(401, 'identity-refused')) }, /too old.*v3\.1\.9.*3\.2/],
    ['Argo CD 2.14', { version: 'v2.14.0', ...always(refusal(401, 'identity-refused')) }, /too old.*v2\.14\.0/],
    [
      'no identity on 3.10',
      { version: 'v3.10.0', ...always(refusal(401, 'identity-refused')) },
      /who you are.*--disable-auth/,
    ],
    ['policy unreadable', always(refusal(503, 'policy-unreadable', 'Line 3.')), /RBAC policy.*Line 3.*argocd-rbac-cm/],
    ['groups not believed', always(refusal(403, 'permission-denied', 'You need get.')), /You need get.*groups, iss/],
    ['backend down', always(answer(502)), /does not answer.*argocd-waves serve/],
    ['backend not ready', always(refusal(503, 'not-ready')), /not ready/],
    ['namespace not served', always(refusal(403, 'application-refused')), /does not serve.*--namespaces/],
    ['set unknown', always(refusal(404, 'set-not-found')), /does not see this ApplicationSet/],
    ['no network', { intercept: () => Promise.reject(new TypeError('Failed to fetch')) }, /cannot be reached/],
    ['a login page', always(answer(200, '<h1>Sign in</h1>')), /does not understand.*HTTP 200 <h1>Sign in<\/h1>/],
    ['other JSON', always(answer(200, { hello: 1 })), /does not understand/],
    ['a bug', always(refusal(500, 'internal-error')), /does not understand.*HTTP 500/],
  ])('%s', async (_fault, fault, message) => {
    const sound = { ...server };
    Object.assign(server, fault);
    await open();
    expect(alert()).toMatch(message);
    expect(shown()).toBeUndefined();
    Object.assign(server, sound);
    await pass(3000);
    expect(alert()).toBeUndefined();
    expect(shown()).toContain('Running');
  });
});

test('a view that cannot be drawn leaves the host standing, and can be tried again', async () => {
  jest.spyOn(console, 'error').mockImplementation(() => {});
  server.view = { phase: 'Running', waves: [] };
  await open();
  expect(alert()).toContain('could not be drawn');
  server.view = VIEWS.running;
  fireEvent.click(screen.getByText('Try again'));
  await pass(0);
  expect(shown()).toContain('Running');
});

test('a set that is being deleted says what it waits for', async () => {
  server.view = VIEWS.deleting;
  await open();
  expect(shown()).toMatch(/Deleting.*waiting for shop-prod to be gone/);
});
