import type { HistoryView, PastRolloutView, PastWaveView } from '../../server/contract/history';

/** A rollback, the retry that it undoes, five rollouts that only changed dev, and the last release of prod. */

const [ZERO, A, B] = ['0', 'a', 'b'].map((digit) => digit.repeat(40));
const at = (number: number, seconds = 0) => new Date(Date.UTC(2026, 0, 1, 0, number, seconds)).toISOString();
const sync = (name: string, from: string | undefined, to: string, failed?: true) => ({
  name,
  project: 'shop',
  from: from ? [from] : [],
  to: [to],
  failed,
});
const counts = (members: number, passed: number, synced: number, failed = 0) => ({ members, passed, failed, synced });
const WEIGHTS = { dev: 1, qa: 2, prod: 3, asia: 4 };

function rollout(
  number: number,
  revision: string,
  waves: Record<string, Partial<PastWaveView>>,
  rest = {},
): PastRolloutView {
  return {
    name: `shop-${number}`,
    number,
    phase: 'Succeeded',
    reason: { code: 'Succeeded', message: 'Every wave has succeeded.' },
    trigger: { code: 'Requested', message: 'ann asked for it.' },
    startedAt: at(number),
    frozenAt: at(number),
    endedAt: at(number, 40),
    pins: [{ repoURL: 'https://github.com/example/shop', targetRevision: 'HEAD', revision }],
    waves: Object.entries(waves).map(([name, wave], index) => ({
      name,
      weight: WEIGHTS[name],
      endedAt: at(number, 10 * index + 10),
      ...wave,
    })),
    failures: [],
    ...rest,
  } as PastRolloutView;
}

export const LONG_HISTORY: HistoryView = {
  rollouts: [
    rollout(
      30,
      A,
      {
        asia: { counts: counts(0, 0, 0) },
        prod: { counts: counts(2, 1, 1), applications: [sync('shop-eu', B, A)] },
        qa: { counts: counts(1, 0, 0) },
        dev: { counts: counts(1, 1, 1), applications: [sync('shop-dev', B, A)] },
      },
      { phase: 'RolledBack', undoes: 'shop-29', reason: { code: 'RolledBack', message: 'Every wave is back.' } },
    ),
    rollout(
      29,
      B,
      {
        dev: { counts: counts(1, 1, 0) },
        prod: {
          endedAt: undefined,
          counts: counts(61, 1, 60, 60),
          applications: [sync('shop-eu', A, B, true), sync('shop-us', B, B)],
          approvals: [{ by: 'bob', at: at(28), rollout: 'shop-28' }],
        },
      },
      {
        phase: 'Failed',
        reason: { code: 'SyncFailed', message: 'prod has failed.' },
        counts: { ...counts(62, 2, 60, 60), setAside: 0, behind: 0 },
        failures: ['shop-eu', 'shop-ap'].map((name) => ({
          code: 'SyncFailed',
          message: `The sync of ${name} failed.`,
        })),
      },
    ),
    ...[28, 27, 26, 25, 24].map((number) => rollout(number, B, { dev: { counts: counts(1, 1, 0) } })),
    rollout(
      2,
      A,
      {
        dev: { counts: counts(1, 1, 1), applications: [sync('shop-dev', undefined, A)] },
        prod: {
          counts: counts(2, 2, 2),
          applications: [sync('shop-eu', ZERO, A), sync('shop-us', ZERO, A)],
          approvals: [{ by: 'ann', at: at(2, 15), rollout: 'shop-2' }],
        },
      },
      { keptFor: ['prod'] },
    ),
  ],
  deeds: [{ action: 'approve', by: 'ann', at: at(2, 15), rollout: 'shop-2', wave: 3, waveName: 'prod' }],
  dropped: [
    { from: 1, to: 1 },
    { from: 3, to: 23 },
  ],
};
