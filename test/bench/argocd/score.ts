import type { Fleet } from './fleet';
import { isOutOfSync, type Moment } from './timeline';

export type Score = ReturnType<typeof scoreOf>;

/** `moments` begin at the commit, so each `ready` among them is of the new version. */
export function scoreOf(moments: Moment[], { waves }: Fleet) {
  const all = (kind: Moment['what']) => moments.filter(({ what }) => what === kind);
  const firstOf = (kind: Moment['what']) =>
    new Map(
      all(kind)
        .toReversed()
        .map(({ name, at }) => [name, at]),
    );
  const bytesOf = (kind: Moment['what']) => all(kind).reduce((sum, { bytes }) => sum + bytes, 0);
  const [syncedAt, readyAt] = [firstOf('sync'), firstOf('ready')];
  const lastReady = (names: string[]) => Math.max(...names.map((name) => readyAt.get(name)));
  const early = waves.flatMap((names, wave) => {
    const opensAt = lastReady(waves.slice(0, wave).flat());
    return names.filter((name) => syncedAt.get(name) < opensAt);
  });

  return {
    seconds: (lastReady(waves.flat()) - moments.find(isOutOfSync).at) / 1000,
    syncs: all('sync').length,
    refreshes: all('refresh').length,
    outOfOrder: early.length,
    setBytes: bytesOf('set write'),
    ownBytes: bytesOf('own write'),
  };
}
