import type { Answer, CheckRequest } from '../engine/model/check-request';
import { describeReply, isSuccess, isTransient, type Post, type Reply } from './exchange';

export function webhookPost(request: CheckRequest): Post {
  const { idempotencyKey, when, namespace, set, lane, rollout, wave, applications } = request;
  return {
    headers: { 'content-type': 'application/json', 'idempotency-key': idempotencyKey },
    body: JSON.stringify({ idempotencyKey, when, namespace, set, lane, rollout, wave, applications }),
  };
}

/** The status alone decides. */
export function judgeWebhook(reply: Reply): Answer {
  const text = describeReply(reply);
  if (reply.status === 202) return { outcome: 'pending', text };
  if (isSuccess(reply)) return { outcome: 'pass', text };
  return { outcome: isTransient(reply) ? 'error' : 'fail', text };
}
