import { documentsIn } from '../../../server/cli/input/documents';
import { readInput } from '../../../server/cli/input/files';
import { objectsIn } from '../../../server/cli/plan/objects';
import { planLines } from '../../../server/cli/plan/output';
import { planSets } from '../../../server/cli/plan/sets';
import { Terminal } from '../../../server/cli/terminal';
import type { PlanTimes } from './plan';

async function timePlan(path: string): Promise<PlanTimes> {
  const start = performance.now();
  const objects = [...documentsIn(await readInput(path))].flatMap((document) => [...objectsIn(document)]);
  const [read, cpuBefore] = [performance.now(), process.cpuUsage()];

  let text = '';
  const plans = planSets(objects);
  new Terminal({ write: (more) => (text += more) }, {}).print(planLines(plans));

  const { user, system } = process.cpuUsage(cpuBefore);
  return {
    reading: read - start,
    planning: performance.now() - read,
    cpu: (user + system) / 1000,
    summary: text.slice(0, text.indexOf('\n')),
    warnings: plans[0].diagnostics.filter(({ severity }) => severity === 'warning').length,
  };
}

void timePlan(process.argv[2]).then((times) => console.log(JSON.stringify(times)));
