import type { AppSet } from '../../argocd/application-set/set';
import type { ParsedConfig } from '../../config/config';
import { linksFrom, type Link } from '../../config/dependencies';
import { parseConfig, parseDraft } from '../../config/parse/parse';
import { scopeName, type ScopeConfig } from '../../config/scope-config';
import { Scopes, type ScopedSet } from '../../config/scopes';
import type { Moves } from '../../engine/model/snapshot';
import type { Scope } from '../../store/trim';

/** Where one set is. The three groups differ only while it moves. */
interface Entry {
  name: string;
  /** Absent if only its WaveScope is left. */
  reading?: { text: string; parsed: ParsedConfig };
  /** The group whose scope has its pause and memory, as its own WaveScope says. */
  keeper?: string;
  /** The group whose plan has its Applications. */
  group?: string;
  /** The group that its annotations ask for. */
  wanted?: string;
}

/** What the index knows of one scope. */
export interface Membership {
  sets: readonly string[];
  parsed: ScopeConfig;
  moves: Moves;
  links: readonly Link[];
}

/** Which set of one namespace is in which scope, and which scope waits for which. */
export class ScopeIndex {
  private readonly entries = new Map<string, Entry>();
  private readonly dependants = new Set<string>();
  private sorted?: {
    scopes: Scopes;
    moving: Entry[];
    memberships: Map<string, Membership>;
    waiting?: Map<string, Set<string>>;
  };

  /** Takes note of a set and of the WaveScope of its name. Returns the scopes that the news bears on. */
  update(name: string, set: AppSet | undefined, scope: Scope | undefined): string[] {
    const before = this.entries.get(name);
    const after = entryOf(name, set, scope, before);
    const fields = ['reading', 'keeper', 'group', 'wanted'] as const;
    if (fields.every((field) => before?.[field] === after?.[field])) return scopesOf(name, after);
    if (after) this.entries.set(name, after);
    else this.entries.delete(name);
    if (after?.reading?.parsed.config?.policy.dependsOn) this.dependants.add(name);
    else this.dependants.delete(name);
    this.sorted = undefined;
    return [
      ...scopesOf(name, before),
      ...scopesOf(name, after),
      ...[...this.dependants].map((own) => this.scopeOf(own)),
    ];
  }

  scopeOf(set: string): string {
    return scopeName(set, this.entries.get(set)?.group);
  }

  /** The scope that has the set's pause and memory. */
  keeperOf(set: string): string {
    return scopeName(set, this.entries.get(set)?.keeper);
  }

  /** What the set's own annotations say. */
  parsedOf(set: string): ParsedConfig {
    return this.entries.get(set)?.reading?.parsed ?? { managed: false, diagnostics: [] };
  }

  wantedBy(set: string): string | undefined {
    return this.entries.get(set)?.wanted;
  }

  /** Every set, in the scope that it will have once none is moving. */
  asWanted(): ScopedSet[] {
    return [...this.entries.values()].flatMap(({ name, wanted, reading }) =>
      reading ? [{ name, group: wanted, parsed: reading.parsed }] : [],
    );
  }

  membershipOf(scope: string): Membership {
    const { scopes, moving, memberships } = this.sort();
    const known = memberships.get(scope);
    if (known) return known;
    const movers = (end: 'keeper' | 'wanted'): string[] =>
      moving.filter((entry) => scopeName(entry.name, entry[end]) === scope).map(({ name }) => name);
    const elsewhere = this.scopeOf(scope) === scope ? undefined : scope;
    const membership = {
      sets: scopes.setsOf(scope),
      parsed: scopes.configOf(scope),
      moves: { joining: movers('wanted'), leaving: movers('keeper'), elsewhere },
      links: linksFrom(scope, scopes),
    };
    // Anyone can ask about a name that is no set's.
    if (membership.sets.length > 0 || this.entries.has(scope)) memberships.set(scope, membership);
    return membership;
  }

  /** The scopes that depend on a set of this one, directly or not. */
  dependantsOf(scope: string): Iterable<string> {
    if (this.dependants.size === 0) return [];
    const sorted = this.sort();
    if (!sorted.waiting) {
      sorted.waiting = new Map();
      for (const dependant of new Set([...this.dependants].map((set) => this.scopeOf(set)))) {
        for (const { to } of linksFrom(dependant, sorted.scopes)) {
          const awaited = this.scopeOf(to);
          sorted.waiting.set(awaited, (sorted.waiting.get(awaited) ?? new Set<string>()).add(dependant));
        }
      }
    }
    return sorted.waiting.get(scope) ?? [];
  }

  private sort(): NonNullable<ScopeIndex['sorted']> {
    if (this.sorted) return this.sorted;
    const entries = [...this.entries.values()];
    const sets = entries.flatMap(({ name, group, reading }) =>
      reading ? [{ name, group, parsed: reading.parsed }] : [],
    );
    const moving = entries.filter(({ keeper, wanted }) => keeper !== wanted);
    return (this.sorted = { scopes: new Scopes(sets), moving, memberships: new Map() });
  }
}

function entryOf(name: string, set: AppSet | undefined, scope: Scope | undefined, before?: Entry): Entry | undefined {
  if (!set) return scope?.group === undefined ? undefined : { name, keeper: scope.group };
  const text = JSON.stringify([set.syncset, set.policy, set.conversion?.syncset]);
  const reading = before?.reading?.text === text ? before.reading : { text, parsed: parsedOf(set) };
  const { managed, config, grouping } = reading.parsed;
  // It is out of its group at once, since nothing more may be written to it. The hand-over follows.
  if (!managed || set.deleting) return { name, reading, keeper: scope?.group };
  const wanted = grouping?.name ?? (config ? undefined : scope?.group);
  // Without a WaveScope it has no pause or memory to hand over, so it joins at once.
  const keeper = scope ? scope.group : wanted;
  return { name, reading, keeper, group: keeper, wanted };
}

/** A RollingSync set without annotations is planned by its steps, only to be shown. */
function parsedOf(set: AppSet): ParsedConfig {
  const parsed = parseConfig(set);
  return !parsed.managed && set.conversion ? { ...parseDraft(set.conversion), managed: false } : parsed;
}

function scopesOf(name: string, entry: Entry | undefined): string[] {
  return [...new Set([undefined, entry?.keeper, entry?.wanted].map((group) => scopeName(name, group)))];
}
