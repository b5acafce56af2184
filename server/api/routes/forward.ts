import type { ClientRequest, IncomingMessage } from 'node:http';
import { setTimeout as delay } from 'node:timers/promises';
import type { Request, RequestHandler, Response } from 'express';
import { createProxyMiddleware } from 'http-proxy-middleware';
import { Refusal } from './refusal';

/** Two replicas may each take the other for the leader, so a request is passed on only once. */
const FORWARDED = 'Waves-Forwarded';

const VIEW_PATIENCE = 2_000;
const LIST_PATIENCE = 10_000;
const ACTION_PATIENCE = 60_000;
const ELECTION_PATIENCE = 15_000;
const ELECTION_LOOK = 50;

export interface Leadership {
  isLeading(): boolean;
  /** Where another replica leads. */
  leaderUrl(): string | undefined;
}

/**
 * Only the leader knows why each member waits, so its view is the better one. If it does not answer, this replica
 * draws one from the stored record.
 */
export function preferLeader(leadership: Leadership): RequestHandler {
  const pass = passer(VIEW_PATIENCE);
  return (request, response, next) => {
    const url = request.get(FORWARDED) ? undefined : leadership.leaderUrl();
    if (url === undefined) next();
    else pass(request, response, { url, onFailure: () => next() });
  };
}

/** Lets an action through only on the leader. */
export function requireLeader(leadership: Leadership): RequestHandler {
  const message = 'The leading replica did not answer. The action may have been taken; it is safe to send it again.';
  return onlyOnLeader(leadership, ACTION_PATIENCE, (cause) => new Refusal('outcome-unknown', message, { cause }));
}

/** For a read that another replica would get wrong: it cannot know which sets have a change that waits for a start. */
export function readFromLeader(leadership: Leadership): RequestHandler {
  const message = 'The leading replica did not answer. Try again.';
  return onlyOnLeader(leadership, LIST_PATIENCE, () => new Refusal('not-ready', message));
}

/** During a handover it waits a little. */
function onlyOnLeader(
  leadership: Leadership,
  patience: number,
  refusalOf: (cause: unknown) => Refusal,
): RequestHandler {
  const pass = passer(patience);
  return async (request, response, next) => {
    for (let waited = 0; !leadership.isLeading(); waited += ELECTION_LOOK) {
      const url = leadership.leaderUrl();
      if (waited >= ELECTION_PATIENCE || (url !== undefined && request.get(FORWARDED))) {
        throw new Refusal(
          'not-ready',
          'The backend is starting, or changing its leader. Nothing was changed; try again.',
        );
      }
      if (url !== undefined) {
        pass(request, response, { url, onFailure: (cause) => next(refusalOf(cause)) });
        return;
      }
      await delay(ELECTION_LOOK);
    }
    next();
  };
}

interface Errand {
  url: string;
  onFailure: (cause: unknown) => void;
}

function passer(proxyTimeout: number): (request: Request, response: Response, errand: Errand) => void {
  const errands = new WeakMap<IncomingMessage, Errand>();
  const proxy = createProxyMiddleware<Request, Response>({
    router: (request) => errands.get(request)?.url,
    proxyTimeout,
    headers: { [FORWARDED]: 'true' },
    on: {
      proxyReq: keepRepeatedHeaders,
      error(error, request, response) {
        if ('headersSent' in response && !response.headersSent) errands.get(request)?.onFailure(error);
        else response.destroy();
      },
      // Otherwise the caller would wait for the rest of an answer that the leader has died in.
      proxyRes: (answer, _request, response) => answer.on('error', () => response.destroy()),
    },
  });
  return (request, response, errand) => {
    errands.set(request, errand);
    void proxy(request, response, errand.onFailure);
  };
}

/** Node joins them into one, and the leader must see that an identity header was repeated. */
function keepRepeatedHeaders(outgoing: ClientRequest, request: IncomingMessage): void {
  for (const [name, values = []] of Object.entries(request.headersDistinct)) {
    if (values.length > 1) outgoing.setHeader(name, values);
  }
}
