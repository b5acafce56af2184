export interface Figure {
  name: string;
  value: number;
  unit?: string;
  /** Absent for a figure that only gives the context. */
  target?: { atMost: number } | { under: number } | { exactly: number };
}

export interface Benchmark {
  /** What the command line calls it. */
  name: string;
  title: string;
  /** How its figures are taken, in a few sentences. */
  method: string;
  /** RollingSync takes a turn in it, which is long. */
  needsRollingSync?: boolean;
  run(): Promise<Figure[]>;
}

/** WAVES_SCALE=0.1 makes the fleets a tenth of their size, for a quick look. The targets are for the full size. */
export function scaled(size: number) {
  return Math.ceil(size * Number(process.env.WAVES_SCALE ?? 1));
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

export function meetsTarget({ value, target }: Figure): boolean {
  if (!target) return true;
  if ('atMost' in target) return value <= target.atMost;
  return 'under' in target ? value < target.under : value === target.exactly;
}

export function lineOf(figure: Figure): string {
  const { name, value, unit, target } = figure;
  const amount = (number: number) =>
    `${Number.isInteger(number) ? number : Number(number.toPrecision(3))} ${unit ?? ''}`.trim();
  const verdict = Object.entries(target ?? {}).map(
    ([relation, limit]) => `${meetsTarget(figure) ? 'met' : 'MISSED'}: ${relation.replace('M', ' m')} ${amount(limit)}`,
  );
  return [`  ${name}`.padEnd(64), amount(value).padStart(12), ...verdict].join('  ');
}
