import express, { type ErrorRequestHandler, type Express } from 'express';
import type { Request, RequestHandler, Response } from 'express';
import { command } from '../../contract/commands';
import { draft } from '../../contract/preview';
import type { RefusalBody } from '../../contract/refusal';
import { revisionsQuery } from '../../contract/revisions';
import type { SetRef } from '../../controller/controller';
import { messageOf, type Logger } from '../../runtime/logger';
import { USER_ID_HEADER } from '../access/caller';
import { previewFor } from '../access/preview';
import { redactHistory, redactView } from '../access/redact';
import type { Standing } from '../access/standing';
import { act } from './act';
import { admit, receive, type Sources } from './admission';
import { MOST_COMMAND_BYTES, MOST_DRAFT_BYTES, readBody } from './body';
import { requireProxySecret } from './caller';
import { preferLeader, readFromLeader, requireLeader, type Leadership } from './forward';
import { Refusal } from './refusal';
import { revisionsOf } from './revisions';
import { sendJson } from './send';
import { listQueryIn, SetLister } from './set-list';
import { sendUnlessKnown, SentTags, type Tags } from './tags';
import { ViewSender } from './view-sender';

const LIST_PATH = '/api/v1/sets';
const SET_PATH = `${LIST_PATH}/:namespace/:name`;

export interface ApiOptions extends Sources {
  /** Asked at each request, so that the secret can be rotated. */
  proxySecret: () => string;
  log: Logger;
  /** Without it there is one replica. */
  leadership?: Leadership;
}

/** A request about a set, from a caller who has been admitted to it. */
interface Visit {
  request: Request;
  response: Response;
  set: SetRef;
  standing: Standing;
  /** The tags under which this caller was sent the present view. */
  tags?: Tags;
}

/** What argocd-server's proxy reaches under `/extensions/waves`. */
export function createApi(options: ApiOptions): Express {
  const { controller, proxySecret, log, leadership } = options;
  const api = express().disable('x-powered-by').disable('etag');

  api.use((request, response, next) => {
    response.set({ 'Cache-Control': 'no-store', 'X-Content-Type-Options': 'nosniff' });
    requireProxySecret(request, proxySecret());
    next();
  });

  if (leadership) {
    api.get(LIST_PATH, readFromLeader(leadership));
    api.get(SET_PATH, preferLeader(leadership));
    api.post([`${SET_PATH}/actions`, `${SET_PATH}/revisions`], requireLeader(leadership));
  }

  const lister = new SetLister(controller);
  api
    .route(LIST_PATH)
    .get((request, response) => {
      const { rights } = receive(options, request);
      sendUnlessKnown(request, response, lister.list(rights, listQueryIn(request)));
    })
    .all(allowOnly('GET, HEAD'));

  const sentTags = new SentTags();
  const views = new ViewSender();
  const route = (method: 'get' | 'post', path: string, answer: (visit: Visit) => void | Promise<void>): void => {
    const handler: RequestHandler = async (request, response) => {
      const set = {
        namespace: String(request.params.namespace),
        name: String(request.params.name),
        lane: laneIn(request),
      };
      let visit: Visit;
      try {
        const received = receive(options, request);
        // Nothing is awaited between this and the making of the view.
        const edition = path === '' && controller.edition(set);
        const tags = edition ? sentTags.of(edition, received.rights, set) : undefined;
        if (tags && views.confirmIfKnown(request, response, received.rights, tags)) return;
        visit = { request, response, set, tags, standing: await admit(options, received, set) };
      } catch (error) {
        logDenial(log, request, error);
        throw error;
      }
      await answer(visit);
    };
    const handlers = api.route(SET_PATH + path);
    handlers[method](handler).all(allowOnly(method === 'get' ? 'GET, HEAD' : 'POST'));
  };

  route('get', '', ({ request, response, standing, tags }) => {
    const etag = views.send(request, response, standing.rights, redactView(standing));
    // Anyone else was admitted for a parent, which is read anew each time.
    if (standing.isAdmitted) tags?.add(etag);
  });

  route('get', '/history', ({ request, response, set, standing }) => {
    const history = controller.history(set) ?? { rollouts: [], deeds: [] };
    sendUnlessKnown(request, response, { phase: standing.view.phase, ...redactHistory(standing, history) });
  });

  route('post', '/preview', async ({ request, response, set, standing }) => {
    const annotations = await readBody(request, response, draft, MOST_DRAFT_BYTES);
    const preview = previewFor(standing, controller.neighbours(set), annotations, controller.setting());
    sendJson(request, response, JSON.stringify({ phase: standing.view.phase, ...preview }));
  });

  route('post', '/revisions', async ({ request, response, set, standing }) => {
    const query = await readBody(request, response, revisionsQuery, MOST_COMMAND_BYTES);
    response.json(await revisionsOf(options, set, standing, query));
  });

  route('post', '/actions', async ({ request, response, set }) => {
    response.json(await act(options, request, set, await readBody(request, response, command, MOST_COMMAND_BYTES)));
  });

  api.use(() => {
    throw new Refusal('route-not-found', 'There is no such route. A set is at /api/v1/sets/{namespace}/{name}.');
  });
  api.use(answerFailure(log));
  return api;
}

function laneIn({ query: { lane } }: Request): string | undefined {
  if (lane === undefined || typeof lane === 'string') return lane;
  throw new Refusal('bad-request', 'The query may name one lane.');
}

function allowOnly(methods: string): RequestHandler {
  return (_request, response) => {
    response.set('Allow', methods);
    throw new Refusal('method-not-allowed', `This route takes only ${methods}.`);
  };
}

/** A tab repeats a refused read for as long as it is open, so that is no cause for a warning. */
function logDenial(log: Logger, request: Request, error: unknown): void {
  if (!(error instanceof Refusal) || error.status >= 404) return;
  const { method, path } = request;
  const fields = { method, path, user: request.get(USER_ID_HEADER), code: error.code, reason: error.message };
  log[method === 'POST' ? 'warn' : 'info'](fields, 'Denied a request');
}

function answerFailure(log: Logger): ErrorRequestHandler {
  return (error: unknown, request, response, next) => {
    if (response.headersSent) {
      next(error);
      return;
    }
    const { status, code, message, cause } = asRefusal(error);
    const fields = { method: request.method, path: request.path, code };
    if (cause === undefined) log.debug(fields, 'Refused a request');
    else log.error({ ...fields, error: messageOf(cause) }, 'Could not answer a request');
    response
      .status(status)
      .json({ phase: status < 500 ? 'Refused' : 'Unavailable', code, message } satisfies RefusalBody);
  };
}

function asRefusal(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof Error && error.name === 'URIError') {
    return new Refusal('bad-request', 'The path is not valid percent-encoding.');
  }
  return new Refusal('internal-error', 'The backend failed. Its log has the cause.', { cause: error });
}
