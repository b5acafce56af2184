import { screen, within } from '@testing-library/react';
import { REASON_ADVICE } from '../../extension/present/reason-advice';
import { REASON_CODES } from '../../server/contract/reasons';
import { click, pass, server, show } from './mounting';
import { dependency, PREVIEWS, VIEWS } from './views';

const card = (name) => screen.getByLabelText(name, { selector: 'li' });
const steps = () => [...screen.getByLabelText('Waves').children].map((each) => each.getAttribute('aria-label'));
const group = () => screen.getByRole('region', { name: 'Group' });
const pageOf = (set) =>
  `http://localhost/cd/applicationsets/argocd/${set}?node=argoproj.io%2FApplicationSet%2Fargocd%2F${set}%2F0&tab=extension-0`;

describe('a group', () => {
  test('is named, with a link under the base path to each of its other sets', async () => {
    await show(VIEWS.grouped);
    expect(group().textContent).toMatch(/Group, 3 setsplatform.*shop \(this set\) 2 Applications/);
    expect(
      within(group())
        .getAllByRole('link')
        .map(({ href }) => href),
    ).toEqual([pageOf('api'), pageOf('web')]);
  });

  test("links to the overview page from an Application's, since sets may have no page of their own", async () => {
    const { href } = location;
    history.replaceState(null, '', '/cd/applications/argocd/shop-dev');
    await show(VIEWS.grouped).finally(() => history.replaceState(null, '', href));
    expect(within(group()).getByRole<HTMLAnchorElement>('link', { name: 'api' }).href).toBe(
      'http://localhost/cd/waves?set=argocd%2Fapi',
    );
  });

  test('says in words which set each Application is of', async () => {
    await show(VIEWS.grouped);
    expect(card('shop-prod-eu').textContent).toContain('SetThis set');
    expect(within(card('api-prod-us')).getByRole('link', { name: 'api' }).href).toBe(pageOf('api'));
    expect(card('api-prod-us').textContent).not.toContain('This set');
  });

  test('leaves no trace on a set by itself', async () => {
    await show(VIEWS.awaitingApproval);
    expect(document.querySelector('.waves-own, .waves-group')).toBeNull();
    await click('Pause');
    expect(card('shop-canary').textContent).not.toMatch(/set/i);
    expect(screen.getByRole('dialog').textContent).not.toContain('group');
  });

  test('says what it still lacks, even without a wave', async () => {
    await show(VIEWS.groupIncomplete);
    expect(group().textContent).toMatch(/3 of 4 sets.*api generators fail.*web generating/);
    expect(card('database').textContent).toMatch(/Not ready.*to generate/);
  });

  test('of fifty waves marks this set’s in the index', async () => {
    await show(VIEWS.groupOfFiftyWaves);
    const marked = within(screen.getByLabelText('Go to a wave')).getAllByLabelText(/with this set$/);
    expect(marked.map(({ textContent }) => textContent)).toEqual(['1', '11', '21', '31', '41']);
  });

  test('of thousands has a few sets at first, and can be narrowed to this one', async () => {
    await show(VIEWS.groupOfFiveThousand);
    expect(within(group()).getAllByRole('listitem')).toHaveLength(12);
    expect(group().textContent).toContain('shop (this set)');
    await click('Show all 50 sets', { among: within(group()) });
    expect(within(group()).getAllByRole('listitem')).toHaveLength(50);

    const cells = () => [...document.querySelectorAll('.waves-grid [role=group] button')].map(({ title }) => title);
    expect(cells()).toContainEqual(expect.stringMatching(/^api-.*, api: /));
    await click('Only this set');
    expect(cells().length).toBeGreaterThan(0);
    expect(cells().filter((title) => !title.includes(', this set: '))).toEqual([]);
  });

  test.each([
    ['Pause', /Pause the group platform\?.*resumes the group/],
    ['Abort', /the group is paused/],
    ['Approve prod', /Approve prod\?/],
    ['New rollout', /Start a rollout of the group platform\?/],
  ])('%s says that it affects all of it', async (button, text) => {
    await show(VIEWS.grouped);
    await click(button);
    const { textContent } = screen.getByRole('dialog');
    expect(textContent).toMatch(text);
    expect(textContent).toContain('This affects the whole group platform, which has 3 sets: api, shop, web.');
  });

  test('is what is resumed after a rollback', async () => {
    await show({ ...VIEWS.rolledBack, group: VIEWS.grouped.group });
    await click('Resume');
    expect(screen.getByRole('dialog').textContent).toMatch(/Resume the group platform\?.*whole group/);
  });

  test('has only this set’s diagnostics marked in this set’s text', async () => {
    const conflict = {
      severity: 'error',
      code: 'x',
      message: 'api and web differ.',
      annotation: 'argocd-waves.io/policy',
    };
    server.preview = { ...PREVIEWS.grouped, diagnostics: [...PREVIEWS.grouped.diagnostics, conflict] };
    await show(VIEWS.grouped);
    await click('Rules', { role: 'tab' });
    await pass(250);
    const draft = screen.getByRole('region', { name: 'Draft' });
    expect([...draft.querySelectorAll('.waves-annotation li')].map(({ textContent }) => textContent)).toEqual([
      'Warning in line 3: The rule matches nothing.',
    ]);
    expect(draft.querySelectorAll('.waves-code > span')).toHaveLength(1);
    expect(screen.getByRole('region', { name: 'Preview' }).textContent).toMatch(/api and web differ.*In api: /);
  });
});

