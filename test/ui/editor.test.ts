import { screen } from '@testing-library/react';
import { answer, hang, refusal } from './argocd-server';
import { alert, click, pass, server, show, type } from './mounting';
import { PREVIEWS, VIEWS } from './views';

const SYNCSET = 'argocd-waves.io/syncset';
const preview = () => screen.getByRole('region', { name: 'Preview' }).textContent;
const onPreview = (reply) => (server.intercept = (call) => (call.method === 'POST' ? reply(call) : undefined));

async function edit(view = VIEWS.running) {
  await show(view);
  await click('Rules', { role: 'tab' });
  await pass(250);
}

test('an unmanaged set opens on a draft that would only observe', async () => {
  await show(VIEWS.unmanaged);
  expect(screen.getByRole('note').textContent).toContain('Sync this set in waves');
  expect(screen.getByLabelText('argocd-waves.io/policy').value).toBe('mode: observe\n');
});

test('it starts from the set’s own rules, and marks who would move', async () => {
  await edit();
  expect(server.posted()).toEqual([VIEWS.running.annotations]);
  expect(preview()).toMatch(
    /shop-canary \(from canary\).*Left out.*shop-prod-ap \(from prod\).*2 Applications would move/,
  );
});

test('the preview has each wave’s gates and budget, and why an Application is left out', async () => {
  await edit();
  expect(screen.getByLabelText('Wave 2: prod').textContent).toMatch(
    /1 failure allowed.Beforewebhook change-boardAfterbake for 10m, Prometheus main \(at most 0.01\)/,
  );
  expect(screen.getByLabelText('Wave 1: dev').textContent).not.toMatch(/allowed|Before|After/);
  expect(preview()).toContain('The cause is “unmatched: never”.');
});

test('it says so when the set’s own rules are withheld', async () => {
  await edit(VIEWS.partlyHidden);
  expect(screen.getByRole('note').textContent).toContain('own rules are not shown');
});

test('it asks once typing pauses, gives up an earlier request, and asks for nothing but previews', async () => {
  await edit();
  server.proxied = [];
  onPreview((call) => (call.body.syncset === 'ab' ? hang(call) : answer(200, PREVIEWS.faulty)));
  type(SYNCSET, 'a');
  await pass(100);
  type(SYNCSET, 'ab');
  await pass(250);
  expect(preview()).toContain('Updating');
  type(SYNCSET, 'abc');
  await pass(250);
  const posts = server.proxied.filter(({ method }) => method === 'POST');
  expect(posts.map(({ pathname, body, signal }) => [pathname.split('/').at(-1), body.syncset, signal.aborted])).toEqual(
    [
      ['preview', 'ab', true],
      ['preview', 'abc', false],
    ],
  );
  expect(preview()).toContain('until the error is mended');
  expect(
    screen
      .getByRole('textbox', { name: SYNCSET, description: /Error in line 2 ?: Unknown field/ })
      .getAttribute('aria-invalid'),
  ).toBe('true');
});

test('a draft outlasts another section and a lost session, until it is discarded', async () => {
  await edit();
  type(SYNCSET, '- name: mine');
  await click('History', { role: 'tab' });
  server.intercept = () => answer(401, 'Invalid token');
  await pass(1000);
  expect(screen.queryByRole('tablist')).toBeNull();
  server.intercept = () => undefined;
  await pass(3000);
  await click('Rules', { role: 'tab' });
  expect(screen.getByLabelText(SYNCSET).value).toBe('- name: mine');
  await click('Discard changes');
  expect(screen.getByLabelText(SYNCSET).value).toBe(VIEWS.running.annotations.syncset);
});

test('a preview is asked for again after an outage, but not after a refusal', async () => {
  onPreview(() => answer(502));
  await edit();
  expect(alert()).toContain('does not answer');
  onPreview(() => refusal(413, 'body-too-large', 'The draft is too long.'));
  await pass(20_000);
  expect(alert()).toContain('The draft is too long.');
  expect(server.posted()).toHaveLength(2);
});

test('without a clipboard, the annotation is offered to copy by hand', async () => {
  await edit();
  type(SYNCSET, '- name: all');
  await click('Copy annotation');
  expect(document.activeElement.value).toBe(`${SYNCSET}: |\n  - name: all\n`);
});
