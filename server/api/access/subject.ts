import type { Matcher, Patterns } from './patterns';
import type { Rules } from './rules';

export type Verb = 'get' | 'sync' | 'override' | 'rollback';

/** casbin follows this many `g` lines from a subject, and no more. */
const DEEPEST_ROLE = 10;

/**
 * The objects on which one subject has a verb: those that a line of its own or of its roles allows, and that no
 * such line denies. Undefined if there can be none.
 */
export function grantOf(
  subject: string,
  verb: Verb | 'invoke',
  rules: readonly Rules[],
  patterns: Patterns,
  kind: 'applications' | 'extensions' = 'applications',
): Matcher | undefined {
  const allows = new Set<Matcher>();
  const denies = new Set<Matcher>();
  for (const holder of withRoles(subject, rules)) {
    for (const { resource, action, object, effect } of rules.flatMap(
      ({ statements }) => statements.get(holder) ?? [],
    )) {
      // Argo CD tries the patterns from left to right. One that it reaches and cannot compile denies the subject.
      const applies = patterns.compile(resource)?.(kind) && patterns.compile(action)?.(verb);
      if (applies === false) continue;
      const matches = applies && patterns.compile(object);
      if (!matches) return undefined;
      if (effect === 'allow') allows.add(matches);
      if (effect === 'deny') denies.add(matches);
    }
  }
  if (allows.size === 0) return undefined;
  const [isAllowed, isDenied] = [patterns.anyOf(allows), patterns.anyOf(denies)];
  return (object) => isAllowed(object) && !isDenied(object);
}

function withRoles(subject: string, rules: readonly Rules[]): Set<string> {
  const reached = new Set([subject]);
  let newest = [subject];
  for (let depth = 0; depth < DEEPEST_ROLE && newest.length > 0; depth++) {
    const next = newest.flatMap((name) => rules.flatMap(({ roles }) => roles.get(name) ?? []));
    newest = [...new Set(next)].filter((role) => !reached.has(role));
    for (const role of newest) reached.add(role);
  }
  return reached;
}
