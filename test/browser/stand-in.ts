import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import express from 'express';
import { listOf, SETS } from '../ui/set-lists';
import { HISTORY, LANES, MANY_LANES, PREVIEWS, VIEWS } from '../ui/views';

export const BUNDLE = join(__dirname, '..', '..', 'dist', 'extension', 'extension-waves.js');

const MOUNT = {
  16: `import { render } from 'react-dom';`,
  19: `import { createRoot } from 'react-dom/client'; const render = (tree, into) => createRoot(into).render(tree);`,
};

/** Like Argo CD, it lends its React through `window`, and gives a set's tab the set for its Application too. */
const hostScript = (react: 16 | 19, mode: string) =>
  buildSync({
    stdin: {
      resolveDir: __dirname,
      contents: `import * as React from 'react'; ${MOUNT[react]}
        const set = { metadata: { namespace: 'argocd', name: 'shop' }, status: { resources: [{ name: 'shop-dev' }] } };
        const isOverview = location.pathname === '/cd/waves';
        window.React = React;
        window.extensionsAPI = {
          registerStatusPanelExtension() {},
          registerSystemLevelExtension: (Page) =>
            isOverview && render(React.createElement(Page), document.getElementById('tab')),
          registerResourceExtension: (Tab) =>
            isOverview || render(React.createElement(Tab, { resource: set, application: set }), document.getElementById('tab')),
        };`,
    },
    alias: react === 16 ? { react: 'react16', 'react-dom': 'react-dom16' } : {},
    define: { 'process.env.NODE_ENV': JSON.stringify(mode) },
    bundle: true,
    write: false,
  }).outputFiles[0].text;

/** The tab gets the width that Argo CD's sliding panel leaves it. */
const html = (theme: string) => `<!doctype html>
  <html lang="en"><title>Stand-in</title><base href="/cd/"><link rel="icon" href="data:,">
  <body style="margin: 0; font-family: sans-serif; background: ${theme === 'dark' ? '#28292a' : '#eff3f5'}">
    <main id="tab" class="theme-${theme}" style="width: calc(80vw - 92px); margin: 16px auto"></main>
    <script src="host.js"></script><script src="extensions.js"></script>`;

/** An Argo CD under the base path `/cd/` whose backend answers with fixtures. A test changes `state` as it goes. */
export async function startStandIn(react: 16 | 19, mode = 'development') {
  const script = hostScript(react, mode);
  const state = {
    list: listOf(SETS),
    view: VIEWS.running,
    history: HISTORY,
    preview: PREVIEWS.sound,
    refusal: undefined,
    commands: [],
  };
  const set = express
    .Router()
    .use((_request, response, next) =>
      state.refusal ? response.status(state.refusal[0]).send(state.refusal[1]) : next(),
    )
    .get('/', ({ query }, response) =>
      response.json([...LANES, ...MANY_LANES].find(({ lane }) => lane === query.lane) ?? state.view),
    )
    .get('/history', (_request, response) => response.json(state.history))
    .post('/preview', (_request, response) => response.json(state.preview))
    .post('/actions', express.json(), ({ body }, response) => {
      state.commands.push(body);
      response.json({ changed: true });
    });
  const witness = { metadata: { namespace: 'argocd', name: 'shop-dev' }, spec: { project: 'retail' } };
  const server = express()
    .get(['/cd/applicationsets/argocd/shop', '/cd/waves'], ({ query }, response) =>
      response.send(html(String(query.theme))),
    )
    .get('/cd/host.js', (_request, response) => response.type('js').send(script))
    .get('/cd/extensions.js', (_request, response) => response.type('js').send(readFileSync(BUNDLE)))
    .get('/cd/api/v1/applications', (_request, response) => response.json({ items: [witness] }))
    .get('/cd/extensions/waves/api/v1/sets', (_request, response) => response.json(state.list))
    .use('/cd/extensions/waves/api/v1/sets/argocd/shop', set)
    .listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  return {
    state,
    url: (theme = 'light') => `http://127.0.0.1:${port}/cd/applicationsets/argocd/shop?theme=${theme}`,
    overviewUrl: (theme = 'light') => `http://127.0.0.1:${port}/cd/waves?theme=${theme}`,
    stop: () => server.close().closeAllConnections(),
  };
}
