import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { startChild } from '../child';
import type { ControlPlane } from '../control-plane';
import { eventually } from '../eventually';
import { freePort } from '../ports';
import { findProgram } from '../programs';
import { createWatches } from '../real/watch';
import type { Image } from './image';
import { createPodNetwork, GATEWAY } from './network';
import { createPod, type Pod } from './pod';

const NAME = 'node';

export type Node = Awaited<ReturnType<typeof startNode>>;

/**
 * Runs the pods and Services of one namespace, in place of a scheduler, a kubelet, a container runtime, kube-proxy and DNS.
 * Kubernetes' own controllers make the pods. It applies no limits, seccomp profile or NetworkPolicy.
 */
export async function startNode(plane: ControlPlane, namespace: string, images: Record<string, Image>) {
  const core = `/api/v1/namespaces/${namespace}`;
  const network = createPodNetwork();
  const hostsFile = join(plane.folder, 'hosts');
  const known = new Map<string, Promise<Pod>>();
  const pods: Pod[] = [];
  const addresses = new Map([['localhost', '127.0.0.1']]);
  const faults: string[] = [];
  const fail = (error: Error) => void faults.push(error.message);
  const watches = createWatches(plane, fail, { resumes: true });
  let connections = 0;

  const selected = (selector: object) =>
    pods.filter((pod) => pod.isReady() && Object.entries(selector).every(([key, value]) => pod.labels[key] === value));

  async function add(object) {
    const pod = await createPod({ name: NAME, plane, network, hostsFile, images }, object);
    pods.push(pod);
    pod.run().catch((error) => faults.push(`${pod.name}: ${error.message}`));
    return pod;
  }

  async function onPod(object, deleted: boolean) {
    const { uid, deletionTimestamp } = object.metadata;
    if (!known.has(uid)) known.set(uid, add(object));
    if (deleted || deletionTimestamp) (await known.get(uid)).onDeletion();
  }

  async function onService({ metadata, spec }) {
    addresses.set(metadata.name, spec.clusterIP);
    writeHosts();
    for (const { port, targetPort } of spec.ports) {
      await network.forward(spec.clusterIP, port, () => {
        const ready = selected(spec.selector);
        const pod = ready[connections++ % ready.length];
        return pod && { host: pod.address, port: pod.portOf(targetPort) };
      });
    }
  }

  function writeHosts() {
    writeFileSync(hostsFile, [...addresses].map(([name, address]) => `${address} ${name}\n`).join(''));
  }

  /** The API server asks the kubelet for /containerLogs/NAMESPACE/POD/CONTAINER. */
  const tls = { cert: readFileSync(plane.caFile), key: readFileSync(plane.caFile.replace(/crt$/, 'key')) };
  const logs = createServer(tls, ({ url }, response) => {
    response.end(pods.find(({ name }) => name === url.split('/')[3])?.log());
  });
  const logPort = await freePort();
  await once(logs.listen(logPort, '127.0.0.1'), 'listening');
  await plane.must('POST', '/api/v1/nodes', {
    metadata: { name: NAME },
    status: {
      addresses: [{ type: 'InternalIP', address: '127.0.0.1' }],
      daemonEndpoints: { kubeletEndpoint: { Port: logPort } },
    },
  });

  writeHosts();
  await network.forward(GATEWAY, 443, () => ({ host: '127.0.0.1', port: plane.port }));
  await watches.watch(`${core}/pods`, (object, deleted) => void onPod(object, deleted).catch(fail));
  await watches.watch(`${core}/services`, (object) => void onService(object).catch(fail));
  const controllers = startChild(findProgram('kube-controller-manager'), [
    `--kubeconfig=${plane.adminKubeconfig()}`,
    '--controllers=deployment,replicaset,job,disruption,garbagecollector,serviceaccount,root-ca-cert-publisher',
    `--root-ca-file=${plane.caFile}`,
    '--leader-elect=false',
    '--secure-port=0',
  ]);
  await controllers.until("the cluster's CA", () => plane.must('GET', `${core}/configmaps/kube-root-ca.crt`));

  const describe = () => [...faults, ...pods.map((pod) => `${pod.name}: ${pod.log().slice(-1500)}`)].join('\n');

  return {
    /** Every pod that there has been with this app.kubernetes.io/name. */
    pods: (name: string) => pods.filter(({ labels }) => labels['app.kubernetes.io/name'] === name),
    ready: (name: string) => selected({ 'app.kubernetes.io/name': name }),
    /** The ClusterIP of a Service. */
    addressOf: (service: string) => addresses.get(service),
    /** Lets the pods reach a port of this machine's loopback, at the address that it returns. */
    async expose(port: number) {
      await network.forward(GATEWAY, port, () => ({ host: '127.0.0.1', port }));
      return `${GATEWAY}:${port}`;
    },
    faults: () => faults,
    /** Adds the pods' logs to a failure, and does not wait on once a pod has failed. */
    async explained<T>(work: Promise<T>): Promise<T> {
      let isDone = false;
      const faulty = eventually('the work to end', () => isDone || faults.length > 0, 600);
      try {
        return await Promise.race([work, faulty.then(() => Promise.reject(new Error('A pod has failed.')))]);
      } catch (error) {
        throw new Error(`${error.message}\n${describe()}`);
      } finally {
        isDone = true;
      }
    },
    async stop() {
      await controllers.stop('SIGKILL');
      await watches.close();
      await Promise.all(pods.map((pod) => pod.kill()));
      logs.close().closeAllConnections();
      network.close();
    },
  };
}
