import type { Figure } from '../figure';
import { type Contender, FLOOR, PEER, PRODUCT } from './contenders';
import type { Fleet } from './fleet';
import { scoreOf } from './score';
import { takeTurn } from './turn';

/** The most that the product may take, as a share of what RollingSync takes. */
export interface Shares {
  time: number;
  bytes?: number;
}

/** Lets the three contenders take turns, and compares them. */
export async function contest(fleet: Fleet, shares: Shares): Promise<Figure[]> {
  const measure = async (contender: Contender) => scoreOf(await takeTurn(contender, fleet), fleet);
  const [floor, ours, peer] = [await measure(FLOOR), await measure(PRODUCT), await measure(PEER)];
  const ourBytes = ours.setBytes + ours.ownBytes;
  const kilobytes = (bytes: number) => ({ value: Math.round(bytes / 1000), unit: 'kB' });
  const atMost = (share?: number) => (share === undefined ? undefined : { atMost: share });

  return [
    { name: 'time: RollingSync', value: peer.seconds, unit: 's' },
    { name: 'time: floor', value: floor.seconds, unit: 's' },
    { name: 'time: argocd-waves', value: ours.seconds, unit: 's' },
    { name: 'time: argocd-waves / RollingSync', value: ours.seconds / peer.seconds, target: atMost(shares.time) },
    { name: 'time: argocd-waves / floor', value: ours.seconds / floor.seconds },
    { name: 'syncs: RollingSync', value: peer.syncs },
    { name: 'syncs: floor', value: floor.syncs },
    { name: 'syncs: argocd-waves', value: ours.syncs, target: { exactly: fleet.waves.flat().length } },
    { name: 'refreshes of Applications: argocd-waves', value: ours.refreshes },
    { name: 'Applications synced out of order: RollingSync', value: peer.outOfOrder },
    { name: 'Applications synced out of order: floor', value: floor.outOfOrder },
    { name: 'Applications synced out of order: argocd-waves', value: ours.outOfOrder, target: { exactly: 0 } },
    { name: 'written: RollingSync', ...kilobytes(peer.setBytes) },
    { name: 'written: floor', ...kilobytes(floor.setBytes) },
    { name: 'written: argocd-waves', ...kilobytes(ourBytes) },
    { name: '  to the set', ...kilobytes(ours.setBytes) },
    { name: '  to its own objects', ...kilobytes(ours.ownBytes) },
    { name: 'written: argocd-waves / RollingSync', value: ourBytes / peer.setBytes, target: atMost(shares.bytes) },
  ];
}
