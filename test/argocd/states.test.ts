import { everywhere, install, push, untilReasonIs, untilResolvedBy, versions } from '../scenarios/steps';
import { act, summaryOf, untilSummary } from '../support/browser';
import { type ArgocdUi, expectAccessible, startArgocdUi, tabOf } from '../support/real/ui';
import { type ArgocdWorld, createArgocdWorld } from '../support/real/world';

const WAVES = [['dev'], ['prod-eu', 'prod-us']];
const POLICY = `p, role:readonly, extensions, invoke, waves, allow
p, role:releaser, applications, sync, */*, allow
g, role:releaser, role:readonly
g, sre, role:releaser
g, pipeline, role:releaser
g, viewer, role:readonly
g, operator, role:admin`;
const USERS = { operator: { groups: ['sre'] }, 'on-call': { groups: ['sre'] }, pipeline: {}, viewer: {} };

let ui: ArgocdUi, world: ArgocdWorld, since, r2;

const at = (version) => everywhere(WAVES, { version });
const visit = (user, options?) => ui.visit(user, tabOf(`${world.prefix}fleet`), options);
const cardOf = (page, name) => page.getByRole('listitem', { name: world.prefix + name, exact: true });
const untilCard = (page, name, text) =>
  cardOf(page, name)
    .filter({ hasText: new RegExp(text) })
    .waitFor();
const short = (revision) => revision.slice(0, 7);

/** Checks a state as an admin in the light theme, and as a read-only user in the dark one. */
async function inBothThemes(name, check) {
  for (const [page, look] of [
    [admin, 'admin-light'],
    [viewer, 'viewer-dark'],
  ]) {
    await check(page);
    await expectAccessible(page, `${name}-${look}`);
  }
}

let admin, viewer;

beforeAll(async () => {
  ui = await startArgocdUi(POLICY, USERS);
  world = await createArgocdWorld(ui.argocd);
  since = await install(world, { waves: WAVES });
  await world.apply({ waves: WAVES, settings: [{}, { approval: { groups: ['sre'], count: 2 } }] });
  admin = await visit('operator', { height: 1000 });
  viewer = await visit('viewer', { theme: 'dark', height: 1000 });
}, 400_000);

afterAll(async () => {
  try {
    await world?.close();
  } finally {
    await ui?.stop();
  }
});

// Each test takes the set from where the one before has left it.

test('two people of the group approve, and a pipeline that may sync cannot', async () => {
  await world.act({ action: 'hold', application: 'prod-us', comment: 'The disk is full.' });
  r2 = await push(world, at('v2'));
  await untilResolvedBy(world, 'approve');
  const other = await visit('pipeline');
  await untilSummary(other, /2 people of sre.*Only members of sre may approve/);
  await other.context().close();

  await act(admin, 'Approve');
  await inBothThemes('half-approved', (page) => untilSummary(page, /1 of 2 approvals: operator/));
  await untilSummary(admin, /You have approved it/);
  expect(await versions(world, WAVES)).toEqual(['v2', 'v1', 'v1']);

  const second = await visit('on-call');
  await act(second, 'Approve');
  await second.context().close();
  await admin.getByText('Approved by operator and on-call').waitFor();
  await since.ends('Succeeded');
  expect(await versions(world, WAVES)).toEqual(['v2', 'v2', 'v1']);
}, 300_000);

test('a success with a held Application says that it is behind, who holds it and what it runs', async () => {
  await inBothThemes('behind', async (page) => {
    await untilSummary(page, /1 behind/);
    await page.getByText('1 Application is behind').waitFor();
    await untilCard(page, 'prod-us', `Runs${short(since.r1)}Did not get${short(r2)}.*Held by admin.*The disk is full`);
  });
  await viewer.getByRole('button', { name: /^Release/, disabled: true }).waitFor();
}, 300_000);

