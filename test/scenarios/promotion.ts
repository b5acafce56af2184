import { scenario } from './scenario';
import {
  approve,
  everywhere,
  expectInOrder,
  follow,
  installThen,
  linger,
  onClusters,
  push,
  pushUnrelated,
  restartBackend,
  untilCalled,
  untilResolvedBy,
  versions,
} from './steps';

const ENVIRONMENTS = ['dev', 'preprod', 'prod'];
const [DEV, PREPROD, PROD] = ENVIRONMENTS.map((env) => [`${env}-1`, `${env}-2`]);
const WAVES = [DEV, PREPROD, PROD];

export const promotion = [
  scenario(
    'a release is promoted through QA and an approval, and one that breaks prod is rolled back',
    async (world) => {
      const since = await installThen(world, {
        waves: [WAVES.flat()],
        clusters: onClusters(Object.fromEntries(WAVES.flat().map((name) => [name, { env: name.split('-')[0] }]))),
        rules: ENVIRONMENTS.map((env) => ({ clusters: { env } })),
        settings: [{}, { after: [{ webhook: 'qa', interval: '1s' }] }, { approval: true, maxParallel: 1 }],
        policy: { onFailure: 'rollback', notify: ['chat'] },
      });
      world.answer('qa', { status: 202 });
      const r2 = await push(world, everywhere(WAVES, { version: 'v2' }));
      await untilCalled(world, 'qa', 2);
      expect(world.calls('qa')[0].applications).toEqual(PREPROD);
      expect((await world.view()).resolution).toBeUndefined();
      world.answer('qa', { status: 200 });
      await untilResolvedBy(world, 'approve');
      expect(await versions(world, WAVES)).toEqual(['v2', 'v2', 'v2', 'v2', 'v1', 'v1']);
      await approve(world);
      await since.ends('Succeeded');
      expect(since.synced().toSorted()).toEqual(WAVES.flat());
      expectInOrder(since.syncs(), [DEV, PREPROD, ['prod-1'], ['prod-2']], { version: 'v2' });

      const next = await follow(world);
      await push(world, { ...everywhere(WAVES, { version: 'v3' }), 'prod-2': { version: 'v3', hook: 'fails' } });
      await approve(world);
      expect((await next.ends('Failed')).message).toContain('prod-2');
      await next.ends('RolledBack', 2);
      const undoing = next.syncs().slice(6);
      expect(undoing.map(({ application, revisions }) => [application, ...revisions]).toSorted()).toEqual(
        WAVES.flat().map((name) => [name, r2]),
      );
      expectInOrder(undoing, WAVES.toReversed(), { version: 'v2' });

      await pushUnrelated(world);
      await restartBackend(world);
      await linger(world);
      expect(next.syncs()).toHaveLength(12);
      expect(await next.phases()).toEqual(['Failed', 'RolledBack']);
      expect(await versions(world, WAVES)).toEqual(WAVES.flat().map(() => 'v2'));
      const events = since.told('chat').map(({ event }) => event);
      expect([...new Set(events)]).toEqual([
        'started',
        'waitingForApproval',
        'approved',
        'succeeded',
        'failed',
        'rolledBack',
      ]);
    },
  ),
];
