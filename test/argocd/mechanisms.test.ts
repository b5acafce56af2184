import { stringify } from 'yaml';
import { register } from '../scenarios/scenario';
import {
  everywhere,
  follow,
  install,
  onClusters,
  pushUnrelated,
  THREE_WAVES,
  TWO_WAVES,
  untilOperationEnds,
  untilShown,
} from '../scenarios/steps';
import { ARGO, type Argocd, startArgocd } from '../support/real/argocd';
import { configMap } from '../support/real/chart';
import { type ArgocdWorld, createArgocdWorld } from '../support/real/world';
import { isBefore } from '../support/real/version';

// What the backend relies on in Argo CD, where the simulator's content is too plain to show it.

let argocd: Argocd;
beforeAll(async () => {
  argocd = await startArgocd();
});
afterAll(() => argocd?.stop());

function inSyncWave(wave: number, text: string): string {
  return stringify(configMap(`{{ .Release.Name }}-${wave}`, { text }, { 'argocd.argoproj.io/sync-wave': `${wave}` }));
}

async function dataOf({ prefix }: ArgocdWorld, name: string) {
  return (await argocd.controlPlane.must('GET', `/api/v1/namespaces/${prefix}workloads/configmaps/${prefix}${name}`))
    .data;
}

const probes = [
  ['CreateNamespace=true'],
  ['ServerSideApply=true'],
  ['CreateNamespace=true', 'ServerSideApply=true', 'PruneLast=true'],
].map((syncOptions) => ({
  title: `a probe tells a change in the last of several sync-waves from none, with ${syncOptions.join(' and ')}`,
  async run(world: ArgocdWorld) {
    await world.commit(everywhere(THREE_WAVES, { version: 'v1' }));
    for (const [name] of THREE_WAVES) {
      await world.commitFiles({
        [`${name}/templates/early.yaml`]: inSyncWave(-1, 'old'),
        [`${name}/templates/late.yaml`]: inSyncWave(2, 'old'),
      });
    }
    const namespaceMissing = syncOptions.includes('CreateNamespace=true');
    // Otherwise dev would be synced in any case, for a hook that the commit might have added.
    const policy = { newHooks: 'ignore' };
    const since = await install(
      world,
      { waves: THREE_WAVES, namespaceMissing, policy, syncPolicy: { syncOptions } },
      {},
    );

    await world.commitFiles({ 'prod/templates/late.yaml': inSyncWave(2, 'new') });
    await world.setHealth('dev', 'Progressing');
    await world.poll();
    await since.reaches('Running');
    await pushUnrelated(world);
    await world.setHealth('dev', 'Healthy');
    await since.ends('Succeeded');

    expect(since.operations().filter(({ dryRun }) => dryRun)).toEqual([]);
    expect(since.synced()).toEqual(['prod']);
    expect(await dataOf(world, 'prod-2')).toEqual({ text: 'new' });
  },
}));

const requests = [
  {
    title: 'a sync counts as automated, and has five retries when the Application sets none',
    async run(world: ArgocdWorld) {
      const since = await follow(world);
      await world.commit({ dev: { version: 'v1' } });
      await world.apply({ waves: [['dev']] }, ({ spec }) => delete spec.template.spec.syncPolicy);
      await since.ends('Succeeded');
      const { operation } = (await world.application('dev')).status.operationState;
      expect(operation).toMatchObject({ retry: { limit: 5 }, initiatedBy: { automated: true } });
    },
  },
  {
    title: 'a null in a Helm valuesObject reaches the sync, and takes the default of the chart away',
    async run(world: ArgocdWorld) {
      await world.commit(everywhere(TWO_WAVES, { version: 'v1' }));
      for (const [name] of TWO_WAVES) {
        await world.commitFiles({
          [`${name}/values.yaml`]: stringify({ parameter: '', value: '', limits: { cpu: 'one', memory: 'two' } }),
          [`${name}/templates/limits.yaml`]: stringify(
            configMap('{{ .Release.Name }}-limits', { keys: '{{ keys .Values.limits | sortAlpha | toString }}' }),
          ),
        });
      }
      const since = await install(world, { waves: TWO_WAVES, applicationsSync: 'create-only' }, {});
      expect(await dataOf(world, 'prod-limits')).toEqual({ keys: '[cpu memory]' });

      // The ApplicationSet controller drops nulls as it renders a template, so one can only be put on the Application.
      await argocd.controlPlane.must('PATCH', `${ARGO}/applications/${world.prefix}prod`, [
        { op: 'add', path: '/spec/source/helm', value: { valuesObject: { limits: { cpu: null } } } },
      ]);
      await since.ends('Succeeded');
      expect(since.synced()).toEqual(['prod']);
      expect(await dataOf(world, 'prod-limits')).toEqual({ keys: '[memory]' });
    },
  },
];

const events = [
  {
    title: "Argo CD lists our Events among the set's own",
    isSkipped: isBefore('3.4'),
    async run(world: ArgocdWorld) {
      await install(world, { waves: TWO_WAVES });
      await world.until('Argo CD lists the last Event', async () => {
        const { text } = await argocd.call('GET', `/api/v1/applicationsets/${world.prefix}fleet/events`);
        return ['RolloutOpened', 'WavePassed', 'RolloutSucceeded'].every((reason) => text.includes(`"${reason}"`));
      });
    },
  },
];

const clusters = [
  {
    title: 'a cluster that stops answering fails a probe at once, and a comparison only once its cache is built anew',
    async run(world: ArgocdWorld) {
      const { r1 } = await install(world, { waves: [['dev']], clusters: onClusters({ dev: {} }) });
      const status = async () => (await world.application('dev')).status;
      world.cutCluster('dev');
      await world.poll();
      expect(await status()).toMatchObject({ sync: { status: 'Synced' }, health: { status: 'Healthy' } });
      expect((await status()).conditions).toBeUndefined();

      const sync = {
        revision: r1,
        dryRun: true,
        syncStrategy: { apply: {} },
        syncOptions: ['ApplyOutOfSyncOnly=true'],
      };
      await argocd.controlPlane.must('PATCH', `${ARGO}/applications/${world.prefix}dev`, {
        operation: { sync },
        status: { operationState: null },
      });
      await untilOperationEnds(world, 'dev');
      expect((await status()).operationState).toMatchObject({
        phase: 'Failed',
        message: expect.stringContaining('synchronization tasks are not valid'),
      });

      expect(JSON.stringify((await status()).operationState)).toContain('failed to discover server resources');

      await argocd.call('POST', `/api/v1/clusters/${world.prefix}dev/invalidate-cache?id.type=name`, { body: {} });
      await world.until('Argo CD notices', async () => {
        await world.poll();
        return (await status()).conditions?.some(({ message }) => message.startsWith('Failed to load live state'));
      });
      expect(await status()).toMatchObject({ sync: { status: 'Unknown' }, health: { status: 'Healthy' } });
      await untilShown(world, 'dev', { health: 'Unknown' });
    },
  },
];

register({ probes, requests, events, clusters }, () => createArgocdWorld(argocd));
