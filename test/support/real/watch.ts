import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { Agent, request } from 'undici';
import { parse } from 'yaml';
import type { ControlPlane } from '../control-plane';

/**
 * Watches of the harness's own, so that what it sees owes nothing to the backend's client. The API server ends a watch
 * that falls behind a burst of changes. With `resumes`, such a one goes on from the last version that it reported.
 */
export function createWatches(controlPlane: ControlPlane, fail: (error: Error) => void, { resumes = false } = {}) {
  const { token } = parse(readFileSync(controlPlane.adminKubeconfig(), 'utf8')).users[0].user;
  const dispatcher = new Agent({ connect: { ca: readFileSync(controlPlane.caFile) }, bodyTimeout: 0 });
  let closed = false;

  return {
    /** Reports every change to the collection from now on. A watch that breaks is a failure: it may have missed one. */
    async watch(path: string, report: (object, deleted: boolean) => void): Promise<void> {
      let { resourceVersion } = (await controlPlane.must('GET', path)).metadata;
      const open = () =>
        request(`${controlPlane.url}${path}?watch=true&resourceVersion=${resourceVersion}`, {
          dispatcher,
          headers: { authorization: `Bearer ${token}` },
        });
      let response = await open();
      const read = async () => {
        for (;;) {
          for await (const line of createInterface({ input: response.body })) {
            const { type, object } = JSON.parse(line);
            if (!type || type === 'ERROR') throw new Error(line);
            resourceVersion = object.metadata.resourceVersion;
            report(object, type === 'DELETED');
          }
          if (!resumes) throw new Error('it ended');
          response = await open();
        }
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
