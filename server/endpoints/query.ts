import type { CheckRequest } from '../engine/model/check-request';
import { escapeRegex } from './quote';

/** An empty pattern would select every series that lacks the label. */
const NOTHING = '[^\\s\\S]';

/** Fills in a query's variables, which stand inside double quotes. A value is never searched for further variables. */
export function fillQuery(query: string, { set, wave, applications }: CheckRequest): string {
  const values = new Map([
    ['clusters', anyOf(applications.map(({ cluster }) => cluster))],
    ['applications', anyOf(applications.map(({ name }) => name))],
    ['namespaces', anyOf(applications.map(({ namespace }) => namespace))],
    ['set', set],
    ['wave', wave.name],
  ]);
  return query.replace(/\$\{(\w+)\}/g, (written, name: string) => {
    const value = values.get(name);
    // PromQL knows every escape that JSON writes.
    return value === undefined ? written : JSON.stringify(value).slice(1, -1);
  });
}

/** A group, so that `${applications}-.*` adds to every name and not only to the last. */
function anyOf(names: string[]): string {
  return `(?:${[...new Set(names)].filter(Boolean).sort().map(escapeRegex).join('|') || NOTHING})`;
}
