import { REFRESH } from '../../../server/argocd/objects';
import type { Request } from './cluster-server';

/** What the backend has asked of the cluster. A request counts whether or not it succeeds. */
export class Traffic {
  requests = 0;
  /** The bodies of its writes, as JSON. */
  bytesWritten = 0;
  lastAt = performance.now();
  private readonly demands: number[] = [];

  count(request: Request) {
    this.requests += 1;
    this.lastAt = performance.now();
    if (request.body) this.bytesWritten += Buffer.byteLength(JSON.stringify(request.body));
    if (isDemand(request)) this.demands.push(this.lastAt);
  }

  /** The most refreshes and operations in any period of this many seconds, per second. */
  peakDemand(seconds: number) {
    let [first, most] = [0, 0];
    this.demands.forEach((at, last) => {
      while (at - this.demands[first] >= seconds * 1000) first += 1;
      most = Math.max(most, last - first + 1);
    });
    return most / seconds;
  }
}

/** Whether it asks Argo CD for a refresh or an operation on an Application. */
function isDemand({ verb, kind, body }: Request) {
  if (verb !== 'patch' || kind !== 'Application') return false;
  if (Array.isArray(body)) return body.some(({ path }) => path === '/operation');
  return Boolean(body['metadata']?.annotations?.[REFRESH]);
}
