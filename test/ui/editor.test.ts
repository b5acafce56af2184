import { cleanup, screen } from '@testing-library/react';
import { answer, applicationSet, hang, refusal } from './argocd-server';
import { alert, click, open, pass, server, show, type } from './mounting';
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

test('it starts from the set’s own rules, which move nothing wherever the last rollout put its Applications', async () => {
  await edit(VIEWS.failed);
  expect(server.posted()).toEqual([VIEWS.failed.annotations]);
  expect(preview()).toContain('shop-canary');
  expect(preview()).not.toMatch(/\(from|would move/);
});

test('an edit marks who would move', async () => {
  await edit();
  const [dev, prod] = PREVIEWS.sound.waves;
  onPreview(() => answer(200, { ...PREVIEWS.sound, waves: [prod, { ...dev, weight: 40 }] }));
  type(SYNCSET, '- name: prod');
  await pass(250);
  expect(preview()).toMatch(/shop-prod-eu \(now before dev\).*2 Applications would move/);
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

describe('a draft, once the tab was left,', () => {
  const draft = () => screen.getByLabelText(SYNCSET).value;
  const withRules = (syncset) => ({ ...VIEWS.running, annotations: { ...VIEWS.running.annotations, syncset } });

  beforeEach(async () => {
    await edit();
    type(SYNCSET, '- name: mine');
    cleanup();
  });

  test('is there again, until it is discarded, and the focus then goes to the rules', async () => {
    await open();
    expect([draft(), screen.queryByRole('note')]).toEqual(['- name: mine', null]);
    screen.getByRole('button', { name: 'Discard changes' }).focus();
    await click('Discard changes');
    expect(document.activeElement).toBe(screen.getByLabelText(SYNCSET));
    cleanup();
    await edit();
    expect(draft()).toBe(VIEWS.running.annotations.syncset);
  });

  test('is not that of another set', async () => {
    const other = applicationSet(server.generated);
    await open({ ...other, metadata: { ...other.metadata, name: 'other' } });
    await click('Rules', { role: 'tab' });
    expect(draft()).toBe(VIEWS.running.annotations.syncset);
  });

  test('says that the annotations have changed under it', async () => {
    await show(withRules('- name: theirs'));
    expect(draft()).toBe('- name: mine');
    expect(screen.getByRole('note').textContent).toContain('have changed since this draft began');
  });

  test('is done with when it has been committed', async () => {
    await show(withRules('- name: mine\n'));
    expect([screen.queryByRole('note'), screen.queryByText('Discard changes'), sessionStorage.length]).toEqual([
      null,
      null,
      0,
    ]);
  });

  test('is kept from a user who is not shown the set’s rules', async () => {
    await show(VIEWS.partlyHidden);
    expect(draft()).not.toContain('mine');
  });

  test.each(['{', 'null', '{"draft":{"syncset":1}}'])('is left out if the storage has %s for it', async (stored) => {
    sessionStorage.setItem(sessionStorage.key(0), stored);
    await edit();
    expect(draft()).toBe(VIEWS.running.annotations.syncset);
  });
});

test('the editor works where the browser stores nothing', async () => {
  jest.spyOn(Storage.prototype, 'setItem').mockImplementation(() => {
    throw new Error('quota');
  });
  await edit();
  type(SYNCSET, '- name: mine');
  expect(screen.getByLabelText(SYNCSET).value).toBe('- name: mine');
});

describe('Copy', () => {
  const POLICY = 'argocd-waves.io/policy';
  const said = () => screen.getByRole('region', { name: 'Draft' }).querySelector('[role=status]').textContent;
  const withPolicy = { ...VIEWS.running, annotations: { syncset: '- name: all', policy: 'mode: manual' } };

  test.each([
    ['cannot be checked', () => answer(502), 250, 'The draft has not been checked.'],
    ['is yet to be checked', () => answer(200, PREVIEWS.faulty), 0, 'The draft has not been checked.'],
    ['has errors', () => answer(200, PREVIEWS.faulty), 250, 'The draft has errors.'],
    ['has warnings', () => answer(200, PREVIEWS.grouped), 250, 'The draft has warnings.'],
    ['is sound', () => answer(200, PREVIEWS.sound), 250, undefined],
  ])('tells of a draft that %s', async (_, reply, wait, caveat) => {
    await edit();
    onPreview(reply);
    type(SYNCSET, '- name: mine');
    await pass(wait);
    await click('Copy annotation');
    expect(/The draft has [a-z ]+\./.exec(said())?.[0]).toBe(caveat);
    expect(said()).not.toContain('Remove');
  });

  test('says to remove an annotation that was emptied, which pasting would leave as it is', async () => {
    await edit(withPolicy);
    type(POLICY, '\n');
    await click('Copy annotation');
    expect(said()).toContain(`Remove ${POLICY} from the ApplicationSet`);
    type(SYNCSET, '');
    expect(said()).toBe(`Remove ${SYNCSET} and ${POLICY} from the ApplicationSet, since the draft has none.`);
  });
});
