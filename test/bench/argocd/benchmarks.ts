import type { Benchmark } from '../figure';
import { contest } from './contest';
import { wavesOf } from './fleet';

const CONTEST = `Each Application is one Deployment, in plain YAML, that turns ready a second after it is applied. One
  commit changes them all. RollingSync, argocd-waves with its default flags, and the floor each get a new Argo CD with the
  fleet installed and at rest; progressive syncs are enabled only for RollingSync. The floor is a script that sends the
  same syncs and waits only for the Deployments. Time runs from the first Application that turns OutOfSync to the last
  Deployment that is ready. The counts run on until all is quiet. An Application is out of order if its first sync is
  requested before every Deployment of the earlier waves is ready. Bytes are the JSON of each new version of the set, and
  of the WaveScopes, WaveLanes, WaveRollouts and ControllerRevisions.`;

const WEBHOOK = 'Every Application is refreshed at the commit, as by a webhook, and Argo CD does not poll.';

export const ON_ARGOCD: Benchmark[] = [
  {
    name: 'large',
    title: '200 Applications in waves of 2, 8, 40 and 150, ten at a time, on real Argo CD',
    method: `${WEBHOOK} ${CONTEST}`,
    run: () => contest({ waves: wavesOf([2, 8, 40, 150]), maxParallel: 10 }, { time: 0.33, bytes: 0.1 }),
  },
  {
    name: 'chain',
    title: '12 waves of one Application, on real Argo CD',
    method: `${WEBHOOK} ${CONTEST}`,
    run: () => contest({ waves: wavesOf(Array(12).fill(1)) }, { time: 0.95 }),
  },
  {
    name: 'polling',
    title: '20 Applications in waves of 2, 4, 6 and 8 with no webhook, on real Argo CD',
    method: `Argo CD polls every 30 s with 15 s of jitter, so RollingSync's figures differ from run to run. ${CONTEST}`,
    run: () => contest({ waves: wavesOf([2, 4, 6, 8]), polling: { every: 30, jitter: 15 } }, { time: 0.25 }),
  },
];
