import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { writeKubeconfig } from './kubeconfig';

export interface Received {
  method: string;
  path: string;
  query: Record<string, string>;
  headers: IncomingHttpHeaders;
  body: string;
  at: number;
  /** Tells connections apart. */
  clientPort: number;
}

export type Reply = (response: ServerResponse, request: Received) => void;
export type FaultyApiServer = Awaited<ReturnType<typeof startFaultyApiServer>>;

/** Plays back scripted replies, for the faults that a real API server does not commit on request. */
export async function startFaultyApiServer() {
  const folder = mkdtempSync(join(tmpdir(), 'argocd-waves-faulty-'));
  const received: Received[] = [];
  let replies: Reply[] = [];
  const server = createServer(async (request, response) => {
    const [path, query] = request.url.split('?');
    const seen = {
      method: request.method,
      path,
      query: Object.fromEntries(new URLSearchParams(query)),
      headers: request.headers,
      clientPort: request.socket.remotePort,
      at: performance.now(),
      body: await text(request).catch(() => ''),
    };
    received.push(seen);
    (replies.length > 1 ? replies.shift() : replies[0])(response, seen);
  });
  server.keepAliveTimeout = 60_000;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    url,
    folder,
    received,
    /** One reply per request, in order. The last one is repeated. */
    script: (...next: Reply[]) => (replies = next),
    kubeconfig: ({ user = {}, cluster = {} } = {}) =>
      writeKubeconfig(folder, { cluster: { server: url, 'insecure-skip-tls-verify': true, ...cluster }, user }),
    async stop() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

export function json(body: unknown, code = 200, headers = {}): Reply {
  return (response) => response.writeHead(code, headers).end(JSON.stringify(body));
}

export function refusal(code: number, message: string, { reason = 'Unknown', headers = {} } = {}): Reply {
  return json({ kind: 'Status', code, reason, message }, code, headers);
}

export function page(names: string[], resourceVersion: string, token?: string): Reply {
  return json({ metadata: { resourceVersion, continue: token }, items: names.map((name) => ({ metadata: { name } })) });
}

export const silence: Reply = () => undefined;
export const hangUp: Reply = (response) => response.destroy();
