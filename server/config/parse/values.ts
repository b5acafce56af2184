import * as z from 'zod';
import { isMapping } from '../../common/fields';
import type { Amount } from '../config';
import { alternatives, nearest, quoted } from '../diagnostics';
import { parseDuration } from '../duration';
import { faultOfPattern, LONGEST_PATTERN } from '../pattern';

// Every message here goes on from the name of its field: "weight" + " must be an integer, not …".

export function mustBe(expected: string, found: unknown): string {
  if (found === undefined) return `is missing. Give it ${expected}.`;
  if (found === null) return `has no value. Give it ${expected}.`;
  return `must be ${expected}, not ${shown(found)}.`;
}

function shown(found: unknown): string {
  if (typeof found !== 'string') return isMapping(found) ? 'a mapping' : 'a list';
  // A URL may hold a token.
  return found.includes('://') ? 'a URL' : quoted(found);
}

export function expecting(expected: string): { error: (issue: { input?: unknown }) => string } {
  return { error: ({ input }) => mustBe(expected, input) };
}

export function refuse(context: z.RefinementCtx, message: string, code?: string, path: PropertyKey[] = []): never {
  // Beside a misspelt field, "it is missing" would only mislead.
  const isSequel = context.issues.some((issue) => issue.code === 'unrecognized_keys');
  if (!isSequel) context.addIssue({ code: 'custom', message, params: { code }, path });
  return z.NEVER;
}

/**
 * A scalar, judged by its text. Our reader hands over text only; numbers and booleans are in the input type
 * so that a JSON Schema made from it accepts them too.
 */
export function scalar<Value>(expected: string, read: (text: string) => Value | undefined): z.ZodType<Value> {
  return z
    .union([z.string(), z.number(), z.boolean()], expecting(expected))
    .transform((input, context) => read(String(input)) ?? refuse(context, mustBe(expected, input)))
    .meta({ description: expected });
}

export function oneOf<const Words extends readonly string[]>(words: Words): z.ZodType<Words[number]> {
  return z.enum(words, {
    error: ({ input }) => {
      const meant = typeof input === 'string' ? nearest(input, words) : undefined;
      return mustBe(alternatives(words), input) + (meant ? ` Did you mean ${meant}?` : '');
    },
  });
}

/** A list, or one item in its place. */
export function listOf<Item>(item: z.ZodType<Item>, expected: string): z.ZodType<Item[]> {
  return z.union([z.array(item), item.transform((only) => [only])], expecting(expected));
}

/** Decimal, as Argo CD reads a sync-wave: `010` is ten. */
export function parseInteger(text: string): number | undefined {
  if (!/^[+-]?\d+$/.test(text.trim())) return undefined;
  const value = Number(text);
  return Number.isSafeInteger(value) ? value + 0 : undefined; // The addition turns -0 into 0.
}

function parseAmount(text: string, least: number): Amount | undefined {
  const percentage = text.trim().endsWith('%');
  const value = parseInteger(percentage ? text.trim().slice(0, -1) : text) ?? -1;
  if (value < least) return undefined;
  if (!percentage) return { count: value };
  return value <= 100 ? { percent: value } : undefined;
}

export const integer = scalar('an integer such as 2 or -1', parseInteger);

export const amount = scalar('a count from 1, or a whole percentage from 1% to 100%', (text) => parseAmount(text, 1));

export const amountOrZero = scalar('a count from 0, or a whole percentage from 0% to 100%', (text) =>
  parseAmount(text, 0),
);

export function parseFlag(text: string): boolean | undefined {
  return /^(true|false)$/i.test(text) ? /^t/i.test(text) : undefined;
}

export const flag = scalar('true or false', parseFlag);

export const duration = scalar('a duration above zero, such as 90s, 1h30m or 2d', (text) => {
  const milliseconds = parseDuration(text.trim()) ?? 0;
  return milliseconds > 0 ? Math.ceil(milliseconds) : undefined;
});

