import type { Folded } from './changes';

/** Gathers what several Applications have in common, and keeps only one's copy of it. */
export class Fold<Value extends object> {
  private readonly entries = new Map<string, { value: Value; owner: string; applications: Set<string> }>();

  /** Two keys are equal if they differ only in each Application's own name. */
  add(application: string, value: Value, key: string, { exactly = false } = {}): void {
    const common = exactly ? key : withoutName(key, application);
    const entry = this.entries.get(common) ?? { value, owner: application, applications: new Set() };
    // The answers come in any order, and the result must not depend on that.
    if (application < entry.owner) Object.assign(entry, { value, owner: application });
    entry.applications.add(application);
    this.entries.set(common, entry);
  }

  /** The commonest first. */
  list(): Folded<Value>[] {
    return [...this.entries]
      .sort(([a, one], [b, other]) => other.applications.size - one.applications.size || (a < b ? -1 : 1))
      .map(([, { value, applications }]) => ({ ...value, applications: [...applications].sort() }));
  }
}

function withoutName(text: string, name: string): string {
  const literal = name.replace(/\W/g, '\\$&');
  return text.replace(new RegExp(`(^|[^a-z0-9])${literal}(?![a-z0-9])`, 'g'), '$1\0');
}
