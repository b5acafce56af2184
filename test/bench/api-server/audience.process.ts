import { setTimeout as delay } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { openChannel, type Port } from '../memory/channel';
import { SECONDS_BETWEEN_VISITS } from './audience';
import { READER, WATCHERS } from './fleet-objects';
import { openTab, type Page, type Reply } from './tab';

/** As in the tab. */
const BETWEEN_POLLS = 1000;

let isOpen = true;
let watching: Promise<Reply[][]>;

process.on('disconnect', () => process.exit());
openChannel(process as Port).serve({
  async open(page: Page) {
    const tabs = WATCHERS.map((user) => openTab(page, user));
    for (const tab of tabs) await tab.read();
    watching = Promise.all([visit(page), ...tabs.map((tab, index) => watch(page, tab, index / tabs.length))]);
    watching.catch(() => undefined);
  },
  async close() {
    isOpen = false;
    return (await watching).flat();
  },
});

async function watch(page: Page, tab: ReturnType<typeof openTab>, offset: number): Promise<Reply[]> {
  for (await delay(offset * BETWEEN_POLLS); isOpen; await delay(BETWEEN_POLLS)) await tab.read();
  const replies = tab.replies.slice(1);
  await delay(BETWEEN_POLLS);
  if (!isDeepStrictEqual(await tab.read(), await openTab(page, READER).read()))
    throw new Error('After all its updates, a tab has another view than a new tab gets.');
  return replies;
}

/** Someone opens the tab, and leaves. */
async function visit(page: Page): Promise<Reply[]> {
  const replies: Reply[] = [];
  for (let second = 1; isOpen; await delay(1000)) {
    if (second++ % SECONDS_BETWEEN_VISITS !== 2) continue;
    const tab = openTab(page, READER);
    await tab.read();
    replies.push(...tab.replies);
  }
  return replies;
}
