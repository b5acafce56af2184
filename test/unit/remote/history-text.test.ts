import { historyText } from '../../../server/cli/remote/history-text';
import { Terminal } from '../../../server/cli/terminal';
import { droppedText } from '../../../server/client/past-rollouts';
import { LONG_HISTORY } from '../../ui/long-history';

test('`history` tells what the tab does', () => {
  let text = '';
  new Terminal({ write: (more) => (text += more) }, {}).print(historyText(LONG_HISTORY));
  const [rollouts, waves, failures, actions] = text
    .split('\n\n')
    .map((part) => part.trimEnd().replace(/ {2,}/g, ' | ').split('\n'));
  expect(rollouts.slice(-2)).toEqual([
    'shop-2: Kept as the last to release or sync prod.',
    'No longer kept: rollouts 1, 3 to 23. The history has the newest rollouts, and each wave’s last release.',
  ]);
  expect(waves).toEqual([
    'ROLLOUT | WAVE | OUTCOME | APPROVED BY | FROM | TO | APPLICATIONS',
    'shop-30 | asia | Untouched | - | - | - | -',
    'shop-30 | prod | Rolled back, but for 1 | - | bbbbbbbb | aaaaaaaa | shop-eu',
    'shop-30 | qa | Not rolled back | - | - | - | -',
    'shop-30 | dev | Rolled back | - | bbbbbbbb | aaaaaaaa | shop-dev',
    'shop-29 | prod | Failed | bob in rollout 28 | aaaaaaaa | bbbbbbbb | shop-eu (failed)',
    'shop-29 | prod | Failed | bob in rollout 28 | bbbbbbbb | bbbbbbbb | shop-us',
    'shop-29 | prod | Failed | bob in rollout 28 | - | - | and 58 more',
    'shop-2 | dev | Passed | - | - | aaaaaaaa | shop-dev',
    'shop-2 | prod | Passed | ann | 00000000 | aaaaaaaa | shop-eu, shop-us',
  ]);
  expect(failures.slice(1, 3)).toEqual([
    'shop-29 | 60 Applications failed. The reasons of the first 2 are kept.',
    'shop-29 | The sync of shop-eu failed.',
  ]);
  expect(actions[1]).toBe('2026-01-01T00:02:15Z | ann | approve prod | shop-2');
});

test.each([
  [[{ from: 4, to: 4 }], 'rollout 4.'],
  [[{ lane: 'web', from: 1, to: 2 }], 'rollouts 1 to 2 of the lane web.'],
  [
    [
      { lane: 'web', from: 1, to: 2 },
      { from: 1, to: 5 },
    ],
    '7 older rollouts of 2 lanes.',
  ],
])('%j is told as dropped', (dropped, text) => {
  expect(droppedText({ rollouts: [], deeds: [], dropped })).toContain(`No longer kept: ${text}`);
});
