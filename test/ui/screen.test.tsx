import * as React from 'react';
import { fireEvent, render, screen, within } from '@testing-library/react';
import { Screen } from '../../extension/components/screen';
import { duration, shortRevision } from '../../extension/present/format';
import { NOW, R1, R2, VIEWS } from './views';

const draw = (view, now = NOW) => render(<Screen feed={{ view }} now={now} />);
const summary = () => screen.getByRole('region', { name: 'Summary' });
const card = (name) => screen.getByLabelText(name, { selector: 'li' });
const names = (element = document.body) => [...element.querySelectorAll('a')].map((link) => link.textContent);

test.each([
  ['unmanaged', 'Not managed'],
  ['invalid', 'Invalid configuration'],
  ['observing', 'Observing'],
  ['idle', 'Idle'],
  ['preparing', 'Preparing'],
  ['running', 'Running'],
  ['waiting', 'Waiting'],
  ['paused', 'Paused'],
  ['succeeded', 'Succeeded'],
  ['failed', 'Failed'],
  ['aborted', 'Aborted'],
  ['superseded', 'Superseded'],
])('%s: the top line has the phase in words, and the reason', (state, phase) => {
  draw(VIEWS[state]);
  expect(within(summary()).getAllByRole('definition')[0].textContent).toBe(phase);
  expect(within(summary()).getByRole('status').textContent).toContain(VIEWS[state].reason.message);
  expect(document.body.textContent).not.toMatch(/undefined|NaN|null/);
});

describe('the top line', () => {
  test('has the pins, the progress and the time so far', () => {
    draw(VIEWS.running);
    for (const text of ['Rollout 7', '2222222', 'shop @ main', '1 of 5', '1 of 3 waves', '1m 5s']) {
      expect(within(summary()).queryByText(text)).not.toBeNull();
    }
    expect(summary().textContent).not.toMatch(/newer change|Paused/);
  });

  test('stops the clock at the end, and does not count a dropped Application', () => {
    draw(VIEWS.succeeded);
    for (const text of ['42s', 'ended 23s ago', '2 of 2']) expect(within(summary()).queryByText(text)).not.toBeNull();
  });

  test.each([
    [VIEWS.waiting, 'A newer change is waiting'],
    [{ ...VIEWS.succeeded, paused: true }, 'Paused: no sync starts'],
    [VIEWS.multiSource, 'shop @ 1.*, values @ HEAD'],
  ])('says what else matters: %#', (view, text) => {
    draw(view);
    expect(summary().textContent).toContain(text);
  });

  test('tells the state of the set from the outcome of its last rollout', () => {
    draw({ ...VIEWS.succeeded, phase: 'Invalid' });
    expect(summary().textContent).toMatch(/^StatusInvalid configurationRollout 7Succeeded/);
  });

  test('names a phase that it does not know', () => {
    draw({ ...VIEWS.running, phase: 'Hibernating' });
    expect(summary().textContent).toContain('Hibernating');
  });
});

