import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { webhookOutcome, type CallLog, type Question } from './call-log';
import { ENDPOINTS, type EndpointName, type Reply } from './world';

/** The endpoints on loopback, and the file that names them to `serve --config`. `prefix` is cut from all names. */
export async function serveEndpoints(log: CallLog, folder: string, prefix = '') {
  const timers = new Set<NodeJS.Timeout>();

  async function answer(request: IncomingMessage, response: ServerResponse) {
    const body = (await request.setEncoding('utf8').toArray()).join('');
    const question = questionOf(new URL(request.url, 'http://localhost'), prefix ? body.replaceAll(prefix, '') : body);
    const { reply, finish } = log.receive(question);
    const timer = setTimeout(() => {
      timers.delete(timer);
      finish(question.kind === 'webhook' ? webhookOutcome(reply.status) : undefined);
      if (reply.status === 0) return void response.destroy();
      response.writeHead(reply.status, {
        'content-type': 'application/json',
        ...(reply.retryAfter && { 'retry-after': reply.retryAfter }),
      });
      response.end(JSON.stringify(question.kind === 'prometheus' ? queryResult(reply) : {}));
    }, reply.delay * 1000);
    timers.add(timer);
  }

  // A backend that is killed in mid-request breaks the connection.
  const server = createServer((request, response) => {
    answer(request, response).catch((error) => {
      if (error.code !== 'ECONNRESET') throw error;
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  const config = join(folder, `endpoints-${port}.json`);
  const endpoints = Object.fromEntries(ENDPOINTS.map((name) => [name, { url: `http://127.0.0.1:${port}/${name}` }]));
  writeFileSync(config, JSON.stringify({ projects: ['default', '*-fleet'], endpoints }));
  const releasedConfig = join(folder, `endpoints-${port}-released.json`);
  writeFileSync(releasedConfig, JSON.stringify({ endpoints }));

  return {
    config,
    /** For the released program, which knows no `projects`. */
    releasedConfig,
    async stop() {
      for (const timer of timers) clearTimeout(timer);
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

function questionOf({ pathname, searchParams }: URL, body: string): Question {
  const endpoint = pathname.split('/')[1] as EndpointName;
  if (pathname.endsWith('/api/v1/query')) {
    return { endpoint, kind: 'prometheus', query: searchParams.get('query') ?? new URLSearchParams(body).get('query') };
  }
  const sent = JSON.parse(body);
  if ('event' in sent) return { endpoint, kind: 'notification', rollout: sent.rollout, notification: sent };
  const { rollout, when, wave, applications, idempotencyKey } = sent;
  const names = applications.map(({ name }) => name);
  return { endpoint, kind: 'webhook', rollout, when, wave: wave.weight, applications: names, idempotencyKey };
}

function queryResult({ status, value }: Reply) {
  if (status !== 200) return { status: 'error', errorType: 'bad_data', error: 'the query is refused' };
  const result = value === null ? [] : [{ metric: {}, value: [Date.now() / 1000, String(value)] }];
  return { status: 'success', data: { resultType: 'vector', result } };
}
