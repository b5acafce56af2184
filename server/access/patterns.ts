import { RE2JS, RE2JSSyntaxException } from 're2js';
import { compileGlob } from '../argocd/glob';

export type Matcher = (text: string) => boolean;

/** Undefined for a regular expression that is not valid. A glob that is not valid just matches nothing. */
export type Compile = (pattern: string) => Matcher | undefined;

/** Compiles each pattern once. To Argo CD, any mode but `regex` means globs. */
export function compilerFor(matchMode: string | undefined): Compile {
  const compile = matchMode === 'regex' ? regexMatcher : globMatcher;
  const compiled = new Map<string, Matcher | undefined>();
  return (pattern) => {
    if (!compiled.has(pattern)) compiled.set(pattern, compile(pattern));
    return compiled.get(pattern);
  };
}

function globMatcher(glob: string): Matcher {
  const [simplePart = ''] = glob.split(/[[{\\]/, 1);
  return needing(simplePart.split(/[*?]/), compileGlob(glob));
}

function regexMatcher(pattern: string): Matcher | undefined {
  try {
    const compiled = RE2JS.compile(pattern);
    return needing(literalsOf(pattern), (text) => compiled.test(text));
  } catch (error) {
    if (error instanceof RE2JSSyntaxException) return undefined;
    throw error;
  }
}

/** Some of the text that every match of a regular expression contains. */
function literalsOf(pattern: string): string[] {
  if (pattern.includes('|')) return [];
  const [simplePart = ''] = pattern.split(/[[({\\]/, 1);
  // What comes after the simple part, such as {0}, may make its last character optional.
  return `${simplePart}?`.split(/.[*+?]|[^\w/-]/su);
}

/** Most patterns are about other Applications, and a search for their longest literal shows that far sooner. */
function needing(literals: string[], matches: Matcher): Matcher {
  const longest = literals.reduce((best, literal) => (literal.length > best.length ? literal : best), '');
  return (text) => text.includes(longest) && matches(text);
}
