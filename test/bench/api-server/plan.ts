import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { median, type Benchmark } from '../figure';
import { planInput } from './plan-input';

const PROGRAM = join(__dirname, '../../../.bench/plan.process.js');
const APPLICATIONS = 20_000;
const RUNS = 5;

export interface PlanTimes {
  reading: number;
  planning: number;
  cpu: number;
  summary: string;
  warnings: number;
}

export const plan: Benchmark = {
  name: 'plan',
  title: `"plan" for ${APPLICATIONS} Applications and 100 rules`,
  method: `Each of ${RUNS} fresh processes reads and checks one JSON file, as the command does, and is then timed until the
    plan has been rendered as text. Of the rules 50 are regular expressions, 30 are selectors and 20 have both. One is
    capped, two match nothing and are diagnosed, and nine Applications in ten are matched only by the last ten.`,
  async run() {
    const folder = mkdtempSync(join(tmpdir(), 'argocd-waves-bench-'));
    const runs: PlanTimes[] = [];
    try {
      const file = join(folder, 'fleet.json');
      writeFileSync(file, JSON.stringify(planInput(APPLICATIONS)));
      while (runs.length < RUNS)
        runs.push(JSON.parse((await promisify(execFile)(process.execPath, [PROGRAM, file])).stdout));
    } finally {
      rmSync(folder, { recursive: true });
    }
    const [{ summary, warnings }] = runs;
    if (!summary.includes(`${APPLICATIONS} Applications in`) || warnings !== 2)
      throw new Error(`The plan is not the intended one: ${summary}, with ${warnings} warnings.`);
    const times = runs.map(({ planning }) => planning);
    return [
      { name: 'planning, median', value: median(times), unit: 'ms', target: { under: 1000 } },
      { name: 'planning, worst', value: Math.max(...times), unit: 'ms', target: { under: 1000 } },
      { name: 'its CPU time on all threads, median', value: median(runs.map(({ cpu }) => cpu)), unit: 'ms' },
      { name: 'reading the input, median', value: median(runs.map(({ reading }) => reading)), unit: 'ms' },
    ];
  },
};
