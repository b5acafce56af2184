import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type ServerResponse } from 'node:http';
import { Agent, request as send } from 'node:https';
import type { AddressInfo } from 'node:net';
import type { ControlPlane } from './control-plane';

/** `lose`: the request is applied, and its reply is lost. `swallow`: it goes nowhere, and no reply ever comes. */
export type Fault = 429 | 500 | 'lose' | 'swallow';

export type Front = Awaited<ReturnType<typeof startFront>>;

/** Stands between one replica and the real API server, and spoils the requests that `faultFor` picks. */
export async function startFront(plane: ControlPlane) {
  const agent = new Agent({ ca: readFileSync(plane.caFile), keepAlive: true });
  const watches = new Map<string, ServerResponse>();
  const expiring = new Set<string>();
  const front = {
    url: '',
    faultFor: (): Fault | undefined => undefined,
    faults: [] as Fault[],
    /** The writes that the API server has applied. */
    applied: [] as { method: string; path: string }[],
    /** How often the API server has said that a watch's version is too old. */
    expiries: 0,
    /** Ends every watch, and turns the next one into one from a version that the API server has long forgotten. */
    expireWatches() {
      for (const [path, response] of watches) {
        expiring.add(path);
        response.destroy();
      }
    },
    async stop() {
      server.close().closeAllConnections();
      agent.destroy();
    },
  };

  const server = createServer((request, response) => {
    const { method, headers } = request;
    const url = new URL(request.url, plane.url);
    const path = url.pathname;
    const fault = front.faultFor();
    if (fault) front.faults.push(fault);
    if (fault === 'swallow') return;
    if (fault === 429 || fault === 500) {
      const status = { kind: 'Status', status: 'Failure', code: fault, message: 'a fault of the test' };
      return void response.writeHead(fault, { 'Retry-After': '1' }).end(JSON.stringify(status));
    }
    const isWatch = url.searchParams.has('watch');
    if (isWatch && expiring.delete(path + url.searchParams.has('fieldSelector')))
      url.searchParams.set('resourceVersion', '1');

    const upstream = send(url, { method, headers: { ...headers, host: url.host }, agent }, (answer) => {
      if (method !== 'GET' && answer.statusCode < 300) front.applied.push({ method, path });
      if (fault === 'lose') return void response.destroy();
      if (isWatch) {
        watches.set(path + url.searchParams.has('fieldSelector'), response);
        answer.on('data', (chunk) => (front.expiries += Number(chunk.includes('"code":410'))));
      }
      response.writeHead(answer.statusCode, answer.headers).flushHeaders();
      answer.on('error', () => response.destroy()).pipe(response);
    });
    upstream.on('error', () => response.destroy());
    response.on('close', () => response.writableFinished || upstream.destroy());
    request.pipe(upstream);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  front.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return front;
}
