import { availableParallelism, cpus } from 'node:os';
import { ON_API_SERVER } from './api-server/benchmarks';
import { ON_ARGOCD } from './argocd/benchmarks';
import { lineOf, meetsTarget } from './figure';
import { IN_MEMORY } from './memory/benchmarks';
import { pipeline } from './simulator/pipeline';
import { OF_THE_UNCHANGED } from './unchanged/benchmarks';

const ALL = [...ON_ARGOCD, ...ON_API_SERVER, ...IN_MEMORY, ...OF_THE_UNCHANGED, pipeline];
const WITHOUT_ROLLINGSYNC = '--without-rollingsync';

/** A missed target is printed, and is no error: a figure depends on the machine. One that cannot be taken is. */
async function main(args: string[]): Promise<number> {
  const names = args.filter((arg) => arg !== WITHOUT_ROLLINGSYNC);
  const unknown = names.find((name) => !ALL.some((benchmark) => benchmark.name === name));
  if (unknown) {
    console.error(`There is no benchmark "${unknown}". Name any of: ${ALL.map(({ name }) => name).join(', ')}.`);
    return 2;
  }
  console.log(`${availableParallelism()} cores of ${cpus()[0]?.model}, Node.js ${process.version}`);
  const chosen = ALL.filter(({ name }) => names.length === 0 || names.includes(name)).filter(
    ({ needsRollingSync }) => !needsRollingSync || !args.includes(WITHOUT_ROLLINGSYNC),
  );
  let [missed, broken] = [0, 0];
  for (const { name, title, method, run } of chosen) {
    console.log(`\n${name}: ${title}\n${method.replace(/\s+/g, ' ').replace(/(.{1,116})(?: |$)/g, '  $1\n')}`);
    try {
      const figures = await run();
      console.log(figures.map(lineOf).join('\n'));
      missed += figures.filter((figure) => !meetsTarget(figure)).length;
    } catch (error) {
      console.log(`  NOT MEASURED: ${error.message}`);
      broken += 1;
    }
  }
  console.log(`\nTargets missed: ${missed}. Benchmarks not measured: ${broken}.`);
  return broken > 0 ? 1 : 0;
}

void main(process.argv.slice(2)).then((code) => process.exit(code));
