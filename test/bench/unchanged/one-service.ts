import { median, scaled, type Benchmark } from '../figure';
import { inWorld } from '../memory/world';
import { costOf, install, Services } from './services';

const LANES = scaled(200);
const WITHOUT_LANES = 40;
const STAGES = ['dev', 'stage', 'prod'];
const DEPLOYMENT = 1000;
const COMMITS = 3;

export const oneService: Benchmark = {
  name: 'one-service',
  title: `a commit that touches one service of ${LANES} lanes`,
  method: `The cluster is in memory and Argo CD is simulated, with Deployments that take ${DEPLOYMENT} ms and hardly any
    other delay. The controller runs in a process of its own, with its rate limit lifted. A service is a lane of three
    waves of one. A commit changes one service, and every Application of the set is refreshed as by a webhook. Time runs
    from the commit to the write that ends the rollout. Writes are all requests that change something, and are counted
    with the CPU time until the controller is quiet again. Each figure is the median of ${COMMITS} commits. The last is
    from a set of ${WITHOUT_LANES} services in two waves, without lanes. Only the changed Applications may be synced, once.`,
  async run() {
    const lanes = { lanes: { by: 'service' } };
    const [alone, among] = [await measure(1, STAGES, lanes), await measure(LANES, STAGES, lanes)];
    const together = await measure(WITHOUT_LANES, ['dev', 'prod'], {});
    const target = { atMost: 1.2 };
    return [
      { name: 'time, alone', value: alone.seconds, unit: 's' },
      { name: `time, among ${LANES} lanes`, value: among.seconds, unit: 's' },
      { name: 'time, ratio', value: among.seconds / alone.seconds, unit: 'times', target },
      { name: 'writes, alone', value: alone.writes },
      { name: `writes, among ${LANES} lanes`, value: among.writes },
      { name: 'writes, ratio', value: among.writes / alone.writes, unit: 'times', target },
      { name: 'CPU time, alone', value: alone.cpu, unit: 's' },
      { name: `CPU time, among ${LANES} lanes`, value: among.cpu, unit: 's' },
      { name: `refreshes, one service of ${WITHOUT_LANES} without lanes`, value: together.refreshes },
    ];
  },
};

function measure(services: number, stages: string[], policy: object) {
  return inWorld(async (world) => {
    const set = new Services(world, 'shop', services, stages, policy);
    await install(world, [set], `one-service-of-${services}`);
    world.argocd.pace.workload = DEPLOYMENT;
    const costs = [];
    for (let commit = 0; commit < COMMITS; commit++) costs.push(await costOf(world, () => set.rollOut(set.first)));
    return {
      seconds: median(costs.map(({ result }) => result)),
      writes: median(costs.map(({ traffic }) => traffic.countOf('sync', 'refresh', 'stored', 'other write'))),
      refreshes: median(costs.map(({ traffic }) => traffic.countOf('refresh'))),
      cpu: median(costs.map(({ cpu }) => cpu)),
    };
  });
}
