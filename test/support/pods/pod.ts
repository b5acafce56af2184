import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { request as send } from 'undici';
import type { ControlPlane } from '../control-plane';
import { type Container, startContainer } from './container';
import type { Image } from './image';
import { GATEWAY, type PodNetwork } from './network';
import { podInputs } from './volumes';

export interface Host {
  name: string;
  plane: ControlPlane;
  network: PodNetwork;
  hostsFile: string;
  images: Record<string, Image>;
}

export type Pod = Awaited<ReturnType<typeof createPod>>;

/**
 * One pod with one container, from its binding to its removal. `run` rejects wherever a kubelet would restart the
 * container, since none of ours should need that.
 */
export async function createPod({ name: node, plane, network, hostsFile, images }: Host, object) {
  const { name, namespace, labels } = object.metadata;
  const { initContainers = [], containers, restartPolicy, terminationGracePeriodSeconds } = object.spec;
  const [spec] = containers;
  const path = `/api/v1/namespaces/${namespace}/pods/${name}`;
  const folder = mkdtempSync(join(plane.folder, 'pod-'));
  const link = await network.addPod();
  const inputs = podInputs(plane, { ...object, status: { podIP: link.address } });
  const started: Container[] = [];
  const variables = new Map<object, Record<string, string>>();
  const deletion = new AbortController();
  let volumes: Record<string, string>;
  let main: Container | undefined;
  let isReady = false;

  const portOf = (port) => spec.ports?.find((each) => each.name === port)?.containerPort ?? port;
  const isOver = () => deletion.signal.aborted || main?.isRunning() === false;
  const pause = (seconds: number) => delay(seconds * 1000, undefined, { signal: deletion.signal }).catch(() => {});

  function report(phase: string, ready = false) {
    isReady = ready;
    const conditions = [{ type: 'Ready', status: ready ? 'True' : 'False' }];
    return plane.request('PATCH', `${path}/status`, { status: { phase, conditions, podIP: link.address } });
  }

  async function start(container, command?: string[]) {
    const image = images[container.image];
    if (!image) throw new Error(`There is no image ${container.image}.`);
    const cluster = { KUBERNETES_SERVICE_HOST: GATEWAY, KUBERNETES_SERVICE_PORT: '443' };
    if (!variables.has(container)) variables.set(container, await inputs.variablesOf(container));
    const env = { ...cluster, ...variables.get(container) };
    started.push(startContainer(object, container, image, { networkOf: link.pid, hostsFile, volumes, env }, command));
    return started.at(-1);
  }

  /** Returns what it wrote, and fails unless it exits with 0. */
  async function runToEnd(container, command?: string[]) {
    const process = await start(container, command);
    const { code } = await process.exited;
    if (code !== 0) throw new Error(`${command ?? container.name} exited with ${code}: ${process.log()}`);
    return process.log();
  }

  async function passes({ httpGet, timeoutSeconds }): Promise<boolean> {
    const url = `http://${link.address}:${portOf(httpGet.port)}${httpGet.path}`;
    const options = { reset: true, signal: AbortSignal.timeout(timeoutSeconds * 1000) };
    const answer = await send(url, options).catch(() => undefined);
    await answer?.body.dump();
    return answer !== undefined && answer.statusCode < 400;
  }

  /** Tells of each success, and of each failure past the threshold, until `tell` returns 'done'. */
  async function probe(settings, tell: (isPassing: boolean) => unknown) {
    if (!settings) return void (await tell(true));
    for (let failures = 0; !isOver(); await pause(settings.periodSeconds)) {
      failures = (await passes(settings)) ? 0 : failures + 1;
      if (isOver() || (failures > 0 && failures < settings.failureThreshold)) continue;
      if ((await tell(failures === 0)) === 'done') return;
    }
  }

  async function probeAll() {
    const fail = (which: string) => Promise.reject(new Error(`Its ${which} probe failed.`));
    await probe(spec.startupProbe, (isPassing) => (isPassing ? 'done' : fail('startup')));
    await Promise.all([
      probe(spec.livenessProbe, (isPassing) => isPassing || fail('liveness')),
      probe(spec.readinessProbe, (isPassing) => isPassing === isReady || report('Running', isPassing)),
    ]);
  }

  async function stopGracefully() {
    isReady = false;
    const timer = setTimeout(() => main.stop('SIGKILL'), terminationGracePeriodSeconds * 1000).unref();
    if (spec.lifecycle?.preStop) await runToEnd(spec, spec.lifecycle.preStop.exec.command);
    main.terminate();
    await main.exited.finally(() => clearTimeout(timer));
  }

  async function run() {
    await plane.must('POST', `${path}/binding`, { metadata: { name }, target: { name: node } });
    volumes = await inputs.writeVolumes(folder);
    for (const container of initContainers) await runToEnd(container);
    main = await start(spec);
    await report('Running');
    const deleted = new Promise((resolve) => deletion.signal.addEventListener('abort', resolve));
    if (!deletion.signal.aborted) await Promise.race([main.exited, deleted, probeAll().then(() => deleted)]);

    if (main.isRunning()) await stopGracefully();
    else if (restartPolicy !== 'Never') throw new Error(`It exited with ${(await main.exited).code}.`);
    await report((await main.exited).code === 0 ? 'Succeeded' : 'Failed');
    await link.remove();
    if (deletion.signal.aborted) await plane.request('DELETE', path, { gracePeriodSeconds: 0 });
  }

  return {
    name,
    labels,
    image: spec.image as string,
    address: link.address,
    portOf,
    run,
    isReady: () => isReady,
    container: () => main,
    log: () => main?.log() ?? '',
    /** Runs a command with the container's image, user, variables and mounts. */
    exec: (...command: string[]) => runToEnd(spec, command),
    /** As the kubelet does every minute or so, and for the token when it has grown old. Returns the folders. */
    refreshVolumes: () => inputs.writeVolumes(folder),
    onDeletion: () => deletion.abort(),
    async kill() {
      deletion.abort();
      await Promise.all([...started.map((each) => each.stop('SIGKILL')), link.remove()]);
    },
  };
}