export const durationOrZero = scalar('a duration such as 0s, 10m or 2d', (text) => {
  const milliseconds = parseDuration(text.trim()) ?? -1;
  return milliseconds >= 0 ? Math.ceil(milliseconds) + 0 : undefined;
});

export const waveName = scalar('one line of 1 to 63 characters', (text) =>
  /^[^\p{Cc}\p{Cs}\p{Zl}\p{Zp}]{1,63}$/u.test(text.trim()) ? text.trim() : undefined,
);

export const pattern = scalar('one pattern, such as .*-dev or a|b (in quotes if it starts with "[")', (text) =>
  // A block scalar ends in a line break, and no name holds white space.
  text.trim(),
)
  .transform((text, context) => {
    const fault = faultOfPattern(text);
    return fault ? refuse(context, fault.text, fault.code) : text;
  })
  .meta({ description: 'an RE2 pattern for the whole name', maxLength: LONGEST_PATTERN });

/** Where a field belongs, for one that turns up elsewhere. */
const HOMES: [fields: string[], home: string][] = [
  [['matchLabels', 'matchExpressions'], 'under "selector"'],
  [['key', 'operator', 'values'], 'in an item of "matchExpressions"'],
  [
    ['matches', 'preference', 'weight', 'name', 'maxTargets', 'spreadBy'],
    'directly in a rule of argocd-waves.io/syncset',
  ],
  [['selector', 'clusters'], 'directly in a rule of argocd-waves.io/syncset, or under "defer" in the policy'],
  [
    ['maxParallel', 'waitFor', 'approval', 'maxFailures', 'bake', 'before', 'after'],
    'directly in a rule or in the policy',
  ],
  [
    [
      'mode',
      'unmatched',
      'prune',
      'selfHeal',
      'newHooks',
      'onFailure',
      'onNewChange',
      'deletion',
      'defer',
      'notify',
      'group',
      'dependsOn',
    ],
    'in the annotation argocd-waves.io/policy',
  ],
  [['groups', 'count'], 'under "approval", as in approval: {groups: [sre], count: 2}'],
  [['per'], 'in an item of "dependsOn", as in dependsOn: [{set: database, per: cluster}]'],
  [['sets'], 'under "group" in the policy, as in group: {name: platform, sets: 3}'],
  [
    ['webhook', 'prometheus', 'query', 'min', 'max', 'interval', 'failureLimit'],
    'in a check under "before" or "after"',
  ],
  [['url', 'headers'], "in the backend's configuration, where the operator names endpoints"],
  [['preferredDuringSchedulingIgnoredDuringExecution'], 'alone at the top of argocd-waves.io/syncset'],
];

const FIELDS = [...HOMES.flatMap(([fields]) => fields), 'optional', 'timeout', 'degradedTimeout', 'lanes', 'set', 'by'];

/** Whether it is a field somewhere in the annotations, or one letter off. */
export function isField(word: string): boolean {
  return /^[a-z]{1,50}$/i.test(word) && nearest(word, FIELDS, word.length > 4 ? 1 : 0) !== undefined;
}

export function unknownField(field: string, known: readonly string[]): string {
  const home = HOMES.find(([fields]) => fields.includes(field))?.[1];
  const meant = nearest(field, known);
  const cause = `unknown field ${quoted(field)}.`;
  if (home && !nearest(field, known, 1)) return `${cause} It belongs ${home}.`;
  if (meant) return `${cause} Did you mean "${meant}"?`;
  const guess = nearest(field.slice(0, 100), known, Infinity) ?? '';
  return `${cause} The nearest known field is "${guess}"; here you can write ${alternatives(known)}.`;
}

/** A mapping with no other fields. An issue about others carries the known ones as its message. */
export function mapping<Shape extends z.ZodRawShape>(
  shape: Shape,
  expected: string,
): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: ({ code, input }) => (code === 'unrecognized_keys' ? Object.keys(shape).join() : mustBe(expected, input)),
  });
}
