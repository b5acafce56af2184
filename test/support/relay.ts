import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

export type Relay = Awaited<ReturnType<typeof startRelay>>;

/** A TCP relay to a loopback port, which counts connections and breaks them as networks do. */
export async function startRelay(targetPort: number) {
  const sockets = new Set<Socket>();
  let connections = 0;
  let isCut = false;

  const server = createServer((client) => {
    connections++;
    if (isCut) return void client.destroy();
    const target = connect(targetPort, '127.0.0.1');
    for (const [from, to] of [
      [client, target],
      [target, client],
    ]) {
      sockets.add(from.on('close', () => sockets.delete(from)));
      from.on('error', () => to.destroy()).pipe(to);
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  function cut() {
    isCut = true;
    for (const socket of sockets) socket.destroy();
  }

  return {
    url: `https://127.0.0.1:${(server.address() as AddressInfo).port}`,
    /** How many have been opened so far. */
    connections: () => connections,
    /** The open connections pass nothing more, and neither side is told. New ones work. */
    stall() {
      for (const socket of sockets) socket.unpipe().pause();
    },
    /** Closes the open connections, and new ones until `mend`. */
    cut,
    mend: () => (isCut = false),
    async stop() {
      cut();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}
