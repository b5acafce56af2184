import { outcomeOfJobs } from '../../server/argocd/application/jobs';
import { connect } from '../../server/kube/connect';
import { startChild } from '../support/child';
import { startControlPlane } from '../support/control-plane';
import { eventually } from '../support/eventually';
import { findProgram } from '../support/programs';

const JOBS = '/apis/batch/v1/namespaces/shop/jobs';
const PODS = '/api/v1/namespaces/shop/pods';
let plane;
let controllers;
let cluster;

beforeAll(async () => {
  plane = await startControlPlane();
  cluster = connect({ kubeconfig: await plane.prepareNamespace('argocd') });
  await plane.createNamespace('shop');
  await plane.must('POST', '/api/v1/namespaces/shop/serviceaccounts', { metadata: { name: 'default' } });
  controllers = startChild(findProgram('kube-controller-manager'), [
    `--kubeconfig=${plane.adminKubeconfig()}`,
    '--controllers=job,ttl-after-finished,garbagecollector',
    '--leader-elect=false',
    '--secure-port=0',
  ]);
});
afterAll(async () => {
  await controllers?.stop('SIGKILL');
  await cluster?.close();
  await plane?.stop();
});

/** Runs a Job with a TTL of 0 until it is gone. No kubelet runs, so its pod is ended from here. */
async function runJob(name: string, podPhase: string | undefined, settings = {}) {
  const template = { spec: { restartPolicy: 'Never', containers: [{ name: 'main', image: 'example.com/once:v2' }] } };
  const spec = { ttlSecondsAfterFinished: 0, backoffLimit: 0, template, ...settings };
  await plane.must('POST', JOBS, { metadata: { name }, spec });
  const pods = async () => (await plane.must('GET', `${PODS}?labelSelector=job-name=${name}`)).items;
  if (podPhase) {
    await controllers.until('a pod', async () => (await pods()).length > 0);
    await plane.must('PATCH', `${PODS}/${(await pods())[0].metadata.name}/status`, { status: { phase: podPhase } });
  }
  await controllers.until('the Job to go', async () => (await plane.request('GET', `${JOBS}/${name}`)).status === 404);
}

async function outcomeOf(name: string, since: number) {
  const { items } = await cluster.list('Event', 'shop', (event) => event);
  const history = [{ deployStartedAt: new Date(since - (since % 1000)).toISOString() }];
  return outcomeOfJobs({ metadata: { name: 'shop' }, status: { history } }, [`batch/Job/shop/${name}`], items);
}

test.each([
  ['good', 'succeeded', 'Succeeded', {}],
  ['bad', 'failed', 'Failed', {}],
  ['slow', 'failed', undefined, { activeDeadlineSeconds: 1 }],
])(
  "the Job controller's Events show that the Job %s has %s, but not to a later sync",
  async (name, outcome, ...run) => {
    const since = Date.now();
    await runJob(name, ...run);
    await eventually('its Event', async () => (await outcomeOf(name, since)) !== 'unknown');
    expect(await outcomeOf(name, since)).toBe(outcome);
    expect(await outcomeOf(name, Date.now() + 1000)).toBe('unknown');
  },
);
