import { isDeepStrictEqual } from 'node:util';
import pLimit, { type LimitFunction } from 'p-limit';
import type { Answer, CheckRequest } from '../engine/model/check-request';
import { steadyClock } from '../runtime/clock';
import type { Logger } from '../runtime/logger';
import { Channel } from './channel';
import type { Endpoints } from './endpoints';
import { judgeDelivery, notificationPost, type Attempt, type Delivery, type Notification } from './notification';
import { judgePrometheus, outage, prometheusPost } from './prometheus';
import { fillQuery } from './query';
import { oneLine } from './quote';
import type { EndpointSettings } from './settings';
import type { EndpointsFile } from './settings-file';
import { judgeWebhook, webhookPost } from './webhook';

/** A frozen plan may name an endpoint that has since been removed. */
const UNKNOWN = "The backend's endpoints file has no endpoint of this name";

export interface EndpointCounts {
  countCheckAnswer(endpoint: string, outcome: Answer['outcome']): void;
  countNotification(endpoint: string, delivery: Delivery): void;
}

export interface HttpEndpointsOptions {
  log: Logger;
  counts?: EndpointCounts;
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
        this.known.set(settings.name, { channel: new Channel(settings, this.folder), turn: pLimit(1), quietUntil: 0 });
    }
    const names = new Set(endpoints.map(({ name }) => name));
    if (isDeepStrictEqual(names, this.names)) return;
    this.names = names;
    this.listener?.();
  }

  onNames(listener: () => void): void {
    this.listener = listener;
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
