import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { freePort } from '../ports';

/** Serves the repositories in a folder for reading, over HTTP on loopback. While it is stopped, connections are refused. */
export async function serveGit(git: string, folder: string) {
  const port = await freePort();
  let beforeListing: (() => Promise<void>) | undefined;

  async function answer(request: IncomingMessage, response: ServerResponse) {
    const { pathname, search } = new URL(request.url, 'http://localhost');
    if (pathname.endsWith('/info/refs')) await beforeListing?.();
    const env = {
      GIT_PROJECT_ROOT: folder,
      GIT_HTTP_EXPORT_ALL: '1',
      GIT_CONFIG_NOSYSTEM: '1',
      REQUEST_METHOD: request.method,
      PATH_INFO: pathname,
      QUERY_STRING: search.slice(1),
      CONTENT_TYPE: request.headers['content-type'],
      HTTP_GIT_PROTOCOL: request.headers['git-protocol'],
      HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
    };
    const backend = spawn(git, ['http-backend'], { env, stdio: ['pipe', 'pipe', 'ignore'] });
    backend.stdin.on('error', () => undefined).end(Buffer.concat(await request.toArray().catch(() => [])));
    const output = Buffer.concat(await backend.stdout.toArray());
    const end = output.indexOf('\r\n\r\n');
    const lines = output.subarray(0, end).toString().split('\r\n');
    const { Status = '200', ...headers } = Object.fromEntries(lines.map((line) => line.split(': ')));
    response.writeHead(Number.parseInt(Status), headers).end(output.subarray(end + 4));
  }

  const server = createServer((request, response) => void answer(request, response).catch(() => response.destroy()));
  const start = async () => void (await once(server.listen(port, '127.0.0.1'), 'listening'));
  await start();

  return {
    url: `http://127.0.0.1:${port}`,
    start,
    beforeListing: (action: typeof beforeListing) => void (beforeListing = action),
    stop: () => server.close().closeAllConnections(),
  };
}