describe('dependencies', () => {
  test('stand before the first wave, the most urgent first, each with its state and reason', async () => {
    await show(VIEWS.awaitingDependencies);
    expect(steps()).toEqual(['Dependencies', 'Wave 1 of 2: canary', 'Wave 2 of 2: prod']);
    expect(card('Dependencies').textContent).toMatch(/2 of 5 sets ready.*storage.*database.*vault.*dns/);
    expect(card('storage').textContent).toMatch(/Missing database depends on it.*does not exist/);
    expect(within(card('storage')).queryByRole('link')).toBeNull();
    expect(
      within(card('database'))
        .getAllByRole('link')
        .map(({ href }) => href),
    ).toEqual([
      pageOf('database'),
      'http://localhost/cd/applications/argocd/database-eu',
      'http://localhost/cd/applications/argocd/database-us',
    ]);
    expect(card('database').textContent).toMatch(/database-usDegradedSyncedand 5 more/);
    expect(card('vault').textContent).toContain('2 Applications that you may not see');
    await click('Show all 5 dependencies');
    expect(card('ingress').textContent).toContain('Ready');
  });

  test('are in the index when the rollout has moved on', async () => {
    const unwell = dependency('database', 'passed', 'DependencyUnhealthy', 'Waiting for database.');
    await show({ ...VIEWS.groupOfFiftyWaves, dependencies: [unwell] });
    expect(steps()).not.toContain('Dependencies');
    await click('Dependencies, passed');
    expect(card('database').textContent).toContain('For the next rollout: Waiting for database.');
  });

  test('say what counterparts share, and which of them are not ready', async () => {
    await show(VIEWS.counterparts);
    expect(card('database').textContent).toMatch(/shop depends on it, per cluster.*database-usDegraded/);
    expect(card('dns').textContent).not.toContain('per ');
  });

  test('have names that stay text', async () => {
    const name = '<img src=x>/../?#';
    await show({ ...VIEWS.idle, dependencies: [dependency(name, 'ready')] });
    expect(new URL(screen.getByText(name).href).pathname).toBe(
      `/cd/applicationsets/argocd/${encodeURIComponent(name)}`,
    );
    expect(document.querySelector('img')).toBeNull();
  });
});

test('a wait for another set comes with advice', async () => {
  await show(VIEWS.awaitingDependencies);
  expect(screen.getByRole('region', { name: 'Summary' }).textContent).toContain('take the set out of dependsOn');
  const advised = Object.keys(REASON_ADVICE);
  expect(REASON_CODES).toEqual(expect.arrayContaining(advised));
  // A button ends the one, and the other is no wait.
  const unadvised = REASON_CODES.filter((code) => code.startsWith('Dependency') && !advised.includes(code));
  expect(unadvised).toEqual(['DependencyTakenBack', 'DependencyMoved']);
});
