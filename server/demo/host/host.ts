import express, { type ErrorRequestHandler, type Express, type RequestHandler } from 'express';
import { messageOf, type Logger } from '../../runtime/logger';
import { argoApi } from './argo-api';
import { controlApi } from './control-api';
import type { SimulatedEndpoints } from './endpoints';
import type { DemoFleet } from './fleet';
import { manifestApi } from './manifest-api';
import { PAGE_HTML } from './page-html';
import { proxyTo, type Backend } from './proxy';

export interface HostOptions {
  fleet: DemoFleet;
  endpoints: SimulatedEndpoints;
  scripts: { page: string; extension: string };
  backend: Backend;
  log: Logger;
}

const HEADERS = {
  'Cache-Control': 'no-store',
  'Content-Security-Policy': "default-src 'self'; img-src data:; style-src 'unsafe-inline'; frame-ancestors 'none'",
  'X-Content-Type-Options': 'nosniff',
};

/** The demo's stand-in for argocd-server: a page, the little of Argo CD's API that the tab calls, and the proxy. */
export function createHost({ fleet, endpoints, scripts, backend, log }: HostOptions): Express {
  return express()
    .disable('x-powered-by')
    .use(refuseOtherSites)
    .get(['/', '/waves', '/applications/:namespace/:name', '/applicationsets/:namespace/:name'], (_request, response) =>
      response.type('html').send(PAGE_HTML),
    )
    .get('/page.js', (_request, response) => response.type('js').send(scripts.page))
    .get('/extensions.js', (_request, response) => response.type('js').send(scripts.extension))
    .use('/demo', controlApi(fleet, endpoints))
    .use('/api/v1', argoApi(fleet.cluster, fleet.set.namespace), manifestApi(fleet, fleet.set.namespace))
    .use('/extensions/waves', proxyTo(backend))
    .use((_request, response) => response.status(404).type('text').send('The demo has no such page.'))
    .use(answerFailure(log));
}

/** The demo has no login, and any web page can send a request to loopback or point a name of its own at it. */
const refuseOtherSites: RequestHandler = (request, response, next) => {
  const { host = '', origin, 'sec-fetch-site': site } = request.headers;
  // Any port will do, so that the demo works through a forwarded one.
  const isLoopback = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i.test(host);
  const isCrossSite = (origin ?? `http://${host}`) !== `http://${host}` || (site ?? 'same-origin') !== 'same-origin';
  response.set(HEADERS);
  if (!isLoopback) {
    response.status(403).type('text').send('The demo answers only as 127.0.0.1 or localhost.');
  } else if (isCrossSite && request.method !== 'GET') {
    response.status(403).type('text').send('The demo takes commands only from its own page.');
  } else {
    next();
  }
};

function answerFailure(log: Logger): ErrorRequestHandler {
  return (error: unknown, request, response, next) => {
    if (response.headersSent) {
      next(error);
    } else if (error instanceof Error && error.name === 'URIError') {
      response.status(400).type('text').send('The path is not valid percent-encoding.');
    } else {
      log.error({ path: request.path, error: messageOf(error) }, 'The demo could not answer a request');
      response.status(500).type('text').send('The demo failed. Its terminal has the cause.');
    }
  };
}
