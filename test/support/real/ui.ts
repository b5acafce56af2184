import { copyFileSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { launchChromium, openPage, photograph, violations } from '../browser';
import { type Argocd, NAMESPACE, startArgocd } from './argocd';
import { isBefore } from './version';

/** argocd-server reads extensions from nowhere else. */
const EXTENSIONS = '/tmp/extensions';
const BUNDLE = join(__dirname, '..', '..', '..', 'dist', 'extension', 'extension-waves.js');
const KINDS = ['Namespace', 'ConfigMap', 'Secret', 'Service', 'Deployment', 'ApplicationSet'];

export const nodeOf = (set: string) => `node=argoproj.io/ApplicationSet/${NAMESPACE}/${set}/0&tab=extension-0`;
/** Before 3.5 a set has no page of its own with tabs, and ours is under the overview page. */
export const tabOf = (set: string) =>
  isBefore('3.5') ? `waves?set=${NAMESPACE}%2F${set}` : `applicationsets/${NAMESPACE}/${set}?${nodeOf(set)}`;

export type ArgocdUi = Awaited<ReturnType<typeof startArgocdUi>>;

/** Puts the built tab where every argocd-server of this machine finds it. Returns the function that removes it. */
export function installTab(): () => void {
  mkdirSync(EXTENSIONS, { recursive: true });
  const installed = mkdtempSync(join(EXTENSIONS, 'waves-test-'));
  copyFileSync(BUNDLE, join(installed, 'extension-waves.js'));
  return () => rmSync(installed, { recursive: true, force: true });
}

/** Real Argo CD with the built tab in its UI, and a browser. `users` gives each account's further claims. */
export async function startArgocdUi(policy: string, users: Record<string, object>) {
  const browser = await launchChromium();
  const removeTab = installTab();
  const tokens: Record<string, string> = {};
  let argocd: Argocd;

  async function stop() {
    removeTab();
    try {
      await browser.close();
    } finally {
      await argocd?.stop();
    }
  }

  try {
    argocd = await startArgocd();
    await argocd.controlPlane.must('PATCH', `/api/v1/namespaces/${NAMESPACE}/configmaps/argocd-cm`, {
      data: { 'resource.inclusions': JSON.stringify([{ apiGroups: ['*'], kinds: KINDS, clusters: ['*'] }]) },
    });
    await argocd.setPolicy({ 'policy.csv': policy, scopes: '[groups, iss]' });
    for (const [user, claims] of Object.entries(users)) tokens[user] = await argocd.addUser(user, claims);
  } catch (error) {
    await stop();
    throw error;
  }

  /** The page gets nothing but this Argo CD, as the network namespace has only loopback. */
  async function visit(user: string, path: string, { theme = 'light', width = 1440, height = 900 } = {}) {
    const { page } = await openPage(browser, { viewport: { width, height } });
    await page.context().addCookies([{ name: 'argocd.token', value: tokens[user], url: argocd.url }]);
    await page.addInitScript(
      (theme) => localStorage.setItem('view_preferences', JSON.stringify({ version: 5, theme })),
      theme,
    );
    await page.goto(`${argocd.url}/${path}`);
    return page;
  }

  const closePages = () => Promise.all(browser.contexts().map((context) => context.close()));
  return { argocd, tokens, visit, closePages, stop };
}

/** For a file whose tests share one UI and one world. Either is absent if its start has failed. */
export function tearDownAfterTests(shared: () => { ui?: ArgocdUi; world?: { close(): Promise<void> } }) {
  afterEach(() => shared().ui?.closePages());
  afterAll(async () => {
    const { ui, world } = shared();
    try {
      await world?.close();
    } finally {
      await ui?.stop();
    }
  });
}

export async function expectAccessible(page: Page, name: string) {
  await photograph(page, `argocd-${name}`);
  expect(await violations(page, '.waves-tab')).toEqual([]);
}
