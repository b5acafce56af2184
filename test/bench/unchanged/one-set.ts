import { median, scaled, type Benchmark } from '../figure';
import { inWorld } from '../memory/world';
import { costOf, install, Services } from './services';

const SETS = scaled(500);
const COMMITS = 5;

export const oneSet: Benchmark = {
  name: 'one-set',
  title: `one of ${SETS} sets of 10 in a namespace changes`,
  method: `The cluster is in memory and Argo CD is simulated, with hardly any delay. The controller runs in a process of
    its own, with its rate limit lifted. Each set has two waves of five, and a repository of its own. ${COMMITS} commits in
    turn change all Applications of one set, which are refreshed as by a webhook and must get each with one sync. Counted
    from each commit until the controller is quiet again: the pages of lists and the requests that name an object of
    another set, in all; and the median of its requests and of its CPU time, beside those in a namespace of that set alone.`,
  async run() {
    const [alone, among] = [await measure(1), await measure(SETS)];
    return [
      { name: 'pages of lists', value: among.pages, target: { exactly: 0 } },
      { name: 'requests about other sets', value: among.aboutOthers, target: { exactly: 0 } },
      { name: 'requests, alone', value: alone.requests },
      { name: `requests, among ${SETS} sets`, value: among.requests },
      { name: 'CPU time, alone', value: alone.cpu, unit: 's' },
      { name: `CPU time, among ${SETS} sets`, value: among.cpu, unit: 's' },
    ];
  },
};

function measure(count: number) {
  return inWorld(async (world) => {
    const names = Array.from({ length: count }, (_, index) => (index === 0 ? 'shop' : `other${index}`));
    const sets = names.map((name) => new Services(world, name, 5, ['dev', 'prod']));
    await install(world, sets, `one-set-of-${count}`);
    const [shop] = sets;
    const costs = [];
    for (let commit = 0; commit < COMMITS; commit++) costs.push(await costOf(world, () => shop.rollOut(shop.names)));
    return {
      pages: costs.reduce((sum, { traffic }) => sum + traffic.countOf('page'), 0),
      aboutOthers: costs.flatMap(({ traffic }) => traffic.names()).filter((name) => !name.startsWith(shop.name)).length,
      requests: median(costs.map(({ traffic }) => traffic.requests)),
      cpu: median(costs.map(({ cpu }) => cpu)),
    };
  });
}
