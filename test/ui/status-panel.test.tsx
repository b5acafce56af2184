import * as React from 'react';
import { render, screen } from '@testing-library/react';
import { WavesFlyout, WavesStatus } from '../../extension/status-panel';
import { answer } from './argocd-server';
import { click, pass, server } from './mounting';
import { LANES, VIEWS } from './views';

const generated = (name, kind = 'ApplicationSet') => ({
  metadata: { name, namespace: 'argocd', ownerReferences: [{ kind, name: 'shop' }] },
  spec: { project: 'retail', destination: {} },
});

async function mount(application, view, Component = WavesStatus) {
  server.view = view;
  const openFlyout = jest.fn();
  const { container } = render(<Component application={application} openFlyout={openFlyout} />);
  await pass(0);
  return { container, openFlyout };
}

const item = () => screen.getByRole('button').textContent;

test.each([
  ['awaitingApproval', 'shop-prod-eu', 'Waiting Wave 3 of 3: waiting for approval'],
  ['awaitingApproval', 'shop-dev-eu', 'Passed Wave 1 of 3: passed'],
  ['running', 'shop-canary', 'Syncing Wave 2 of 3: syncing'],
  ['paused', 'shop-canary', 'Pending Wave 2 of 3: paused'],
  ['failed', 'shop-prod-eu', 'Pending Wave 3 of 3: not reached'],
  ['checking', 'shop-canary', 'Pending Wave 2 of 3: checking'],
  ['baking', 'shop-canary', 'Passed Wave 2 of 3: baking'],
  ['withinBudget', 'shop-prod-ap', 'Deferred Wave 3 of 3: deferred'],
  ['rollingBack', 'shop-canary', 'Syncing Rollback, step 2 of 3: syncing'],
  ['rollingBack', 'shop-dev-eu', 'Pending Rollback, step 3 of 3: pending'],
  ['rolledBack', 'shop-canary', 'Rolled back Wave 2 of 3: rolled back'],
  ['rolledBack', 'shop-dev-us', 'Not rolled back Wave 1 of 3: not rolled back'],
  ['wavePaused', 'shop-prod-eu', 'Paused Wave 3 of 3: prod'],
  ['wavePinned', 'shop-canary', 'Pinned Wave 2 of 3: canary'],
  ['lanes', 'shop-1-prod', 'Waiting Wave 3 of 3: waiting for approval'],
  ['lanes', 'shop-2-prod', 'Pending Wave 3 of 3: pending'],
  ['lanes', 'shop-5-prod', 'Pinned Wave 3 of 3: prod'],
  ['lanes', 'shop-6-prod', 'Pending Wave 3 of 3: not reached'],
  ['observing', 'shop-prod', 'Observing Wave 2 of 2: prod'],
  ['waiting', 'shop-sandbox', 'Left out In no wave'],
  ['waiting', 'shop-prod-sa', 'Newcomer In no wave'],
  ['unmanaged', 'shop-dev', 'Not managed ApplicationSet shop'],
])('%s: %s reads "%s", and opens the view', async (state, name, text) => {
  const { openFlyout } = await mount(generated(name), VIEWS[state]);
  expect(item()).toBe(text);
  expect(server.proxied).toMatchObject([
    { witness: `argocd:${name}`, pathname: expect.stringMatching(/argocd\/shop$/) },
  ]);
  await click(text);
  expect(openFlyout).toHaveBeenCalledTimes(1);
});

test('an Application that no set generated has no item, and asks nothing', async () => {
  const { container } = await mount(generated('shop-dev', 'Other'), VIEWS.running);
  expect([container.innerHTML, server.requests]).toEqual(['', []]);
});

test('in an outage the item says that it is stale, and asks seldom', async () => {
  await mount(generated('shop-canary'), VIEWS.running);
  server.intercept = () => answer(502);
  await pass(15_000);
  expect([item(), server.proxied.length]).toEqual(['Stale Wave 2 of 3: syncing', 2]);
});

test('a view that cannot be drawn leaves the status panel standing', async () => {
  jest.spyOn(console, 'error').mockImplementation(() => {});
  await mount(generated('shop-canary'), { phase: 'Running', waves: [] });
  expect(item()).toContain('Unavailable');
});

test('the view opens at the Application’s own wave, and marks it', async () => {
  await mount(generated('shop-ring-40-3'), VIEWS.fiftyWaves, WavesFlyout);
  expect(document.querySelector('[aria-current]').title).toBe('shop-ring-40-3: Pending');
});

test('in a set with lanes the item tells of the Application’s own lane', async () => {
  const { container } = await mount(generated('shop-2-dev'), VIEWS.lanes);
  expect(container.querySelector('p').textContent).toBe('Lane checkout. All is well.');
});

test('the view opens at the Application’s own lane, and stays with all lanes once the user goes there', async () => {
  server.lanes = LANES;
  await mount(generated('shop-1-prod'), VIEWS.lanes, WavesFlyout);
  await pass(0);
  expect(document.querySelector('[aria-current]').getAttribute('aria-label')).toBe('shop-1-prod');
  await click('All lanes');
  await pass(2000);
  expect(screen.getAllByRole('rowheader')).toHaveLength(LANES.length);
});
