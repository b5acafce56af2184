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
  const start = moments.find(isOutOfSync).at;
  const syncs = all('sync');

  return {
    seconds: (lastReady(waves.flat()) - start) / 1000,
    secondsToFirstSync: (syncs[0].at - start) / 1000,
    syncs: syncs.length,
    notOnce: waves.flat().filter((own) => syncs.filter(({ name }) => name === own).length !== 1).length,
    refreshes: all('refresh').length,
    outOfOrder: early.length,
    setBytes: bytesOf('set write'),
    ownBytes: bytesOf('own write'),
  };
}
