import { createHash } from 'node:crypto';
import express, { type ErrorRequestHandler, type Express, type Request, type Response } from 'express';
import type { Cluster } from '../cluster/cluster';
import type { Controller } from '../controller/controller';
import { messageOf, type Logger } from '../runtime/logger';
import { requireTieToSet } from './access';
import { checkedApplication, requireProxySecret } from './caller';
import { Refusal, type RefusalBody } from './refusal';

export interface ApiOptions {
  controller: Controller;
  cluster: Cluster;
  /** Asked at each request, so that the secret can be rotated. */
  proxySecret: () => string;
  log: Logger;
}

/** What argocd-server's proxy reaches under `/extensions/waves`. */
export function createApi({ controller, cluster, proxySecret, log }: ApiOptions): Express {
  const api = express().disable('x-powered-by').disable('etag');

  api.use((request, response, next) => {
    response.set({ 'Cache-Control': 'no-store', 'X-Content-Type-Options': 'nosniff' });
    requireProxySecret(request, proxySecret());
    next();
  });

  api
    .route('/api/v1/sets/:namespace/:name')
    .get(async (request, response) => {
      const set = { namespace: request.params.namespace, name: request.params.name };
      const application = checkedApplication(request);
      if (!controller.isReady()) {
        throw new Refusal('not-ready', 'The backend is starting, or has lost its connection to the Kubernetes API.');
      }
      await requireTieToSet({ controller, cluster }, application, set);
      const view = controller.view(set);
      if (!view) throw new Refusal('set-not-found', `The backend sees no ApplicationSet ${set.namespace}/${set.name}.`);
      sendUnlessKnown(request, response, JSON.stringify(view));
    })
    .all((_request, response) => {
      response.set('Allow', 'GET, HEAD');
      throw new Refusal('method-not-allowed', 'A set can only be read.');
    });

  api.use(() => {
    throw new Refusal('route-not-found', 'There is no such route. A set is at /api/v1/sets/{namespace}/{name}.');
  });
  api.use(answerFailure(log));
  return api;
}

/** Express's own check yields to `Cache-Control: no-cache`, which `fetch` adds to every conditional request. */
function sendUnlessKnown(request: Request, response: Response, json: string): void {
  const etag = `"${createHash('sha256').update(json).digest('base64url')}"`;
  response.set('ETag', etag);
  // A proxy that compresses the answer marks its tag as weak.
  const known = request.get('If-None-Match')?.split(',') ?? [];
  if (known.some((tag) => tag.trim().replace(/^W\//, '') === etag)) response.status(304).end();
  else response.type('json').send(json);
}

function answerFailure(log: Logger): ErrorRequestHandler {
  return (error: unknown, request, response, next) => {
    if (response.headersSent) {
      next(error);
      return;
    }
    const { status, code, message, cause } = asRefusal(error);
    if (cause === undefined) log.debug({ path: request.path, code }, 'Refused a request');
    else log.error({ path: request.path, code, error: messageOf(cause) }, 'Could not answer a request');
    response.status(status).json({ code, message } satisfies RefusalBody);
  };
}

function asRefusal(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof Error && error.name === 'URIError') {
    return new Refusal('bad-request', 'The path is not valid percent-encoding.');
  }
  return new Refusal('internal-error', 'The backend failed. Its log has the cause.', { cause: error });
}
