import { fork } from 'node:child_process';
import { join } from 'node:path';
import { openChannel } from '../memory/channel';
import type { Page, Reply } from './tab';

const PROGRAM = join(__dirname, '../../../.bench/audience.process.js');

export const SECONDS_BETWEEN_VISITS = 10;

/** The tabs have a process of their own, so that their times hold nothing of the simulated Argo CD's work. */
export function startAudience() {
  const child = fork(PROGRAM);
  const channel = openChannel(child);
  return {
    /** Resolves once each tab has its first view. */
    open: (page: Page) => channel.ask<void>('open', page),
    /** All replies since the opening. Rejects if a request has failed, or a tab does not end with the whole view. */
    close: () => channel.ask<Reply[]>('close'),
    kill: () => child.kill(),
  };
}
