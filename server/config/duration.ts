const GO_UNITS = new Map([
  ['ns', 1e-6],
  ['us', 1e-3],
  ['µs', 1e-3],
  ['μs', 1e-3],
  ['ms', 1],
  ['s', 1000],
  ['m', 60_000],
  ['h', 3_600_000],
]);
const UNITS_WITH_DAYS = new Map([...GO_UNITS, ['d', 86_400_000]]);

/** Go keeps a duration as 64 bits of nanoseconds. */
const LONGEST = 2 ** 63 / 1e6;

/** Milliseconds, or undefined for text that Go's `time.ParseDuration` refuses. */
export function parseGoDuration(text: string): number | undefined {
  return parseWith(GO_UNITS, text);
}

/** A Go duration that may also have days of 24 hours, as in `1d12h`. */
export function parseDuration(text: string): number | undefined {
  return parseWith(UNITS_WITH_DAYS, text);
}

function parseWith(units: ReadonlyMap<string, number>, text: string): number | undefined {
  const unsigned = text.replace(/^[+-]/, '');
  if (unsigned === '0') return 0;
  const term = /(\d+(?:\.\d*)?|\.\d+)([^\d.]+)/y;
  let total = 0;
  do {
    const [, amount, unit = ''] = term.exec(unsigned) ?? [];
    const size = units.get(unit);
    if (size === undefined) return undefined;
    total += Number(amount) * size;
  } while (term.lastIndex < unsigned.length);
  if (total >= LONGEST) return undefined;
  const rounded = Number(total.toFixed(6));
  return text.startsWith('-') ? -rounded : rounded;
}

/** `90m` for 5,400,000: the largest unit that gives a whole number. */
export function formatDuration(milliseconds: number): string {
  if (milliseconds === 0) return '0s';
  const [unit, size] = [...UNITS_WITH_DAYS].findLast(([, each]) => milliseconds % each === 0) ?? ['ms', 1];
  return `${milliseconds / size}${unit}`;
}
