import type { Check } from '../../../server/config/config';
import type { Endpoints } from '../../../server/endpoints/endpoints';
import { judgeDelivery } from '../../../server/endpoints/notification';
import { outage } from '../../../server/endpoints/prometheus';
import type { Answer } from '../../../server/engine/model/check-request';
import type { Clock } from '../../../server/runtime/clock';
import { webhookOutcome, type CallLog } from '../call-log';
import { ENDPOINTS, type EndpointName, type Reply } from '../world';

/** The backend gives up on a request after this long. */
const LONGEST_REQUEST = 10_000;

/** The endpoints in process. An endpoint answers on `clock`; the backend hears of it only while `backendClock` runs. */
export function simulatedEndpoints(log: CallLog, clock: Clock, backendClock: Clock): Endpoints {
  return {
    names: new Set(ENDPOINTS),
    ask({ check, idempotencyKey, when, rollout, wave, applications }) {
      const { reply, finish } = log.receive({
        endpoint: check.endpoint as EndpointName,
        kind: check.kind,
        rollout,
        when,
        wave: wave.weight,
        applications: applications.map(({ name }) => name),
        idempotencyKey,
        query: check.kind === 'prometheus' ? check.query : undefined,
      });
      const takes = Math.max(1, reply.delay * 1000);
      const answer = takes > LONGEST_REQUEST ? silence(check) : read(check, reply);
      return new Promise((resolve) =>
        clock.after(Math.min(takes, LONGEST_REQUEST), () => {
          finish(answer.outcome);
          backendClock.after(0, () => resolve(answer));
        }),
      );
    },
    tell(endpoint, notification) {
      const { rollout } = notification;
      const question = { endpoint: endpoint as EndpointName, kind: 'notification', rollout, notification } as const;
      const { reply, finish } = log.receive(question);
      const takes = Math.max(1, reply.delay * 1000);
      const { status, retryAfter } = reply;
      const heard =
        status === 0 || takes > LONGEST_REQUEST
          ? { cause: 'no answer' }
          : { status, body: '', quote: String, retryAfter: retryAfter?.toString() };
      return new Promise((resolve) =>
        clock.after(Math.min(takes, LONGEST_REQUEST), () => {
          finish();
          backendClock.after(0, () => resolve(judgeDelivery(heard, clock.now())));
        }),
      );
    },
  };
}

function silence({ kind }: Check): Answer {
  const text = 'no answer in time';
  return kind === 'webhook' ? { outcome: 'error', text } : outage(text);
}

function read(check: Check, { status, value }: Reply): Answer {
  const text = status === 0 ? 'the connection broke' : `HTTP ${status}`;
  if (check.kind === 'webhook') return { outcome: webhookOutcome(status), text };
  if ([0, 422, 429].includes(status) || status >= 500) return outage(text);
  if (status !== 200) return { outcome: status === 400 ? 'fail' : 'error', text };
  if (value === null || Number.isNaN(value)) return { outcome: 'error', text: 'no data' };
  const isWithin = value >= (check.min ?? -Infinity) && value <= (check.max ?? Infinity);
  return { outcome: isWithin ? 'pass' : 'fail', text: String(value) };
}
