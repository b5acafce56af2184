import { RE2JS, RE2JSSyntaxException } from 're2js';
import { compileGlob, literalsOfGlob } from '../../argocd/project/glob';
import { literalIn } from '../../config/pattern';
import { LiteralIndex } from './literal-index';

export type Matcher = (text: string) => boolean;

/** Up to so many patterns are tried one by one. */
const FEW = 12;

/** Most patterns are about other Applications, and a search for their literals shows that far sooner. */
interface Pattern {
  literals: string[];
  matches: Matcher;
}

/** The patterns of one policy, each compiled once. */
export class Patterns {
  private readonly read: (pattern: string) => Pattern | undefined;
  private readonly compiled = new Map<string, Matcher | undefined>();
  private readonly index = new LiteralIndex<Matcher>();
  private readonly uses = new Map<string, number>();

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

  /** It is filed under its rarest literal so far, since one such as the project's name may be in every text. */
  private enrol({ literals, matches }: Pattern): Matcher {
    const usesOf = (literal: string): number => this.uses.get(literal) ?? 0;
    const needed = literals.filter(Boolean).sort((a, b) => usesOf(a) - usesOf(b) || b.length - a.length);
    for (const literal of needed) this.uses.set(literal, usesOf(literal) + 1);
    const matcher: Matcher = (text) => needed.every((literal) => text.includes(literal)) && matches(text);
    this.index.add(needed[0] ?? '', matcher);
    return matcher;
  }
}

export function anyOf(matchers: readonly Matcher[]): Matcher {
  return (text) => matchers.some((matches) => matches(text));
}

/** Few globs ever meet a text that has their literal, so each is compiled only then. */
function readGlob(glob: string): Pattern {
  let compiled: Matcher | undefined;
  return { literals: literalsOfGlob(glob), matches: (text) => (compiled ??= compileGlob(glob))(text) };
}

function readRegex(pattern: string): Pattern | undefined {
  try {
    const compiled = RE2JS.compile(pattern);
    return { literals: [...literalsOf(pattern), literalIn(pattern)], matches: (text) => compiled.test(text) };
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
