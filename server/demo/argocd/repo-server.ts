import type { Source } from '../../argocd/objects';
import type { Clock } from '../../runtime/clock';
import { DEFAULT_BRANCH, type SimulatedGit } from '../git';
import { render, type Manifests } from '../render';

export type Target = (Manifests & { revisions: string[] }) | { error: string };

const REF_CACHE_LIFETIME = 180_000;

/** Resolves and renders sources. Its ref cache has one entry per repository, which all Applications share. */
export class RepoServer {
  private readonly cache = new Map<string, { refs: ReadonlyMap<string, string>; expires: number }>();

  constructor(
    private readonly git: SimulatedGit,
    private readonly clock: Clock,
  ) {}

  /** Revisions that do not match the sources in number are all dropped, and an empty one unpins its source. */
  target(name: string, sources: readonly Source[], wanted: readonly string[], cache: 'use' | 'bypass'): Target {
    const pins = wanted.length === sources.length ? wanted : [];
    const revisions = sources.map(({ repoURL = '', targetRevision }, index) =>
      this.resolve(repoURL, pins[index] || targetRevision, cache),
    );
    const rendering = render(this.git, name, sources, revisions);
    if (!('error' in rendering)) return { ...rendering, revisions };
    return {
      error:
        `Failed to load target state: failed to generate manifest for source 1 of ${sources.length}: ` +
        `rpc error: code = Unknown desc = ${rendering.error}`,
    };
  }

  directories(repoURL: string, revision: string, cache: 'use' | 'bypass'): string[] {
    const tree = this.git.tree(repoURL, this.resolve(repoURL, revision, cache));
    if (!tree) throw new Error(`unable to resolve '${revision}' to a commit SHA`);
    return [...tree.directories.keys()];
  }

  resolve(repoURL: string, revision: string | undefined, cache: 'use' | 'bypass'): string {
    const ref = !revision || revision === 'HEAD' ? DEFAULT_BRANCH : revision;
    if (/^[0-9a-f]{40}$/.test(ref)) return ref;
    let entry = this.cache.get(repoURL);
    if (!entry || cache === 'bypass' || entry.expires <= this.clock.now()) {
      entry = { refs: this.git.refs(repoURL), expires: this.clock.now() + REF_CACHE_LIFETIME };
      this.cache.set(repoURL, entry);
    }
    return entry.refs.get(ref) ?? ref;
  }
}
