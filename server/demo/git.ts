import { createHash } from 'node:crypto';
import type { Content } from './content';

/** What a repository holds at one commit. */
export interface Tree {
  directories: ReadonlyMap<string, Content>;
  /** The one value that each Helm values file sets, by path. */
  values: ReadonlyMap<string, string>;
}

/** A commit without either changes no rendered manifest. */
export interface Changes {
  /** Null removes a directory. */
  directories?: Record<string, Content | null>;
  values?: Record<string, string>;
}

/** What a commit has changed, and when by the real clock. */
export interface LogEntry extends Changes {
  at: number;
}

interface Repository {
  commits: Map<string, Tree>;
  log: Map<string, LogEntry>;
  refs: Map<string, string>;
}

export const DEFAULT_BRANCH = 'main';

/** Git repositories by URL. One comes into being with its first commit, and no commit is ever lost. */
export class SimulatedGit {
  private readonly repositories = new Map<string, Repository>();

  constructor(private readonly onMove: (repoURL: string, ref: string, commit: string) => void = () => undefined) {}

  commit(repoURL: string, changes: Changes = {}, branch = DEFAULT_BRANCH): string {
    const repository = this.open(repoURL);
    const parent = repository.commits.get(repository.refs.get(branch) ?? '');
    const commit = createHash('sha1').update(`${repoURL} ${repository.commits.size}`).digest('hex');
    repository.commits.set(commit, {
      directories: changed(parent?.directories, changes.directories),
      values: changed(parent?.values, changes.values),
    });
    repository.log.set(commit, { ...changes, at: Date.now() });
    this.point(repoURL, branch, commit);
    return commit;
  }

  /** A Helm repository is kept like a Git one: a version is a commit, and a range such as `1.x` is a ref. */
  publishChart(repoURL: string, chart: string, version: string, content: Content): void {
    const { commits, refs } = this.open(repoURL);
    commits.set(version, { directories: new Map([[chart, content]]), values: new Map() });
    const range = version.replace(/\..*/, '.x');
    if (version.localeCompare(refs.get(range) ?? '', 'en', { numeric: true }) > 0) this.point(repoURL, range, version);
  }

  /** Creates or moves a branch or a tag, as a forced push does. */
  point(repoURL: string, ref: string, commit: string): void {
    const repository = this.repositories.get(repoURL);
    if (!repository?.commits.has(commit)) throw new Error(`${repoURL} has no commit ${commit}`);
    repository.refs.set(ref, commit);
    this.onMove(repoURL, ref, commit);
  }

  /** What `git ls-remote` would say now. */
  refs(repoURL: string): ReadonlyMap<string, string> {
    return new Map(this.repositories.get(repoURL)?.refs);
  }

  tree(repoURL: string, commit: string): Tree | undefined {
    return this.repositories.get(repoURL)?.commits.get(commit);
  }

  logEntry(repoURL: string, commit: string): LogEntry | undefined {
    return this.repositories.get(repoURL)?.log.get(commit);
  }

  private open(repoURL: string): Repository {
    let repository = this.repositories.get(repoURL);
    if (!repository)
      this.repositories.set(repoURL, (repository = { commits: new Map(), log: new Map(), refs: new Map() }));
    return repository;
  }
}

function changed<T>(
  parent: ReadonlyMap<string, T> = new Map(),
  changes?: Record<string, T | null>,
): ReadonlyMap<string, T> {
  if (!changes) return parent;
  const entries = new Map(parent);
  for (const [path, entry] of Object.entries(changes)) {
    if (entry === null) entries.delete(path);
    else entries.set(path, entry);
  }
  return entries;
}
