import { REFRESH } from '../../../server/argocd/objects';
import type { Request } from './cluster-server';

/** `stored` is a write to one of our own objects, and `page` one of a list. */
type Purpose = 'sync' | 'refresh' | 'stored' | 'other write' | 'read' | 'page';

const OURS = ['WaveScope', 'WaveLane', 'WaveRollout', 'ControllerRevision'];

/** What the backend has asked of the cluster. A request counts whether or not it succeeds. */
export class Traffic {
  requests = 0;
  /** The bodies of its writes, as JSON. */
  bytesWritten = 0;
  lastAt = performance.now();
  private readonly made: { purpose: Purpose; name?: string }[] = [];
  private readonly demands: number[] = [];

  count(request: Request) {
    this.requests += 1;
    this.lastAt = performance.now();
    if (request.body) this.bytesWritten += Buffer.byteLength(JSON.stringify(request.body));
    const purpose = purposeOf(request);
    this.made.push({ purpose, name: request.name });
    if (purpose === 'sync' || purpose === 'refresh') this.demands.push(this.lastAt);
  }

  countOf(...purposes: Purpose[]) {
    return this.made.filter(({ purpose }) => purposes.includes(purpose)).length;
  }

  /** The name of the object of each request that had one. */
  names() {
    return this.made.flatMap(({ name }) => name ?? []);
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

function purposeOf({ verb, kind, body }: Request): Purpose {
  if (verb === 'list') return 'page';
  if (verb === 'get' || verb === 'watch') return 'read';
  if (OURS.includes(kind)) return 'stored';
  if (verb !== 'patch' || kind !== 'Application') return 'other write';
  if (Array.isArray(body)) return body.some(({ path }) => path === '/operation') ? 'sync' : 'other write';
  return body['metadata']?.annotations?.[REFRESH] ? 'refresh' : 'other write';
}
