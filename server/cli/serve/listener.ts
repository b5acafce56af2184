import { once } from 'node:events';
import { createServer, type RequestListener, type ServerResponse } from 'node:http';
import { messageOf } from '../../runtime/logger';
import type { Scrape } from '../../telemetry/metrics';

/** Longer than Argo CD's proxy keeps an idle connection, so that we never close one just as it sends a request. */
const KEEP_IDLE = 120_000;

export interface Listener {
  /** Until this is called, every request gets 503. */
  serve(handler: RequestListener): void;
  /** Takes no more connections, and resolves once the requests under way are answered. */
  close(): Promise<void>;
}

/** Takes a port. `setting` names where it came from, for the message when that fails. */
export async function listen(address: string, port: number, setting: string): Promise<Listener> {
  let handler: RequestListener = (_request, response) => answer(response, 503, 'starting');
  const server = createServer({ keepAliveTimeout: KEEP_IDLE }, (request, response) => {
    // Closing the server ends only the connections that are idle at that moment.
    response.on('finish', () => server.listening || request.socket.end());
    handler(request, response);
  });
  try {
    await once(server.listen(port, address), 'listening');
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'EADDRINUSE') {
      throw new Error(`Port ${port} on ${address} is taken. Stop what uses it, or change ${setting}.`);
    }
    const wrong = code === 'EACCES' ? setting : '--address (WAVES_ADDRESS)';
    throw new Error(`Could not listen on port ${port} of ${address} (${messageOf(error)}). Change ${wrong}.`);
  }
  return {
    serve: (next) => (handler = next),
    close: () => new Promise((resolve) => server.close(() => resolve())),
  };
}

/** Liveness ignores the cluster: a restart would not bring the API server back, only list everything again. */
export function probes(isReady: () => boolean, scrape?: () => Promise<Scrape>): RequestListener {
  return (request, response) => {
    const [path] = (request.url ?? '').split('?');
    if (path === '/healthz') answer(response, 200, 'ok');
    else if (path === '/metrics' && scrape) void answerScrape(response, scrape);
    else if (path !== '/readyz') answer(response, 404, 'not found');
    else if (isReady()) answer(response, 200, 'ok');
    else answer(response, 503, 'not ready');
  };
}

async function answerScrape(response: ServerResponse, scrape: () => Promise<Scrape>): Promise<void> {
  try {
    const { contentType, text } = await scrape();
    response.writeHead(200, { 'Content-Type': contentType, 'Cache-Control': 'no-store' }).end(text);
  } catch (error) {
    answer(response, 500, messageOf(error));
  }
}

function answer(response: ServerResponse, status: number, text: string): void {
  response.writeHead(status, { 'Content-Type': 'text/plain', 'Cache-Control': 'no-store' }).end(`${text}\n`);
}
