import type { SimulatedFleet } from '../fleet-manifest';
import { dependenciesOf, scopeOf } from '../fleet-sets';
import { Timeline } from './timeline';

type Policy = SimulatedFleet['policy'];

/** All the sets as they were declared at one time, read without the backend's parser. */
export class Constellation {
  constructor(readonly fleets: ReadonlyMap<string, SimulatedFleet> = new Map()) {}

  /** A set that is missing or has no annotations is a scope of its own. */
  scopeOf(set: string): string {
    return scopeOf(set, { waves: [], policy: this.ownPolicy(set) });
  }

  setsOf(scope: string): string[] {
    return [...this.fleets.keys()].filter((set) => this.scopeOf(set) === scope);
  }

  /** What any set of the scope gives holds for all of them. Only for the fields that a group has once. */
  policyOf(scope: string): Policy {
    const given = this.setsOf(scope).flatMap((set) => Object.entries(this.ownPolicy(set) ?? {}));
    return Object.fromEntries(given.filter(([, value]) => value !== undefined));
  }

  named(set: string): string[] {
    return this.entriesOf(set).map((entry) => entry.set);
  }

  entriesOf(set: string) {
    return dependenciesOf({ waves: [], policy: this.ownPolicy(set) });
  }

  /** The sets that the scope's sets name, in the entries that are meant, those that their scopes name, and so on. */
  dependenciesOf(scope: string, isMeant: (entry: { per?: unknown }) => boolean = () => true): string[] {
    const namedBy = (each: string) => this.setsOf(each).flatMap((set) => this.named(set));
    const entries = this.setsOf(scope).flatMap((set) => this.entriesOf(set));
    const found = new Set(entries.filter(isMeant).map(({ set }) => set));
    for (const set of found) for (const next of namedBy(this.scopeOf(set))) found.add(next);
    return [...found];
  }

  private ownPolicy(set: string): Policy {
    const fleet = this.fleets.get(set);
    return fleet?.managed === false ? undefined : fleet?.policy;
  }
}

/** How the sets were declared over time. */
export class Sets {
  readonly constellations = new Timeline(new Constellation());
  private readonly listedBy = new Map<string, string>();

  record(set: string, fleet: SimulatedFleet | undefined, at: number) {
    const fleets = new Map(this.constellations.present.fleets);
    if (fleet) fleets.set(set, fleet);
    else fleets.delete(set);
    this.constellations.set(at, new Constellation(fleets));
    for (const name of fleet?.waves.flat() ?? []) this.listedBy.set(name, set);
  }

  during(start: number, end?: number): Constellation[] {
    return this.constellations.during(start, end);
  }

  /** Each version that the set had in this time. */
  versions(set: string, start: number, end?: number): SimulatedFleet[] {
    return [...new Set(this.during(start, end).flatMap(({ fleets }) => fleets.get(set) ?? []))];
  }

  /** The last set to list an Application. */
  listing(name: string): string | undefined {
    return this.listedBy.get(name);
  }
}
