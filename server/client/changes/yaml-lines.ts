import { isMapping } from '../../contract/json';

/** JSON as lines of YAML that each know their field. A YAML library knows none, and would be half of the tab's bundle. */

export interface YamlLine {
  text: string;
  /** Such as `spec.containers[web].image`. An item of a list goes by its name, if it has one. */
  path: string;
}

export type Fields = Record<string, unknown>;

/** What would hide, move or reorder the text around it. */
const UNSEEN = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;
const PLAIN = /^(?!.*(: |:$| $))[a-z_/][\w ./@:=+-]*$/i;
const KEYWORD = /^(true|false|null|yes|no|on|off|y|n)$/i;

/** Keys are sorted, so that equal values give equal lines. */
export function yamlLines(fields: Fields, parent = '', indent = ''): YamlLine[] {
  return Object.keys(fields)
    .filter((key) => fields[key] !== undefined)
    .sort()
    .flatMap((key) =>
      linesOf(fields[key], parent ? `${parent}.${key}` : key, `${indent}${scalar(key)}:`, `${indent}  `),
    );
}

/** `head` is the key with its colon, or a list's dash. */
function linesOf(value: unknown, path: string, head: string, indent: string): YamlLine[] {
  const nested = Array.isArray(value)
    ? value.flatMap((item, index) => linesOf(item, `${path}[${labelOf(item, index)}]`, `${indent}-`, `${indent}  `))
    : isMapping(value)
      ? yamlLines(value, path, indent)
      : [];
  const [first] = nested;
  if (first && head.endsWith('-')) return [{ ...first, text: `${head} ${first.text.trimStart()}` }, ...nested.slice(1)];
  if (first) return [{ path, text: head }, ...nested];
  if (!isBlock(value)) return [{ path, text: `${head} ${scalar(value)}` }];
  const lines = value.replace(/\n$/, '').split('\n');
  return [`${head} ${value.endsWith('\n') ? '|' : '|-'}`, ...lines.map((line) => indent + line)].map((text) => ({
    path,
    text,
  }));
}

function labelOf(item: unknown, index: number): string {
  return isMapping(item) && typeof item.name === 'string' ? item.name : String(index);
}

/** A text of several lines is shown as such, so that a change to a file in a ConfigMap is a change of one line. */
function isBlock(value: unknown): value is string {
  if (typeof value !== 'string' || !value.includes('\n')) return false;
  return !/^\n*[ \t]|\n[ \t]*\n$|^\n$|\n[ \t]+$/.test(value) && value.replace(/[\n\t]/g, '').search(UNSEEN) < 0;
}

function scalar(value: unknown): string {
  if (typeof value === 'string' && PLAIN.test(value) && !KEYWORD.test(value)) return value;
  return JSON.stringify(value).replace(UNSEEN, (unseen) =>
    unseen
      .split('')
      .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
      .join(''),
  );
}
