/** Asks Argo CD what a proposal changes, a few Applications at a time. */
import type { HistoryView } from '../../contract/history';
import { commitUrl, compareUrl } from '../commit-link';
import type { Send } from '../http';
import { Trouble } from '../trouble';
import { ApplicationApi, causeOf, type Application } from './argocd-api';
import type { Changes, Commit, Diff, ImageChange, NoteCode, SourceChange } from './changes';
import { compare } from './compare';
import { Fold } from './fold';
import { joined } from './images';
import type { Move, Proposal } from './proposal';
import { isOnRecord, rangesOf, wayOf, type Range } from './sources';
import { specDifference, startsOf } from './standing';

/** After so many requests in a row that argocd-server itself has left unanswered, the rest are not sent. */
const MOST_UNANSWERED = 6;

const NO_HISTORY: HistoryView = { rollouts: [], deeds: [] };

export interface Means {
  send: Send;
  /** If it fails, the list of commits has only the newest. */
  history: () => Promise<HistoryView>;
  /** How many Applications are asked about at once. */
  concurrency: number;
  /** Nothing more is asked once it is aborted. */
  signal: AbortSignal;
  onProgress?: () => void;
}

export class Gathering {
  private readonly ranges: Range[];
  private history = NO_HISTORY;
  private readonly commits = new Map<Range, Commit[]>();
  private readonly starts = new Map<Move, (string | undefined)[]>();
  private readonly images = new Fold<ImageChange>();
  private readonly diffs = new Fold<Diff>();
  private readonly notes = new Fold<{ code: NoteCode }>();
  private readonly failures = new Fold<{ cause: string }>();
  private readonly unchanged: string[] = [];
  private done = 0;
  private unanswered: unknown[] = [];

  constructor(private readonly proposal: Proposal) {
    this.ranges = rangesOf(proposal);
  }

  /** What is known so far. */
  changes(): Changes {
    const diffs = this.diffs.list();
    return {
      total: this.proposal.moves.length,
      done: this.done,
      sources: this.ranges.map((range) => this.sourceChange(range)),
      images: this.images.list(),
      diffs: [
        ...diffs.filter(({ against }) => against === 'spec'),
        ...diffs.filter(({ against }) => against !== 'spec'),
      ],
      unchanged: [...this.unchanged].sort(),
      notes: this.notes.list(),
      failures: this.failures.list(),
    };
  }

  /** Whatever Argo CD fails to give is in the result, and not thrown. */
  async run(means: Means): Promise<Changes> {
    const queue = this.proposal.moves.values();
    const work = async (): Promise<void> => {
      for (const move of queue) {
        if (means.signal.aborted) return;
        await this.compareOne(move, means);
        this.done++;
        means.onProgress?.();
      }
    };
    await Promise.all([this.readCommits(means), ...Array.from({ length: means.concurrency }, work)]);
    return this.changes();
  }

  private async compareOne(move: Move, { send }: Means): Promise<void> {
    const { name } = move;
    try {
      const api = new ApplicationApi(send, this.proposal.namespace, move);
      const application = await this.read(api);
      this.starts.set(move, startsOf(application, move));
      const spec = specDifference(application, name);
      if (spec) this.diffs.add(name, spec.diff, spec.essence);
      const { differences, notes } = await compare(api, application, move, this.proposal.rollout !== undefined);
      for (const { diff, essence } of differences) this.diffs.add(name, diff, essence);
      for (const image of joined(differences.flatMap(({ images }) => images)))
        this.images.add(name, image, [image.from, image.to].join(' '), { exactly: true });
      for (const code of notes) this.notes.add(name, { code }, code, { exactly: true });
      if (differences.length === 0) this.unchanged.push(name);
    } catch (error) {
      const cause = causeOf(error);
      this.failures.add(name, { cause }, cause);
    }
  }

  /** A rendering may be slow because of one cluster, so only this request tells that argocd-server is away. */
  private async read(api: ApplicationApi): Promise<Application> {
    if (this.unanswered.length >= MOST_UNANSWERED) throw this.unanswered.at(-1);
    try {
      const application = await api.read();
      this.unanswered = [];
      return application;
    } catch (error) {
      if (error instanceof Trouble) this.unanswered.push(error);
      throw error;
    }
  }

  private async readCommits({ send, history, signal, onProgress }: Means): Promise<void> {
    if (this.ranges.length === 0) return;
    this.history = await history().catch(() => NO_HISTORY);
    for (const range of this.ranges) {
      const { revisions } = wayOf(range, this.proposal, this.history);
      this.commits.set(
        range,
        revisions.map((revision) => ({ revision, url: commitUrl(range.stream, revision) })),
      );
    }
    onProgress?.();
    let outage: string | undefined;
    for (const [
      {
        stream,
        movers: [asker],
      },
      commits,
    ] of this.commits) {
      if (!asker || stream.chart !== undefined || stream.repoURL.startsWith('oci://')) continue;
      const api = new ApplicationApi(send, this.proposal.namespace, asker.move);
      for (const [index, commit] of commits.entries()) {
        if (signal.aborted) return;
        try {
          commits[index] = {
            ...commit,
            ...(outage ? { failure: outage } : await api.commit(asker.source, commit.revision)),
          };
        } catch (error) {
          commits[index] = { ...commit, failure: causeOf(error) };
          if (error instanceof Trouble) outage = causeOf(error);
        }
        onProgress?.();
      }
    }
  }

  private sourceChange(range: Range): SourceChange {
    const { stream, to, movers } = range;
    const counts = new Map<string, number>();
    for (const { move, source, from } of movers) {
      // Until the Application is read, what it runs may be of another repository, or a hydrated commit.
      const known = from !== undefined && isOnRecord(from, stream, this.history) ? from : undefined;
      const start = this.starts.get(move)?.[source] ?? known;
      if (start !== undefined && start !== to) counts.set(start, (counts.get(start) ?? 0) + 1);
    }
    // If none of those is known, the wave's last release stands for them.
    const { base } = wayOf(range, this.proposal, this.history);
    const starts = [...counts].sort(([, one], [, other]) => other - one).map(([revision]) => revision);
    if (starts.length === 0 && base !== undefined && movers.some(({ from }) => from !== undefined)) starts.push(base);
    return {
      repoURL: stream.repoURL,
      chart: stream.chart,
      targetRevision: stream.targetRevision,
      from: starts.map((revision) => ({
        revision,
        compareUrl: compareUrl(stream, revision, to),
      })),
      to,
      commits: [...(this.commits.get(range) ?? [{ revision: to, url: commitUrl(stream, to) }])],
    };
  }
}
