import { HISTORY, PREVIEWS, VIEWS } from './views';

export const applicationSet = (generated, name = 'shop') => ({
  metadata: { name, namespace: 'argocd' },
  spec: { generators: [] },
  status: { resources: generated.map((name) => ({ name })) },
});

export const answer = (status, body = '', etag?) => ({
  status,
  headers: { get: (name) => (name === 'ETag' && etag) || null },
  text: async () => (typeof body === 'string' ? body : JSON.stringify(body)),
});

export const refusal = (status, code, message = 'No.') => answer(status, { code, message });

/** No answer comes until the request is given up. */
export const hang = ({ signal }) => new Promise((_resolve, reject) => signal.addEventListener('abort', reject));

export const UNAUTHORIZED = answer(401, 'Unauthorized extension request\n');

/** Replaces `fetch` with the answers of an argocd-server at `/cd/`. A test changes the returned state as it goes. */
export function fakeArgocdServer() {
  document.head.innerHTML = '<base href="/cd/">';
  const server = {
    generated: ['shop-canary', 'shop-dev', 'shop-prod'],
    mayRead: () => true,
    mayInvoke: true,
    /** The backend admits the user although the request names no member. */
    admitsByTies: false,
    version: 'v3.5.1+abc',
    view: VIEWS.running,
    /** The views that `?lane=` gives. */
    lanes: [],
    history: HISTORY,
    preview: PREVIEWS.sound,
    /** Answers in place of the backend, if it returns anything. */
    intercept: () => undefined,
    requests: [],
    proxied: [],
    posted: () => server.proxied.filter(({ method }) => method === 'POST').map(({ body }) => body),
  };

  globalThis.fetch = async (href, { method, headers, body, signal }) => {
    const { pathname, searchParams: query } = new URL(href);
    server.requests.push(pathname);
    if (pathname.startsWith('/cd/extensions/waves/api/v1/sets/argocd/')) {
      const call = {
        method,
        pathname,
        lane: query.get('lane') ?? undefined,
        headers,
        signal,
        witness: headers['Argocd-Application-Name'],
        body: body && JSON.parse(body),
      };
      server.proxied.push(call);
      if (!server.mayInvoke) return UNAUTHORIZED;
      if (call.witness === 'argocd:unrelated' && !server.admitsByTies) return refusal(403, 'application-refused');
      const view = call.lane === undefined ? server.view : server.lanes.find(({ lane }) => lane === call.lane);
      if (!view) return refusal(404, 'lane-not-found');
      const etag = `"${view.phase}"`;
      const other = { history: server.history, preview: server.preview, actions: { changed: true } }[
        pathname.split('/').at(-1)
      ];
      if (other) return server.intercept(call) ?? answer(200, other);
      return server.intercept(call) ?? (headers['If-None-Match'] === etag ? answer(304) : answer(200, view, etag));
    }
    if (pathname === '/cd/api/v1/applications' && query.get('appNamespace') === 'argocd') {
      const withSpec = query.get('fields').split(',').includes('items.spec');
      const items = ['unrelated', ...server.generated]
        .filter((name) => server.mayRead(name) && (query.get('name') ?? name) === name)
        .map((name) => ({
          metadata: { name, namespace: 'argocd' },
          ...(withSpec && { spec: { project: `${name}-team` } }),
        }));
      return answer(200, { items: items.length > 0 ? items : null });
    }
    if (pathname === '/cd/api/version') return answer(200, { Version: server.version });
    if (pathname === '/cd/api/v1/applicationsets/shop') return answer(200, applicationSet(server.generated));
    if (pathname === '/cd/api/v1/account/can-i/extensions/invoke/waves') {
      return answer(200, { value: server.mayInvoke ? 'yes' : 'no' });
    }
    return answer(404, '404 page not found\n');
  };
  return server;
}
