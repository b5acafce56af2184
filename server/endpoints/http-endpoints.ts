import { setTimeout as delay } from 'node:timers/promises';
import type { Notification } from '../engine/history/notifications';
import type { Answer, CheckRequest } from '../engine/model/check-request';
import type { Logger } from '../runtime/logger';
import { Channel } from './channel';
import type { Endpoints } from './endpoints';
import { Outbox, type Delivery } from './outbox';
import { judgePrometheus, outage, prometheusPost } from './prometheus';
import { fillQuery } from './query';
import { oneLine } from './quote';
import type { EndpointsFile } from './settings-file';
import { judgeWebhook, webhookPost } from './webhook';

const FIRST_PAUSE = 1000;
const LONGEST_FLUSH = 2000;
/** A frozen plan may name an endpoint that has since been removed. */
const UNKNOWN = "The backend's endpoints file has no endpoint of this name";

export interface EndpointCounts {
  countCheckAnswer(endpoint: string, outcome: Answer['outcome']): void;
  countNotification(endpoint: string, delivery: Delivery): void;
}

export interface HttpEndpointsOptions {
  log: Logger;
  counts?: EndpointCounts;
  /** Milliseconds before a notification's second try. */
  firstPause?: number;
}

/** The endpoints of the file given to --config. */
export class HttpEndpoints implements Endpoints {
  readonly names: ReadonlySet<string>;
  private readonly named = new Map<string, { channel: Channel; outbox: Outbox }>();

  constructor(
    { endpoints, folder }: Pick<EndpointsFile, 'endpoints' | 'folder'>,
    private readonly options: HttpEndpointsOptions,
  ) {
    for (const settings of endpoints) {
      const channel = new Channel(settings, folder);
      const outbox = new Outbox(channel, options.firstPause ?? FIRST_PAUSE, (notification, delivery, cause) => {
        options.counts?.countNotification(settings.name, delivery);
        if (cause !== undefined) this.logLoss(settings.name, notification, cause);
      });
      this.named.set(settings.name, { channel, outbox });
    }
    this.names = new Set(this.named.keys());
  }

  async ask(request: CheckRequest): Promise<Answer> {
    const { check, namespace, set, rollout } = request;
    const { endpoint } = check;
    const channel = this.named.get(endpoint)?.channel;
    if (!channel) return { outcome: 'error', text: UNKNOWN };
    const answer = await answerOf(channel, request);
    const { outcome, text } = answer;
    const line = oneLine(text);
    this.options.counts?.countCheckAnswer(endpoint, outcome);
    const level = outcome === 'error' ? 'warn' : 'debug';
    this.options.log[level]({ namespace, scope: set, rollout, endpoint, outcome }, `A check was asked: ${line}`);
    return { ...answer, text: line };
  }

  tell(endpoint: string, notification: Notification): void {
    const outbox = this.named.get(endpoint)?.outbox;
    if (outbox) outbox.add(notification);
    else this.logLoss(endpoint, notification, UNKNOWN);
  }

  /** Gives the notifications that wait a moment to go, then ends every request. */
  async close(): Promise<void> {
    const all = [...this.named.values()];
    const flushed = Promise.all(all.map(({ outbox }) => outbox.flush()));
    await Promise.race([flushed, delay(LONGEST_FLUSH, undefined, { ref: false })]);
    await Promise.all([flushed, ...all.map(({ channel }) => channel.close())]);
  }

  private logLoss(endpoint: string, { namespace, set, rollout, event }: Notification, cause: string): void {
    this.options.log.warn({ namespace, scope: set, rollout, endpoint, event }, `A notification is lost: ${cause}`);
  }
}

async function answerOf(channel: Channel, request: CheckRequest): Promise<Answer> {
  const { check } = request;
  const post = check.kind === 'webhook' ? webhookPost(request) : prometheusPost(fillQuery(check.query, request));
  const reply = await channel.post(post);
  if ('cause' in reply) return check.kind === 'webhook' ? { outcome: 'error', text: reply.cause } : outage(reply.cause);
  return check.kind === 'webhook' ? judgeWebhook(reply) : judgePrometheus(reply, check);
}
