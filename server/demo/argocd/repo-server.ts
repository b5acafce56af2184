import type { Source } from '../../argocd/objects';
import type { Clock } from '../../runtime/clock';
import { messageOf } from '../../runtime/logger';
import { DEFAULT_BRANCH, type SimulatedGit } from '../git';
import { render, type Manifests } from '../render';

export type Target = (Manifests & { revisions: string[] }) | { error: string };

const REF_CACHE_LIFETIME = 180_000;

const FAILED = 'rpc error: code = Unknown desc =';
const REFUSED = 'dial tcp 127.0.0.1:443: connect: connection refused';
const NO_REPO_SERVER = `rpc error: code = Unavailable desc = connection error: desc = "transport: Error while dialing: ${REFUSED}"`;
const NO_DIRECTORIES =
  'error generating params from git: error getting directories from repo: error retrieving Git Directories:';
const FETCH_FAILED =
  'failed to initialize repository resources: rpc error: code = Internal desc = Failed to fetch default: ' +
  '`git fetch origin --tags --force --prune` failed exit status 128:';

/** Resolves and renders sources. Its ref cache has one entry per repository, which all Applications share. */
export class RepoServer {
  /** Without Git, what is in the caches is still served. */
  outage?: 'git' | 'repoServer';
  private readonly fetched = new Set<string>();
  private readonly cache = new Map<string, { refs: ReadonlyMap<string, string>; expires: number }>();

  constructor(
    private readonly git: SimulatedGit,
    private readonly clock: Clock,
  ) {}

  /** Revisions that do not match the sources in number are all dropped, and an empty one unpins its source. */
  target(name: string, sources: readonly Source[], wanted: readonly string[], cache: 'use' | 'bypass'): Target {
    const pins = wanted.length === sources.length ? wanted : [];
    const failure = (cause: string): Target => ({
      error: `Failed to load target state: failed to generate manifest for source 1 of ${sources.length}: ${cause}`,
    });
    const revisions: string[] = [];
    try {
      for (const [index, { repoURL = '', targetRevision }] of sources.entries()) {
        revisions.push(this.fetch(repoURL, this.resolve(repoURL, pins[index] || targetRevision, cache)));
      }
    } catch (error) {
      return failure(messageOf(error));
    }
    const rendering = render(this.git, name, sources, revisions);
    return 'error' in rendering ? failure(`${FAILED} ${rendering.error}`) : { ...rendering, revisions };
  }

  directories(repoURL: string, revision: string, cache: 'use' | 'bypass'): string[] {
    try {
      const tree = this.git.tree(repoURL, this.resolve(repoURL, revision, cache));
      if (!tree) throw new Error(`unable to resolve '${revision}' to a commit SHA`);
      return [...tree.directories.keys()];
    } catch (error) {
      const cause = messageOf(error).replace(
        FAILED,
        'rpc error: code = Internal desc = unable to resolve git revision :',
      );
      throw new Error(`${NO_DIRECTORIES} ${cause}`, { cause: error });
    }
  }

  /** Throws in an outage. */
  resolve(repoURL: string, revision: string | undefined, cache: 'use' | 'bypass'): string {
    if (this.outage === 'repoServer') throw new Error(NO_REPO_SERVER);
    const ref = !revision || revision === 'HEAD' ? DEFAULT_BRANCH : revision;
    if (/^[0-9a-f]{40}$/.test(ref)) return ref;
    let entry = this.cache.get(repoURL);
    if (!entry || cache === 'bypass' || entry.expires <= this.clock.now()) {
      if (this.outage) {
        throw new Error(
          `${FAILED} failed to list refs: Get "${repoURL}/info/refs?service=git-upload-pack": ${REFUSED}`,
        );
      }
      entry = { refs: this.git.refs(repoURL), expires: this.clock.now() + REF_CACHE_LIFETIME };
      this.cache.set(repoURL, entry);
    }
    return entry.refs.get(ref) ?? ref;
  }

  private fetch(repoURL: string, commit: string): string {
    const key = `${repoURL} ${commit}`;
    if (this.outage && !this.fetched.has(key)) {
      throw new Error(`${FAILED} ${FETCH_FAILED} fatal: unable to access '${repoURL}/': Couldn't connect to server`);
    }
    this.fetched.add(key);
    return commit;
  }
}
