import type { Endpoints } from '../../endpoints/endpoints';
import type { Reply } from '../../endpoints/exchange';
import type { Attempt, Notification } from '../../endpoints/notification';
import { judgePrometheus } from '../../endpoints/prometheus';
import { oneLine } from '../../endpoints/quote';
import { judgeWebhook } from '../../endpoints/webhook';
import type { Answer, CheckRequest } from '../../engine/model/check-request';
import type { Clock } from '../../runtime/clock';
import type { DemoFleet } from './fleet';
import { messageOf } from './manifest-api';

const TEST_RUN = 2500;
const KEPT_NOTIFICATIONS = 30;

/** A QA service, a Prometheus, a chat and a Git host, in this process. Their replies are judged as real ones are. */
export class SimulatedEndpoints implements Endpoints {
  readonly names: ReadonlySet<string> = new Set(['qa', 'metrics', 'chat']);
  /** The newest, oldest first. */
  told: Notification[] = [];
  /** When each test run began, by its idempotency key. */
  private readonly runs = new Map<string, number>();

  constructor(
    private readonly fleet: Pick<DemoFleet, 'running' | 'git'>,
    private readonly clock: Pick<Clock, 'now'>,
  ) {}

  get lastTold(): Notification | undefined {
    return this.told.at(-1);
  }

  ask(request: CheckRequest): Promise<Answer> {
    const { check } = request;
    return Promise.resolve(
      check.kind === 'webhook' ? judgeWebhook(this.test(request)) : judgePrometheus(this.measure(request), check),
    );
  }

  tell(_endpoint: string, notification: Notification): Promise<Attempt> {
    this.told = [...this.told, notification].slice(-KEPT_NOTIFICATIONS);
    return Promise.resolve({ outcome: 'delivered' });
  }

  subjectOf(repoURL: string, commit: string): Promise<string | undefined> {
    const entry = this.fleet.git.logEntry(repoURL, commit);
    return Promise.resolve(entry && messageOf(entry));
  }

  /** The tests take a while, and pass if the Applications are all healthy and of one version. */
  private test({ idempotencyKey, applications }: CheckRequest): Reply {
    const now = this.clock.now();
    const begunAt = this.runs.get(idempotencyKey) ?? now;
    this.runs.set(idempotencyKey, begunAt);
    if (now - begunAt < TEST_RUN) return reply(202, { message: 'The tests are running' });
    const tested = applications.map(({ name }) => ({ name, ...this.fleet.running(name) }));
    const unwell = tested.find(({ isHealthy }) => !isHealthy);
    if (unwell) return reply(422, { message: `${unwell.name} does not answer` });
    const versions = [...new Set(tested.map(({ version }) => version))];
    if (versions.length > 1) return reply(422, { message: `The versions differ: ${versions.join(', ')}` });
    return reply(200, { message: `The tests pass on ${versions.join()}` });
  }

  /** It answers the one query that the demo's rules hold. */
  private measure({ applications }: CheckRequest): Reply {
    const result = applications.map(({ name, cluster }) => ({
      metric: { cluster },
      value: [this.clock.now() / 1000, String(this.fleet.running(name).errorRatio)],
    }));
    return reply(200, { status: 'success', data: { resultType: 'vector', result } });
  }
}

function reply(status: number, body: object): Reply {
  return { status, body: JSON.stringify(body), quote: oneLine };
}
