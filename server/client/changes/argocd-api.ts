/** What Argo CD's API tells of one Application. It asks only for `get` on that, and masks Secrets by itself. */
import { pathOf, type Answer, type Send } from '../http';
import { Trouble } from '../trouble';
import type { Commit } from './changes';
import type { ResourceName } from './manifests';
import type { Fields } from './yaml-lines';

const LONGEST_CAUSE = 600;

export interface Source extends Fields {
  repoURL?: string;
  chart?: string;
  targetRevision?: string;
}

export interface Sourced {
  source?: Source;
  sources?: Source[];
}

interface Revised {
  revision?: string;
  revisions?: string[];
}

export interface Application {
  spec: Sourced & {
    destination?: { namespace?: string };
    sourceHydrator?: { hydrateTo?: { targetBranch?: string } };
  };
  status?: {
    sync?: Revised & { status?: string };
    resources?: (ResourceName & { status?: string })[];
    history?: (Sourced & Revised)[];
    sourceHydrator?: { lastSuccessfulOperation?: { drySHA?: string; hydratedSHA?: string } };
  };
}

/** Each state is JSON. */
export interface ManagedResource {
  normalizedLiveState?: string;
  predictedLiveState?: string;
  liveState?: string;
}

/** Argo CD has answered, but not with what was asked for. The message says why. */
export class NoAnswer extends Error {}

export class ApplicationApi {
  constructor(
    private readonly send: Send,
    private readonly namespace: string,
    private readonly application: { name: string; project: string },
  ) {}

  async read(): Promise<Application> {
    const { spec, status } = await this.get<Partial<Application>>([]);
    if (!spec) throw new NoAnswer('The answer is not one of Argo CD’s.');
    return { spec, status };
  }

  /** With today's spec. Without revisions, at those that the sources follow. */
  async render({ spec }: Application, revisions: readonly string[] = []): Promise<string[]> {
    const query = revisions.flatMap((revision, index): string[][] =>
      spec.sources?.length && !spec.sourceHydrator
        ? [
            ['sourcePositions', String(index + 1)],
            ['revisions', revision],
          ]
        : [['revision', revision]],
    );
    return (await this.get<{ manifests?: string[] | null }>(['manifests'], query)).manifests ?? [];
  }

  /** As of its last comparison, and without hooks. */
  async managedResources(): Promise<ManagedResource[]> {
    const fields = 'items.normalizedLiveState,items.predictedLiveState,items.liveState';
    return (
      (await this.get<{ items?: ManagedResource[] | null }>(['managed-resources'], [['fields', fields]])).items ?? []
    );
  }

  async commit(source: number, revision: string): Promise<Pick<Commit, 'author' | 'date' | 'subject'>> {
    const { author, date, message } = await this.get<Record<string, string | null | undefined>>(
      ['revisions', revision, 'metadata'],
      [['sourceIndex', String(source)]],
    );
    return { author: author ?? undefined, date: date ?? undefined, subject: message?.split('\n')[0] };
  }

  private async get<Value>(route: string[], query: string[][] = []): Promise<Value> {
    const { name, project } = this.application;
    // Given the project, Argo CD tells a missing Application from a missing right.
    const search = new URLSearchParams([['appNamespace', this.namespace], ['project', project], ...query]);
    const answer = await this.send(`${pathOf(['api', 'v1', 'applications', name, ...route])}?${search.toString()}`);
    if (answer.status === 200 && answer.json) return answer.json as Value;
    if (answer.status === 401) throw new Trouble('signed-out');
    throw refusalIn(answer);
  }
}

function refusalIn({ status, json }: Answer): Error {
  const { message } = (json ?? {}) as { message?: unknown };
  if (typeof message !== 'string') {
    const cause = `Something in front of Argo CD answers HTTP ${status}.`;
    return status >= 500 ? new Trouble('unreachable', cause) : new NoAnswer(cause);
  }
  if (status === 403 && message.startsWith('permission denied'))
    return new NoAnswer('You lack the permission “applications, get”.');
  const said = message.replace(/rpc error: code = \w+ desc = /g, '').trim();
  const lead = status === 503 ? 'A part of Argo CD, such as its repo server, is unavailable' : 'Argo CD says';
  // Argo CD puts the root cause last.
  const half = LONGEST_CAUSE / 2;
  return new NoAnswer(
    `${lead}: ${said.length > LONGEST_CAUSE ? `${said.slice(0, half)} … ${said.slice(-half)}` : said}`,
  );
}

/** In a sentence. A manifest that this code cannot handle must not keep the other Applications from their diffs. */
export function causeOf(error: unknown): string {
  if (error instanceof NoAnswer) return error.message;
  if (!(error instanceof Trouble)) return `Waves could not read Argo CD’s answer (${String(error)}).`;
  if (error.kind === 'signed-out') return 'Argo CD no longer accepts your session.';
  return error.detail ?? (error.kind === 'slow' ? 'Argo CD did not answer in time.' : 'Argo CD cannot be reached.');
}
