/** One end of Node's IPC channel, which carries JSON. */
export interface Port {
  send(message: object): unknown;
  on(event: 'message', listener: (message) => void): unknown;
}

type Handlers = Record<string, (...args) => unknown>;

export type Channel = ReturnType<typeof openChannel>;

/** Calls in both directions between two processes. A failure keeps its message and its `status`. */
export function openChannel(port: Port) {
  const handlers: Handlers = {};
  const waiting = new Map<number, { resolve(value): void; reject(error): void }>();
  let lastId = 0;

  async function answer(id: number, method: string, args: unknown[]) {
    try {
      port.send({ id, value: await handlers[method](...args) });
    } catch ({ message, status }) {
      port.send({ id, error: { message, status } });
    }
  }

  port.on('message', ({ id, method, args, value, error }) => {
    if (method) return id ? answer(id, method, args) : handlers[method](...args);
    const { resolve, reject } = waiting.get(id);
    waiting.delete(id);
    return error ? reject(error) : resolve(value);
  });

  return {
    serve: (more: Handlers) => void Object.assign(handlers, more),
    /** Expects no answer. */
    tell: (method: string, ...args: unknown[]) => void port.send({ method, args }),
    ask<T>(method: string, ...args: unknown[]) {
      return new Promise<T>((resolve, reject) => {
        waiting.set(++lastId, { resolve, reject });
        port.send({ id: lastId, method, args });
      });
    },
  };
}