test('after an abort the cards say what runs, and a commit meanwhile is shown as waiting', async () => {
  const r3 = await push(world, at('v3'));
  await untilSummary(admin, new RegExp(`${short(r3)}.*2 people of sre`));
  await act(admin, 'Abort', 'Wrong branch.');
  const r4 = await push(world, at('v4'));
  await inBothThemes('aborted', async (page) => {
    await untilSummary(page, new RegExp(`Aborted by operator.*Wrong branch.*newer change is waiting: ${short(r4)}`));
    await untilCard(page, 'dev', `Runs${short(r3)}`);
    await untilCard(page, 'prod-eu', `Not reached.*Runs${short(r2)}Did not get${short(r3)}`);
  });
  await summaryOf(admin).getByRole('button', { name: 'Resume' }).click();
  await admin
    .getByRole('dialog')
    .getByText(`the newer change ${short(r4)}`)
    .waitFor();
  await expectAccessible(admin, 'resume-dialog');
  await admin.keyboard.press('Escape');
}, 300_000);

test('a rollback names its target, and the advice to revert ends with the revert', async () => {
  await summaryOf(admin).getByRole('button', { name: 'Roll back' }).click();
  await admin.getByRole('dialog', { name: new RegExp(`to ${short(r2)}`) }).waitFor();
  await expectAccessible(admin, 'rollback-dialog');
  await admin.keyboard.press('Escape');
  await act(admin, 'Roll back', 'Checkout is down.');
  await inBothThemes('rolled-back', async (page) => {
    await untilSummary(page, /is rolled back.*Revert the change.*Rolled back by operator/);
    await untilCard(page, 'dev', `Runs${short(r2)}`);
  });
  expect(await versions(world, WAVES)).toEqual(['v2', 'v2', 'v1']);
  await push(world, at('v2'));
  await untilSummary(admin, /Git no longer holds the change/);
}, 300_000);

test('a short SHA is completed, and the top line fits a phone', async () => {
  await act(admin, 'Resume');
  await summaryOf(admin)
    .getByRole('button', { name: /rollout$/ })
    .click();
  await admin.getByRole('dialog').getByLabel('Revision').fill(short(r2));
  await admin.getByRole('dialog').getByText(`That is ${r2}`).waitFor();
  await expectAccessible(admin, 'short-sha');
  await admin.keyboard.press('Escape');
  await viewer.setViewportSize({ width: 400, height: 900 });
  await expectAccessible(viewer, 'phone');
  await viewer.setViewportSize({ width: 1440, height: 1000 });
}, 300_000);

test('a pause in a bake is resumed at its own revision, and after a failed metric the way on is a rollback', async () => {
  const metric = { prometheus: 'metrics', query: 'errors', max: 1, interval: '2s' };
  world.answer('metrics', { value: 0 });
  await world.apply({ waves: WAVES, settings: [{ bake: '10m', after: [metric] }, {}] });
  const r5 = await push(world, at('v5'));
  // The held Application cannot show that its share of the aborted change is gone from Git.
  await untilReasonIs(world, 'TakenBack');
  await act(admin, 'anyway');
  await untilReasonIs(world, 'Baking');
  await untilSummary(admin, /to stay healthy until \w{3} \d/);
  await act(admin, 'Pause', 'Incident 4711.');
  const r6 = await push(world, at('v6'));
  await inBothThemes('paused-in-bake', (page) =>
    untilSummary(page, new RegExp(`Paused by operator.*Incident 4711.*newer change is waiting: ${short(r6)}`)),
  );
  await summaryOf(admin).getByRole('button', { name: 'Resume' }).click();
  await admin
    .getByRole('dialog')
    .getByText(new RegExp(`towards ${short(r5)}.*newer change ${short(r6)}`))
    .waitFor();
  await admin.keyboard.press('Escape');

  await act(admin, 'Resume');
  await summaryOf(admin).getByRole('button', { name: 'Resume' }).waitFor({ state: 'detached' });
  expect(await admin.evaluate(() => document.activeElement.closest('.waves-tab') !== null)).toBe(true);
  world.answer('metrics', { value: 5 });
  await untilResolvedBy(world, 'rollback');
  await inBothThemes('metric-failed', async (page) => {
    await untilSummary(page, /Failed.*above 1/);
    expect(await summaryOf(page).getByRole('button').first().textContent()).toBe('Roll back');
  });
}, 300_000);
