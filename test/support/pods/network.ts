import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readlinkSync } from 'node:fs';
import { connect, createServer, type Server, type Socket } from 'node:net';
import { startChild } from '../child';
import { eventually } from '../eventually';
import { findProgram } from '../programs';
import { requirePrivateNetwork } from '../real/private-network';

/** The ClusterIP of the Service `kubernetes`, which the API server's certificate names. */
export const GATEWAY = '10.0.0.1';

type Target = { host: string; port: number } | undefined;

/** A bridge inside the tests' private network namespace. Services are in 10.0.0.0/24, and pods in 10.0.1.0/24. */
export function createPodNetwork() {
  requirePrivateNetwork();
  const program = findProgram('ip');
  const ip = (line: string) => execFileSync(program, line.split(' '));
  const servers = new Map<string, Server>();
  const sockets = new Set<Socket>();
  let pods = 0;

  ip('link add pods address 02:00:00:00:00:01 type bridge');
  ip(`address add ${GATEWAY}/16 dev pods`);
  ip('link set pods up');

  return {
    /** A network namespace with an address of its own, so that every replica can take the same ports. */
    async addPod() {
      const number = ++pods;
      const address = `10.0.1.${number}`;
      const holder = startChild(findProgram('unshare'), ['--net', 'sleep', 'infinity']);
      const namespace = `/proc/${holder.pid}/ns/net`;
      await eventually('a network namespace', () => readlinkSync(namespace) !== readlinkSync('/proc/self/ns/net'));
      ip(`link add pod${number} type veth peer name eth0 netns ${holder.pid}`);
      ip(`link set pod${number} master pods up`);
      const input = `link set lo up\naddress add ${address}/16 dev eth0\nlink set eth0 up\n`;
      execFileSync(findProgram('nsenter'), [`--net=${namespace}`, program, '-batch', '-'], { input });
      return { address, pid: holder.pid, remove: () => holder.stop('SIGKILL') };
    },

    /** As kube-proxy does: each connection to the address goes to the target of that moment, or is reset. */
    async forward(address: string, port: number, choose: () => Target) {
      if (servers.has(`${address}:${port}`)) return;
      const server = createServer((client) => {
        const target = choose();
        if (!target) return void client.resetAndDestroy();
        const upstream = connect(target);
        for (const [from, to] of [
          [client, upstream],
          [upstream, client],
        ]) {
          sockets.add(from.on('close', () => sockets.delete(from)));
          from.on('error', () => to.destroy()).pipe(to);
        }
      });
      servers.set(`${address}:${port}`, server);
      ip(`address replace ${address}/16 dev pods`);
      await once(server.listen(port, address), 'listening');
    },

    close() {
      for (const server of servers.values()) server.close();
      for (const socket of sockets) socket.destroy();
      ip('link delete pods');
    },
  };
}

export type PodNetwork = ReturnType<typeof createPodNetwork>;
