import { historyOf } from '../../../server/store/history';
import type { WaveRollout } from '../../../server/store/objects';
import { keptOf } from '../../../server/store/retention';

const at = (minute: number) => new Date(minute * 60_000).toISOString();
const DONE = {
  released: { synced: 1, released: true },
  failed: { synced: 1 },
  proved: { synced: 0, released: true },
  idle: { synced: 0 },
};
type Waves = Record<string, keyof typeof DONE>;

/** Its waves are weighted by their order. */
function rollout(number: number, waves: Waves, status = {}, lane?: string): WaveRollout {
  return {
    metadata: { name: `shop-${number}` },
    spec: { id: `id-${number}`, number, lane },
    status: {
      startedAt: at(number),
      endedAt: at(number + 0.5),
      waves: Object.keys(waves).map((name, index) => ({ name, weight: index + 1 })),
      summary: Object.values(waves).map((done) => DONE[done]),
      ...status,
    },
  } as WaveRollout;
}

const STAGING: Waves = { staging: 'released', prod: 'idle' };
const BOTH: Waves = { staging: 'released', prod: 'released' };

/** What is kept of the first rollouts once twenty have followed them. */
function keptAfter(first: [Waves, object?][], later = STAGING, needed: string[] = []) {
  const all = [...first, ...Array<[Waves]>(20).fill([later])].map(([waves, status], index) =>
    rollout(index + 1, waves, status),
  );
  return keptOf(all.reverse(), new Set(needed), 1)
    .slice(20)
    .map(({ spec, keptFor = [] }) => [spec.number, ...keptFor].join(' '));
}

const approved = { actions: [{ action: 'approve', wave: 2, by: 'ann', at: at(1) }] };
const unsummed = { summary: undefined, wavesPassed: 2, counts: { synced: 1 } };

test.each<[string, Parameters<typeof keptAfter>, string[]]>([
  ['only the last release', [[[BOTH], [BOTH], [STAGING]]], ['2 prod']],
  ['the release, and a later sync that failed', [[[BOTH], [{ ...BOTH, prod: 'failed' }]]], ['2 prod', '1 prod']],
  [
    'the sync, and the retry that passed with it',
    [[[{ ...BOTH, prod: 'failed' }], [{ ...BOTH, prod: 'proved' }]]],
    ['2 prod', '1 prod'],
  ],
  ['the release, and not a catch-up', [[[BOTH], [{ prod: 'released' }, { catchesUp: true }]]], ['1 prod']],
  ['one for all its waves, in their order', [[[BOTH]], { staging: 'idle', prod: 'idle' }], ['1 staging prod']],
  ['that of a wave that was renamed', [[[BOTH]], { staging: 'released', live: 'idle' }], ['1 live']],
  [
    'that of a wave whose weight another has taken',
    [[[BOTH]], { staging: 'released', qa: 'idle', prod: 'idle' }],
    ['1 prod'],
  ],
  ['none for a wave that is gone', [[[BOTH]], { staging: 'released' }], []],
  ['a memory as it is', [[[BOTH]], STAGING, ['id-1']], ['1']],
  [
    'the last pass and the last approval among those without a summary',
    [
      [
        [BOTH, unsummed],
        [BOTH, { ...unsummed, ...approved }],
        [BOTH, unsummed],
        [BOTH, { ...unsummed, wavesPassed: 1 }],
      ],
    ],
    ['3 prod', '2 prod'],
  ],
])('it keeps %s', (_, given, kept) => {
  expect(keptAfter(...given)).toEqual(kept);
});

test('no more than twenty are kept for the waves, and those are for the last waves', () => {
  const names = Array.from({ length: 30 }, (_, index) => `w${index + 1}`);
  const only = (own?: string): Waves =>
    Object.fromEntries(names.map((name) => [name, name === own ? 'released' : 'idle']));
  const kept = keptAfter(
    names.map((name) => [only(name)]),
    only(),
  );
  expect([kept.length, kept[0], kept.at(-1)]).toEqual([20, '30 w30', '11 w11']);
});

test('what was dropped is told for each lane', () => {
  const rollouts = [rollout(9, BOTH, {}, 'web'), rollout(2, BOTH), rollout(4, BOTH, {}, 'web'), rollout(1, BOTH)];
  expect(historyOf(rollouts, []).dropped).toEqual([
    { lane: 'web', from: 1, to: 3 },
    { lane: 'web', from: 5, to: 8 },
  ]);
});

test('an action names its wave as it was called then, and does not guess', () => {
  const rollouts = [rollout(3, { staging: 'idle', qa: 'idle', prod: 'idle' }), rollout(2, BOTH)];
  const nameOf = (wave: number, of: string) =>
    historyOf(rollouts, [{ action: 'pause', by: 'ann', at: at(1), wave, rollout: of }]).deeds[0].waveName;
  expect([nameOf(2, 'shop-2'), nameOf(2, 'shop-3'), nameOf(1, 'shop-1'), nameOf(2, 'shop-1')]).toEqual([
    'prod',
    'qa',
    'staging',
    undefined,
  ]);
});
