import { scaled, type Benchmark } from '../figure';
import { besideFloor, contest } from './contest';
import { wavesOf } from './fleet';

const SIZES = [2, 8, 40, 150].map(scaled);
const LARGE = { waves: wavesOf(SIZES), maxParallel: 10 };
const LARGE_TITLE = `${LARGE.waves.flat().length} Applications in waves of ${SIZES.join(', ')}, ten at a time`;

const TURNS = `Each Application is one Deployment, in plain YAML, that turns ready a second after it is applied. One
  commit changes them all. The floor, and argocd-waves with its default flags, each get a new Argo CD with the fleet
  installed and at rest. The floor is a script that sends the same syncs and waits only for the Deployments. Time runs
  from the first Application that turns OutOfSync to the last Deployment that is ready. The counts run on until all is
  quiet. An Application is out of order if its first sync is requested before every Deployment of the earlier waves is
  ready. Bytes are the JSON of each new version of the set, and of the WaveScopes, WaveLanes, WaveRollouts and
  ControllerRevisions.`;

const CONTEST = `${TURNS} RollingSync takes a turn in the same way, and progressive syncs are enabled only for that.`;

const WEBHOOK = 'Every Application is refreshed at the commit, as by a webhook, and Argo CD does not poll.';

export const ON_ARGOCD: Benchmark[] = [
  {
    name: 'large',
    title: `${LARGE_TITLE}, beside the floor, on real Argo CD`,
    method: `${WEBHOOK} ${TURNS}`,
    run: () => besideFloor(LARGE, 1.1),
  },
  {
    name: 'rollingsync',
    title: `${LARGE_TITLE}, beside RollingSync, on real Argo CD`,
    method: `${WEBHOOK} ${CONTEST}`,
    needsRollingSync: true,
    run: () => contest(LARGE, { time: 0.33, bytes: 0.1 }),
  },
  {
    name: 'chain',
    title: '12 waves of one Application, on real Argo CD',
    method: `${WEBHOOK} ${CONTEST}`,
    needsRollingSync: true,
    run: () => contest({ waves: wavesOf(Array(12).fill(1)) }, { time: 0.95 }),
  },
  {
    name: 'polling',
    title: '20 Applications in waves of 2, 4, 6 and 8 with no webhook, on real Argo CD',
    method: `Argo CD polls every 30 s with 15 s of jitter, so RollingSync's figures differ from run to run. ${CONTEST}`,
    needsRollingSync: true,
    run: () => contest({ waves: wavesOf([2, 4, 6, 8]), polling: { every: 30, jitter: 15 } }, { time: 0.25 }),
  },
];
