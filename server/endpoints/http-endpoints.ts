import { isDeepStrictEqual } from 'node:util';
import pLimit, { type LimitFunction } from 'p-limit';
import { compileGlob } from '../argocd/project/glob';
import { isCommit } from '../contract/fixed-revision';
import type { Answer, CheckRequest } from '../engine/model/check-request';
import { steadyClock } from '../runtime/clock';
import type { Logger } from '../runtime/logger';
import type { Variables } from '../runtime/proxy';
import { readAddress } from './address';
import { Channel } from './channel';
import type { Endpoints } from './endpoints';
import { fetchSubject, pathUnder } from './git';
import { judgeDelivery, notificationPost, type Attempt, type Delivery, type Notification } from './notification';
import { judgePrometheus, outage, prometheusPost } from './prometheus';
import { fillQuery } from './query';
import { oneLine } from './quote';
import type { EndpointSettings } from './settings';
import type { EndpointsFile } from './settings-file';
import { judgeWebhook, webhookPost } from './webhook';

/** A frozen plan may name an endpoint that has since been removed. */
const UNKNOWN = "The backend's endpoints file has no endpoint of this name";

const KEPT_SUBJECTS = 1000;
/** A Git host that is down delays a commit's notifications no more often than this. */
const ASK_AGAIN_AFTER = 60_000;

export interface EndpointCounts {
  countCheckAnswer(endpoint: string, outcome: Answer['outcome']): void;
  countNotification(endpoint: string, delivery: Delivery): void;
}

export interface HttpEndpointsOptions {
  log: Logger;
  counts?: EndpointCounts;
  /** For a proxy. */
  env?: Variables;
}

interface Endpoint {
  channel: Channel;
  /** Notifications go one at a time, whichever sets they are of, so that a Retry-After holds for all. */
  turn: LimitFunction;
  quietUntil: number;
}

/** The endpoints of the file given to --config. */
export class HttpEndpoints implements Endpoints {
  names: ReadonlySet<string> = new Set();
  /** One that was removed stays here, so that its requests under way end as they would have. */
  private readonly known = new Map<string, Endpoint>();
  private projects = new Map<string, readonly string[]>();
  private gitHosts: Channel[] = [];
  private readonly subjects = new Map<string, Promise<string | undefined>>();
  private readonly folder: string;
  private listener?: () => void;

  constructor(
    { endpoints, folder }: Pick<EndpointsFile, 'endpoints' | 'folder'>,
    private readonly options: HttpEndpointsOptions,
  ) {
    this.folder = folder;
    this.update(endpoints);
  }

  update(endpoints: readonly EndpointSettings[]): void {
    for (const settings of endpoints) {
      const { channel } = this.known.get(settings.name) ?? {};
      if (channel) channel.settings = settings;
      else
        this.known.set(settings.name, {
          channel: new Channel(settings, this.folder, this.options.env),
          turn: pLimit(1),
          quietUntil: 0,
        });
    }
    this.gitHosts = endpoints.flatMap(({ name, git }) => (git && this.known.get(name)?.channel) ?? []);
    const names = new Set(endpoints.flatMap(({ name, git }) => (git ? [] : name)));
    const projects = new Map(endpoints.map((settings) => [settings.name, settings.projects]));
    if (isDeepStrictEqual([names, projects], [this.names, this.projects])) return;
    this.names = names;
    this.projects = projects;
    this.listener?.();
  }

  onNames(listener: () => void): void {
    this.listener = listener;
  }

  isFor(endpoint: string, project: string | undefined): boolean {
    const globs = this.projects.get(endpoint) ?? [];
    return globs.some((glob) => glob === '*' || (project !== undefined && compileGlob(glob)(project)));
  }

  async ask(request: CheckRequest): Promise<Answer> {
    const { check, namespace, set, rollout } = request;
    const { endpoint } = check;
    const channel = this.named(endpoint)?.channel;
    if (!channel) return { outcome: 'error', text: UNKNOWN };
    const answer = await answerOf(channel, request);
    const { outcome, text } = answer;
    const line = oneLine(text);
    this.options.counts?.countCheckAnswer(endpoint, outcome);
    const level = outcome === 'error' ? 'warn' : 'debug';
    this.options.log[level]({ namespace, scope: set, rollout, endpoint, outcome }, `A check was asked: ${line}`);
    return { ...answer, text: line };
  }

  async tell(name: string, notification: Notification): Promise<Attempt> {
    const endpoint = this.named(name);
    if (!endpoint) return { outcome: 'later', cause: UNKNOWN };
    return endpoint.turn(async (): Promise<Attempt> => {
      const retryAfter = endpoint.quietUntil - steadyClock.now();
      if (retryAfter > 0) return { outcome: 'later', cause: 'The endpoint has asked for a pause', retryAfter };
      const attempt = judgeDelivery(await endpoint.channel.post(notificationPost(notification)), Date.now());
      if (attempt.outcome === 'later') endpoint.quietUntil = steadyClock.now() + (attempt.retryAfter ?? 0);
      return attempt;
    });
  }

  async subjectOf(
    repoURL: string,
    commit: string,
    mayUse?: (endpoint: string) => boolean,
  ): Promise<string | undefined> {
    const [host] = this.gitHosts.flatMap((channel) => {
      if (mayUse?.(channel.settings.name) === false) return [];
      const { address } = readAddress(channel.settings, this.folder);
      const path = address && pathUnder(address.url, repoURL);
      return path === undefined ? [] : { channel, path };
    });
    if (!host || !isCommit(commit)) return undefined;
    const key = `${repoURL} ${commit}`;
    const subject =
      this.subjects.get(key) ??
      fetchSubject(host.channel, host.path, commit).then((answer) => {
        if ('subject' in answer) return answer.subject || undefined;
        setTimeout(() => this.subjects.delete(key), ASK_AGAIN_AFTER).unref();
        const endpoint = host.channel.settings.name;
        this.options.log.warn(
          { endpoint, commit },
          `A notification goes without its commit's subject: ${answer.cause}`,
        );
        return undefined;
      });
    if (this.subjects.size >= KEPT_SUBJECTS) this.subjects.clear();
    this.subjects.set(key, subject);
    return subject;
  }

  countDelivery(endpoint: string, delivery: Delivery): void {
    this.options.counts?.countNotification(endpoint, delivery);
  }

  /** Ends every request. The next leader sends the notifications that wait. */
  async close(): Promise<void> {
    await Promise.all([...this.known.values()].map(({ channel }) => channel.close()));
  }

  private named(name: string): Endpoint | undefined {
    return this.names.has(name) ? this.known.get(name) : undefined;
  }
}

async function answerOf(channel: Channel, request: CheckRequest): Promise<Answer> {
  const { check } = request;
  const post = check.kind === 'webhook' ? webhookPost(request) : prometheusPost(fillQuery(check.query, request));
  const reply = await channel.post(post);
  if ('cause' in reply) return check.kind === 'webhook' ? { outcome: 'error', text: reply.cause } : outage(reply.cause);
  return check.kind === 'webhook' ? judgeWebhook(reply) : judgePrometheus(reply, check);
}
