/** What a wave would get, as the tab draws it and `diff -o json` prints it. */
import type { StreamView } from '../../contract/set-view';

export interface Commit {
  /** For a chart its version, and for an OCI artifact its digest. Neither has an author or a subject. */
  revision: string;
  url?: string;
  author?: string;
  date?: string;
  subject?: string;
  /** Why Argo CD did not give those three. */
  failure?: string;
}

export interface SourceChange extends StreamView {
  /** What the wave's Applications run of it, the commonest first. */
  from: { revision: string; compareUrl?: string }[];
  to: string;
  /** Newest first. Argo CD cannot list a range, so these are only the revisions that rollouts were opened for. */
  commits: Commit[];
}

export interface ImageChange {
  from?: string;
  to?: string;
}

export interface Hunk {
  /** The field that holds its first changed line. */
  path: string;
  /** Each begins with a space, `-` or `+`. */
  lines: string[];
}

export interface Diff {
  kind: string;
  name: string;
  /** Absent for the Application's own destination namespace. */
  namespace?: string;
  change: 'added' | 'changed' | 'removed';
  /** What the old side is: the manifests of the revision that it runs, the live resource, or the spec of its last sync. */
  against: 'revision' | 'live' | 'spec';
  hunks: Hunk[];
}

/** Why an Application is compared with its live resources, and not with the manifests of what it runs. */
export type LiveCause = 'spec-changed' | 'never-synced' | 'synced-in-part' | 'hydrated' | 'not-rendered';

/** What the reader must know of an Application to read its diffs rightly. */
export type NoteCode = LiveCause | 'dropped-since' | 'changed-since' | 'head-unknown' | 'secrets-unknown';

/** One thing, with all the Applications that it is true of. A diff is given as the first of them has it. */
export type Folded<Value> = Value & { applications: string[] };

export interface Changes {
  /** How many Applications there are to compare, and how many have had their turn. */
  total: number;
  done: number;
  sources: SourceChange[];
  images: Folded<ImageChange>[];
  diffs: Folded<Diff>[];
  unchanged: string[];
  notes: Folded<{ code: NoteCode }>[];
  failures: Folded<{ cause: string }>[];
}
