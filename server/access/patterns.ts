import { RE2JS, RE2JSSyntaxException } from 're2js';
import { compileGlob } from '../argocd/glob';
import { LiteralIndex } from './literal-index';

export type Matcher = (text: string) => boolean;

/** Up to so many patterns are tried one by one. */
const FEW = 12;

/** Most patterns are about other Applications, and a search for their longest literal shows that far sooner. */
interface Pattern {
  literals: string[];
  matches: Matcher;
}

/** The patterns of one policy, each compiled once. */
export class Patterns {
  private readonly read: (pattern: string) => Pattern | undefined;
  private readonly compiled = new Map<string, Matcher | undefined>();
  private readonly index = new LiteralIndex<Matcher>();

  /** To Argo CD, any mode but `regex` means globs. */
  constructor(matchMode: string | undefined) {
    this.read = matchMode === 'regex' ? readRegex : readGlob;
  }

  /** Undefined for a regular expression that is not valid. A glob that is not valid just matches nothing. */
  compile(text: string): Matcher | undefined {
    if (!this.compiled.has(text)) {
      const pattern = this.read(text);
      this.compiled.set(text, pattern && this.enrol(pattern));
    }
    return this.compiled.get(text);
  }

  /** `matchers` must have come from `compile`. */
  anyOf(matchers: ReadonlySet<Matcher>): Matcher {
    if (matchers.size <= FEW) return anyOf([...matchers]);
    return (text) => this.index.some(text, (matches) => matchers.has(matches) && matches(text));
  }

  private enrol({ literals, matches }: Pattern): Matcher {
    const longest = literals.reduce((best, literal) => (literal.length > best.length ? literal : best), '');
    const matcher: Matcher = (text) => text.includes(longest) && matches(text);
    this.index.add(longest, matcher);
    return matcher;
  }
}

export function anyOf(matchers: readonly Matcher[]): Matcher {
  return (text) => matchers.some((matches) => matches(text));
}

/** Few globs ever meet a text that has their literal, so each is compiled only then. */
function readGlob(glob: string): Pattern {
  const [simplePart = ''] = glob.split(/[[{\\]/, 1);
  let compiled: Matcher | undefined;
  return { literals: simplePart.split(/[*?]/), matches: (text) => (compiled ??= compileGlob(glob))(text) };
}

function readRegex(pattern: string): Pattern | undefined {
  try {
    const compiled = RE2JS.compile(pattern);
    return { literals: literalsOf(pattern), matches: (text) => compiled.test(text) };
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
