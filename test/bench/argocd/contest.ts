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

const measure = async (contender: Contender, fleet: Fleet) => scoreOf(await takeTurn(contender, fleet), fleet);

/** Lets the floor and the product take turns. `atMost` is how many times the floor's time the product may take. */
export async function besideFloor(fleet: Fleet, atMost: number): Promise<Figure[]> {
  const [floor, ours] = [await measure(FLOOR, fleet), await measure(PRODUCT, fleet)];
  return [
    { name: 'time: floor', value: floor.seconds, unit: 's' },
    { name: 'time: argocd-waves', value: ours.seconds, unit: 's' },
    { name: 'time: argocd-waves / floor', value: ours.seconds / floor.seconds, target: { atMost } },
    { name: 'until the first sync: floor', value: floor.secondsToFirstSync, unit: 's' },
    { name: 'until the first sync: argocd-waves', value: ours.secondsToFirstSync, unit: 's' },
    { name: 'syncs: floor', value: floor.syncs },
    { name: 'syncs: argocd-waves', value: ours.syncs, target: { exactly: fleet.waves.flat().length } },
    { name: 'Applications with other than one sync: argocd-waves', value: ours.notOnce, target: { exactly: 0 } },
    { name: 'Applications synced out of order: argocd-waves', value: ours.outOfOrder, target: { exactly: 0 } },
    { name: 'refreshes of Applications: argocd-waves', value: ours.refreshes },
    { name: 'written: floor', ...kilobytes(floor.setBytes) },
    { name: 'written: argocd-waves', ...kilobytes(ours.setBytes + ours.ownBytes) },
  ];
}

function kilobytes(bytes: number) {
  return { value: Math.round(bytes / 1000), unit: 'kB' };
}

/** Lets the three contenders take turns, and compares them. */
export async function contest(fleet: Fleet, shares: Shares): Promise<Figure[]> {
  const [floor, ours, peer] = [await measure(FLOOR, fleet), await measure(PRODUCT, fleet), await measure(PEER, fleet)];
  const ourBytes = ours.setBytes + ours.ownBytes;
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
