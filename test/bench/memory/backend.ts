import { fork } from 'node:child_process';
import { dirname, join } from 'node:path';
import type { Cluster } from '../../../server/kube/cluster';
import { peakMegabytes } from '../api-server/samples';
import { profileOptions } from '../profile';
import { openChannel } from './channel';
import { serveCluster, type Request } from './cluster-server';

/** A limit on refreshes and operations that is never reached. */
export const UNLIMITED = { requestsPerSecond: 1_000_000 };

export type Backend = ReturnType<typeof startBackend>;

export function startBackend(name: string, options: object, cluster: Cluster, onRequest: (request: Request) => void) {
  const child = fork(join(dirname(process.argv[1]), 'controller.process.js'), [JSON.stringify(options)], {
    execArgv: profileOptions(name),
  });
  const exited = new Promise((resolve) => child.on('exit', (code, signal) => resolve(signal ?? code)));
  const channel = openChannel({
    // A message can only be lost to a process that has gone, which `exited` reports.
    send: (message) => child.send(message, () => undefined),
    on: (event, listener) => child.on(event, listener),
  });
  const endWatches = serveCluster(channel, cluster, onRequest);
  const ask = <T>(method: string) =>
    Promise.race([
      channel.ask<T>(method),
      exited.then((how) => Promise.reject(new Error(`The backend exited with ${how}.`))),
    ]);

  return {
    isRunning: () => child.connected,
    isReady: () => ask<boolean>('isReady'),
    cpuSeconds: () => ask<number>('cpuSeconds'),
    peakMegabytes: () => peakMegabytes(child.pid),
    watchStalls: () => ask('watchStalls'),
    /** The longest that its event loop has stood still since `watchStalls`, in milliseconds. */
    longestStall: () => ask<number>('longestStall'),
    async stop() {
      endWatches();
      if (child.connected) child.disconnect();
      const timer = setTimeout(() => child.kill('SIGKILL'), 60_000);
      await exited;
      clearTimeout(timer);
    },
  };
}
