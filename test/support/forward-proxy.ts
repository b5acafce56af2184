import { once } from 'node:events';
import { createServer, request as send } from 'node:http';
import { connect } from 'node:net';

/** A company's proxy, which takes every host for one port of loopback. `seen` has what it was asked for. */
export async function serveForwardProxy(port: number, credentials?: string) {
  const seen: string[] = [];
  const admits = ({ method, url, headers }) => {
    seen.push(`${method} ${url}`);
    return !credentials || headers['proxy-authorization'] === `Basic ${btoa(credentials)}`;
  };
  const server = createServer((request, response) => {
    if (!admits(request)) return void response.writeHead(407).end();
    const { pathname, search } = new URL(request.url);
    const { method, headers } = request;
    const options = { host: '127.0.0.1', port, path: pathname + search, method, headers, agent: false };
    request.pipe(send(options, (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers))));
  });
  server.on('connect', (request, client) => {
    if (!admits(request)) return void client.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n');
    const target = connect(port, '127.0.0.1', () => client.write('HTTP/1.1 200 OK\r\n\r\n'));
    for (const socket of [client, target])
      socket.on('error', () => undefined).on('close', () => (client.destroy(), target.destroy()));
    client.pipe(target).pipe(client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { server, seen, address: `127.0.0.1:${server.address().port}` };
}
