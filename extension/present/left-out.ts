import { count } from './format';

const MOST_CAUSES = 3;

/** What left these Applications out, such as a rule's cap, the most frequent first. */
export function causesOf(leftOut: { placedBy: string }[]): string {
  const counts = new Map<string, number>();
  for (const { placedBy } of leftOut) counts.set(placedBy, (counts.get(placedBy) ?? 0) + 1);
  const causes = [...counts]
    .sort(([, a], [, b]) => b - a)
    .map(([cause, amount]) => `“${cause}”${counts.size > 1 ? ` for ${count(amount)}` : ''}`);
  const rest = causes.length > MOST_CAUSES ? ['and others'] : [];
  return `The cause is ${[...causes.slice(0, MOST_CAUSES), ...rest].join(', ')}.`;
}
