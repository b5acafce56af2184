import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Browser, type BrowserContextOptions, chromium, type Locator, type Page } from 'playwright-core';
import { findProgram } from './programs';

const AXE = readFileSync(require.resolve('axe-core/axe.min.js'), 'utf8');

export function launchChromium(): Promise<Browser> {
  const hint = 'Debian has it as "chromium". Put it on PATH, or set CHROMIUM_BIN.';
  return chromium.launch({ executablePath: findProgram('chromium', { variable: 'CHROMIUM_BIN', hint }) });
}

/** A page with cookies of its own. `errors` collects what its scripts throw or log as an error. */
export async function openPage(browser: Browser, options: BrowserContextOptions = {}) {
  const context = await browser.newContext({
    viewport: { width: 1440, height: 900 },
    reducedMotion: 'reduce',
    timezoneId: 'UTC',
    ...options,
  });
  context.setDefaultTimeout(60_000);
  const page = await context.newPage();
  const errors: string[] = [];
  page.on('pageerror', (error) => errors.push(error.message));
  page.on('console', (message) => {
    if (message.type() === 'error' && !message.text().startsWith('Failed to load')) errors.push(message.text());
  });
  return { page, errors };
}

export const summaryOf = (page: Page): Locator => page.getByRole('region', { name: 'Summary' });

export const untilSummary = (page: Page, text: RegExp | string): Promise<void> =>
  summaryOf(page).filter({ hasText: text }).waitFor();

/** Takes an action of the top line through its dialog. */
export async function act(page: Page, button: string, comment = ''): Promise<void> {
  await summaryOf(page).getByRole('button', { name: button }).click();
  await page.getByRole('dialog').getByLabel('Comment').fill(comment);
  await page.getByRole('dialog').locator('[type=submit]').click();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
}

/** What axe finds wrong inside the selector, contrast and the size of targets included. */
export async function violations(page: Page, selector = 'html'): Promise<string[]> {
  if (!(await page.evaluate('"axe" in window'))) await page.evaluate(AXE);
  const options = { resultTypes: ['violations'], rules: { 'target-size': { enabled: true } } };
  const found = await page.evaluate(
    `axe.run(${JSON.stringify(selector)}, ${JSON.stringify(options)}).then((r) => r.violations)`,
  );
  return found.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}\n${node.failureSummary}`));
}

/** Keeps a picture for a person to look at, if WAVES_SCREENSHOTS names a folder. */
export async function photograph(page: Page, name: string): Promise<void> {
  const folder = process.env.WAVES_SCREENSHOTS;
  if (!folder) return;
  mkdirSync(folder, { recursive: true });
  await page.screenshot({ path: join(folder, `${name}.png`), fullPage: true });
}
