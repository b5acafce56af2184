import type { Lease } from '../../kube/cluster';

export const LEASE_NAME = 'argocd-waves';
const URL_ANNOTATION = 'argocd-waves.io/leader-url';

/** One replica. */
export interface Candidate {
  /** It names a host and a port, so a process that finds its own identity in the Lease knows the holder to be gone. */
  identity: string;
  /** Where the other replicas reach its API. */
  url: string;
  /** Milliseconds. */
  duration: number;
}

export function claimed(lease: Lease, { identity, url, duration }: Candidate, now: number): Lease {
  const { metadata, spec = {} } = lease;
  // The API server takes exactly six decimals here.
  const renewTime = new Date(now).toISOString().replace('Z', '000Z');
  const takeover = { acquireTime: renewTime, leaseTransitions: (spec.leaseTransitions ?? -1) + 1 };
  return {
    ...lease,
    metadata: { ...metadata, annotations: { ...metadata.annotations, [URL_ANNOTATION]: url } },
    spec: {
      ...spec,
      ...(spec.holderIdentity !== identity && takeover),
      holderIdentity: identity,
      leaseDurationSeconds: Math.ceil(duration / 1000),
      renewTime,
    },
  };
}

export function released(lease: Lease): Lease {
  return { ...lease, spec: { ...lease.spec, holderIdentity: undefined } };
}

export function leaderUrlIn({ metadata }: Lease): string | undefined {
  const url = metadata.annotations?.[URL_ANNOTATION];
  return url !== undefined && /^http:\/\/[\w.:[\]-]+$/.test(url) && URL.canParse(url) ? url : undefined;
}
