import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { Agent, request } from 'undici';
import { parse } from 'yaml';
import type { ControlPlane } from '../control-plane';

/** Watches of the harness's own, so that what it sees owes nothing to the backend's client. */
export function createWatches(controlPlane: ControlPlane, fail: (error: Error) => void) {
  const { token } = parse(readFileSync(controlPlane.adminKubeconfig(), 'utf8')).users[0].user;
  const dispatcher = new Agent({ connect: { ca: readFileSync(controlPlane.caFile) }, bodyTimeout: 0 });
  let closed = false;

  return {
    /** Reports every change to the collection from now on. A watch that breaks is a failure: it may have missed one. */
    async watch(path: string, report: (object, deleted: boolean) => void): Promise<void> {
      const { resourceVersion } = (await controlPlane.must('GET', path)).metadata;
      const { body } = await request(`${controlPlane.url}${path}?watch=true&resourceVersion=${resourceVersion}`, {
        dispatcher,
        headers: { authorization: `Bearer ${token}` },
      });
      const read = async () => {
        for await (const line of createInterface({ input: body })) {
          const { type, object } = JSON.parse(line);
          if (!type || type === 'ERROR') throw new Error(line);
          report(object, type === 'DELETED');
        }
        throw new Error('it ended');
      };
      read().catch((error) => closed || fail(new Error(`The watch of ${path} failed: ${error.message}`)));
    },
    async close() {
      closed = true;
      await dispatcher.destroy();
    },
  };
}

export type Watches = ReturnType<typeof createWatches>;
