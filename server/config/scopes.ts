import { byName } from '../common/text';
import type { DependsOn } from './config';
import { dependencyErrors, type SetRelations } from './dependencies';
import { joinConfigs, scopeName, type ConfiguredSet, type ScopeConfig } from './scope-config';

/** A set, and the group that it is in. That is the one that it names, except while it moves. */
export interface ScopedSet extends ConfiguredSet {
  group?: string;
}

/** Sorts the sets of one namespace into scopes. */
export class Scopes implements SetRelations {
  private readonly byName: ReadonlyMap<string, ScopedSet>;
  private readonly byScope = new Map<string, ScopedSet[]>();

  constructor(sets: readonly ScopedSet[]) {
    this.byName = new Map(sets.map((set) => [set.name, set]));
    for (const set of sets.toSorted(byName)) {
      const scope = this.scopeOf(set.name);
      this.byScope.set(scope, [...(this.byScope.get(scope) ?? []), set]);
    }
  }

  names(): string[] {
    return [...this.byScope.keys()];
  }

  scopeOf(set: string): string {
    return scopeName(set, this.byName.get(set)?.group);
  }

  /** By name. */
  setsOf(scope: string): string[] {
    return (this.byScope.get(scope) ?? []).map(({ name }) => name);
  }

  dependsOn(set: string): readonly DependsOn[] {
    return this.byName.get(set)?.parsed.config?.policy.dependsOn ?? [];
  }

  configOf(scope: string): ScopeConfig {
    const sets = this.byScope.get(scope) ?? [];
    const joined = joinConfigs(sets, sets.find(({ group }) => group !== undefined)?.group);
    return { ...joined, diagnostics: [...joined.diagnostics, ...dependencyErrors(scope, this)] };
  }
}
