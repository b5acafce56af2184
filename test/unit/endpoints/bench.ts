import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { HttpEndpoints } from '../../../server/endpoints/http-endpoints';
import { readEndpointsFile } from '../../../server/endpoints/settings-file';
import { Metrics } from '../../../server/telemetry/metrics';
import { startFaultyApiServer, type Reply } from '../../support/faulty-api-server';

/** A scratch folder, servers and endpoints for each test of the calling file, which all end with that test. */
export function useBench() {
  let folder: string;
  let cleanups: (() => unknown)[];
  beforeEach(() => {
    folder = mkdtempSync(join(tmpdir(), 'argocd-waves-endpoints-'));
    cleanups = [() => rmSync(folder, { recursive: true })];
  });
  afterEach(async () => {
    for (const cleanup of cleanups.reverse()) await cleanup();
  });

  function write(name: string, content: string | Buffer) {
    writeFileSync(join(folder, name), content);
    return join(folder, name);
  }

  return {
    write,
    atEnd: (cleanup: () => unknown) => cleanups.push(cleanup),
    async serve(...replies: Reply[]) {
      const server = await startFaultyApiServer();
      server.script(...replies);
      cleanups.push(server.stop);
      return server;
    },
    open(settings: object, env = {}) {
      const file = readEndpointsFile(write('endpoints.json', JSON.stringify({ projects: ['*'], endpoints: settings })));
      expect(file.problems).toEqual([]);
      const log = { debug: jest.fn(), info: jest.fn(), warn: jest.fn(), error: jest.fn() };
      const metrics = new Metrics();
      const endpoints = new HttpEndpoints(file, { log, counts: metrics, env });
      cleanups.push(() => endpoints.close());
      const counts = async () => {
        const { text } = await metrics.scrape({ isReady: true, isLeading: true, sets: [] });
        return text.match(/^argocd_waves_(check|notif).*/gm) ?? [];
      };
      return { endpoints, log, counts };
    },
  };
}

export const plain =
  (status: number, body = '', headers = {}): Reply =>
  (response) =>
    response.writeHead(status, headers).end(body);
