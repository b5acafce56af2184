import { readlinkSync } from 'node:fs';
import { networkInterfaces } from 'node:os';

/** Fails unless test/argocd/private-network.sh has cut this process off from every network but its own loopback. */
export function requirePrivateNetwork(outer = process.env.WAVES_OUTER_NETWORK): void {
  const onlyLoopback = Object.values(networkInterfaces())
    .flat()
    .every(({ internal }) => internal);
  if (outer && onlyLoopback && readlinkSync('/proc/self/ns/net') !== outer) return;
  throw new Error(
    'Argo CD would listen on every interface, so it starts only in a private network namespace. ' +
      'Use "npm run test:argocd", or put test/argocd/private-network.sh before your command.',
  );
}
