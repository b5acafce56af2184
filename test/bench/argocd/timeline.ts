export interface Moment {
  /** In milliseconds, when the benchmark's watch delivered it. */
  at: number;
  what: 'status' | 'refresh' | 'sync' | 'applied' | 'ready' | 'set write' | 'own write';
  name: string;
  /** The version for `applied` and `ready`. For `status`, it starts with the sync status. */
  detail?: string;
  bytes?: number;
}

export type Timeline = ReturnType<typeof createTimeline>;

export function createTimeline() {
  const moments: Moment[] = [];
  const waiting = new Set<{ matches(moment: Moment): boolean; resolve(): void }>();

  return {
    moments,
    add(fact: Omit<Moment, 'at'>): void {
      const moment = { at: performance.now(), ...fact };
      moments.push(moment);
      for (const waiter of waiting) {
        if (!waiter.matches(moment)) continue;
        waiting.delete(waiter);
        waiter.resolve();
      }
    },
    /** Resolves at the next moment that matches. */
    next: (matches: (moment: Moment) => boolean) => new Promise<void>((resolve) => waiting.add({ matches, resolve })),
  };
}

export const isOutOfSync = ({ what, detail }: Moment) => what === 'status' && detail.startsWith('OutOfSync');

export const isReady = (application: string, version: string) => (moment: Moment) =>
  moment.what === 'ready' && moment.name === application && moment.detail === version;

/** One line for each moment, in seconds from the first Application that turned OutOfSync. */
export function formatMoments(moments: Moment[]): string {
  const start = (moments.find(isOutOfSync) ?? moments[0])?.at;
  const line = ({ at, what, name, detail, bytes }: Moment) =>
    [((at - start) / 1000).toFixed(3).padStart(8), what.padEnd(9), name, bytes && `${bytes} B`, detail]
      .filter(Boolean)
      .join('  ');
  return moments.map(line).join('\n');
}
