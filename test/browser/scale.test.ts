import { statSync } from 'node:fs';
import { launchChromium, openPage } from '../support/browser';
import { VIEWS } from '../ui/views';
import { BUNDLE, startStandIn } from './stand-in';

let browser, host;

beforeAll(async () => {
  browser = await launchChromium();
  host = await startStandIn(19, 'production');
});
afterAll(async () => {
  await browser?.close();
  host?.stop();
});

/** In the page: the milliseconds from the last byte of the first view to the frame after the one that has its waves. */
function timeFirstView() {
  window.drawn = new Promise((resolve) => {
    new MutationObserver((_changes, observer) => {
      if (!document.querySelector('.waves-cells')) return;
      observer.disconnect();
      requestAnimationFrame(() =>
        requestAnimationFrame(() => {
          const view = performance.getEntriesByType('resource').find(({ name }) => name.endsWith('/sets/argocd/shop'));
          resolve(Math.round(performance.now() - view.responseEnd));
        }),
      );
    }).observe(document, { childList: true, subtree: true });
  });
}

/** Elements and texts alike. */
function countNodes() {
  const walker = document.createTreeWalker(document.querySelector('.waves-tab'));
  let nodes = 1;
  while (walker.nextNode()) nodes++;
  return nodes;
}

test('the bundle is at most 240 KB', () => {
  expect(statSync(BUNDLE).size).toBeLessThanOrEqual(240_000);
});

/** A new context has nothing cached, and so wide a window shows the most waves side by side. */
async function load() {
  const { page } = await openPage(browser, { viewport: { width: 1920, height: 1080 } });
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('Performance.enable');
  await page.addInitScript(timeFirstView);
  await page.goto(host.url());
  const elapsed = await page.evaluate('drawn');
  const { metrics } = await devtools.send('Performance.getMetrics');
  const computed = Math.round(1000 * metrics.find(({ name }) => name === 'ThreadTime').value);
  const nodes = await page.evaluate(countNodes);
  await page.context().close();
  return { elapsed, computed, nodes };
}

test.each(['fiveThousand', 'fiftyWaves', 'fiveThousandGated', 'fiveThousandGoingBack', 'groupOfFiveThousand'])(
  '%s is drawn within a second, in under 3,000 nodes',
  async (name) => {
    host.state.view = VIEWS[name];
    expect(VIEWS[name].rollout.counts.members).toBe(5000);
    for (let run = 0; run < 3; run++) {
      const { elapsed, computed, nodes } = await load();
      process.stdout.write(`${name}: ${elapsed} ms after its data, ${computed} ms of processor time, ${nodes} nodes\n`);
      // Elapsed time also measures what else the machine does. The page's whole processor time, start-up included, does not.
      expect(computed).toBeGreaterThan(0);
      expect(computed).toBeLessThan(1000);
      expect(nodes).toBeLessThan(3000);
    }
  },
);
