import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Gauge, Registry } from 'prom-client';
import { stringify } from 'yaml';
import { startChild } from './child';
import { freePort } from './ports';
import { findProgram } from './programs';

const SCRAPE_INTERVAL = '500ms';

export type Prometheus = Awaited<ReturnType<typeof startPrometheus>>;

/** A real Prometheus on loopback, and the one exporter that it scrapes. */
export async function startPrometheus() {
  const program = findProgram('prometheus', { hint: '.ci/unpack-prometheus prints a folder to put on PATH.' });
  const registry = new Registry();
  const exporter = createServer((_request, response) => {
    void registry.metrics().then((text) => response.writeHead(200, { 'content-type': registry.contentType }).end(text));
  });
  await once(exporter.listen(0, '127.0.0.1'), 'listening');

  const folder = mkdtempSync(join(tmpdir(), 'argocd-waves-prometheus-'));
  const targets = [`127.0.0.1:${(exporter.address() as AddressInfo).port}`];
  const job = { job_name: 'fleet', scrape_interval: SCRAPE_INTERVAL, static_configs: [{ targets }] };
  writeFileSync(join(folder, 'prometheus.yaml'), stringify({ scrape_configs: [job] }));
  const address = `127.0.0.1:${await freePort()}`;
  const url = `http://${address}`;
  const flags = ['--config.file=prometheus.yaml', '--storage.tsdb.path=data', `--web.listen-address=${address}`];
  const child = startChild(program, flags, { cwd: folder, env: {} });

  async function stop() {
    await child.stop('SIGKILL');
    exporter.close().closeAllConnections();
    rmSync(folder, { recursive: true, force: true });
  }

  /** Waits until the query selects a series. It is asked without any of the product's code. */
  const untilHas = (query: string) =>
    child.until(`Prometheus to have ${query}`, async () => {
      const reply = await fetch(`${url}/api/v1/query?${new URLSearchParams({ query })}`);
      return (await reply.json()).data.result.length > 0;
    });

  /** Exports a gauge with a series per cluster, read afresh at each scrape. Resolves once Prometheus has it. */
  async function expose(name: string, read: () => Record<string, number> | Promise<Record<string, number>>) {
    const gauge = new Gauge({
      name,
      help: name,
      labelNames: ['cluster'],
      registers: [registry],
      async collect() {
        for (const [cluster, value] of Object.entries(await read())) gauge.set({ cluster }, value);
      },
    });
    await untilHas(name);
  }

  try {
    await untilHas('up == 1');
  } catch (error) {
    await stop();
    throw error;
  }
  return { url, expose, stop };
}