describe('the waves', () => {
  test('stand in order, each with its state, counts and pace', () => {
    draw(VIEWS.running);
    const waves = [...screen.getByRole('list', { name: 'Waves' }).children];
    expect(waves.map((wave) => names(wave))).toEqual([
      ['shop-dev'],
      ['shop-canary'],
      ['shop-prod-eu', 'shop-prod-us', 'shop-prod-ap'],
    ]);
    expect(waves[1].textContent).toMatch(/^Wave 2 of 3Runningcanary1 syncingall at once, until healthy/);
    expect(waves[2].textContent).toContain('2 at a time');
  });

  test('show all that is known of an Application', () => {
    draw(VIEWS.failed);
    const canary = within(card('shop-canary'));
    for (const text of [
      'Failed',
      'OutOfSync',
      'Degraded',
      'eu-1',
      '1111111 → 2222222',
      'rule 1',
      'The smoke test failed.',
    ]) {
      expect(canary.queryByText(text)).not.toBeNull();
    }
    expect(canary.queryByTitle(`${R1} → ${R2}`)).not.toBeNull();
    expect(canary.getByRole('link').href).toBe('http://localhost/applications/argocd/shop-canary');
    expect(card('shop-dev').textContent).toContain('in-cluster');
  });

  test('pair revisions by source', () => {
    draw(VIEWS.multiSource);
    const lines = [...card('shop-canary').querySelectorAll('.waves-revision')];
    expect(lines.map((line) => line.textContent)).toEqual(['1.4.0', 'none → 2222222']);
  });

  test('leave newcomers and those left out apart', () => {
    draw(VIEWS.waiting);
    expect(names(screen.getByRole('region', { name: 'Newcomers' }))).toEqual(['shop-prod-sa']);
    expect(names(screen.getByRole('region', { name: 'Left out' }))).toEqual(['shop-sandbox']);
  });

  test('stay small at 5,000 Applications, with failures first and more on request', () => {
    draw(VIEWS.big);
    expect(names()).toHaveLength(8);
    expect(names().slice(0, 3)).toEqual(['shop-4999', 'shop-4000', 'shop-4001']);
    expect(document.body.textContent).toContain('1 failed, 1 syncing, 998 pending, 4,000 passed');
    expect(document.body.textContent).toContain('4,992 not shown');
    fireEvent.click(screen.getByText('Show 50 more'));
    expect(names()).toHaveLength(58);
  });

  test('keep the cards of a small wave in place, but for failures', () => {
    const [wave] = VIEWS.big.waves;
    draw({ ...VIEWS.big, waves: [{ ...wave, applications: [0, 4000, 4001, 4999].map((i) => wave.applications[i]) }] });
    expect(names()).toEqual(['shop-4999', 'shop-0', 'shop-4000', 'shop-4001']);
  });
});

test('auto-sync is an alert, ahead of other diagnostics', () => {
  draw(VIEWS.autoSync);
  expect(screen.getByRole('alert').textContent).toMatch(/^Auto-sync ignores.*shop-prod-eu.*automated.enabled: false/);
  expect(screen.getAllByRole('note')).toHaveLength(2);
  fireEvent.click(screen.getByText('Show all 4 diagnostics'));
  expect(screen.getAllByRole('note')).toHaveLength(3);
});

test('an error in the annotations is an alert', () => {
  draw(VIEWS.invalid);
  expect(screen.getByRole('alert').textContent).toContain('unknown field "wieght"');
});

test('only an unmanaged set has the how-to', () => {
  draw(VIEWS.idle);
  expect(document.body.textContent).not.toContain('argocd-waves.io/syncset');
  draw(VIEWS.unmanaged);
  expect(document.body.textContent).toContain('argocd-waves.io/syncset');
});

test('markup from the cluster is shown as text, and cannot steer a link', () => {
  draw(VIEWS.markup);
  expect(document.querySelector('img')).toBeNull();
  for (const what of 'reason diagnostic wave /../name? failure cluster rule revision trigger branch pin'.split(' ')) {
    expect(document.body.textContent).toContain(`<img src=x onerror=alert(1)>${what}`);
  }
  expect(screen.getByRole('link').href).toMatch(/^http:\/\/localhost\/applications\/argocd\/[^/?]+$/);
});

test.each([
  [R1, '1111111'],
  ['c'.repeat(64), 'ccccccc'],
  [`sha256:${'d'.repeat(64)}`, 'sha256:ddddddd'],
  ['1.12.0-rc.1', '1.12.0-rc.1'],
  ['20300101120000', '20300101120000'],
])('the revision %s is shown as %s', (revision, short) => expect(shortRevision(revision)).toBe(short));

test.each([
  [-5000, '0s'],
  [59_999, '59s'],
  [3_600_000, '1h 0m'],
  [90_000_000, '1d 1h'],
])('%i ms is shown as %s', (milliseconds, text) => expect(duration(milliseconds)).toBe(text));
