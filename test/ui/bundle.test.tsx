import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { runInNewContext } from 'node:vm';
import * as React from 'react';
import { render, screen } from '@testing-library/react';
import { buildWeb } from '../support/build-web';
import { applicationSet, fakeArgocdServer } from './argocd-server';
import './browser-parts';

/** All of React 16.14 that a function or class component can use. */
const REACT_16 =
  `Children Component Fragment PureComponent cloneElement createContext createElement createRef forwardRef
  isValidElement memo useCallback useContext useEffect useLayoutEffect useMemo useReducer useRef useState`.split(/\s+/);

let bundle;

beforeAll(() => {
  const folder = buildWeb();
  bundle = readFileSync(join(folder, 'extension', 'extension-waves.js'), 'utf8');
  rmSync(folder, { recursive: true });
});

function host() {
  const extensionsAPI = {
    registerResourceExtension: jest.fn(),
    registerStatusPanelExtension: jest.fn(),
    registerSystemLevelExtension: jest.fn(),
  };
  return { React: Object.fromEntries(REACT_16.map((name) => [name, React[name]])), extensionsAPI };
}

async function mount() {
  const server = fakeArgocdServer();
  const { extensionsAPI } = Object.assign(window, host());
  window.eval(bundle);
  const [[Tab]] = extensionsAPI.registerResourceExtension.mock.calls;
  const tab = render(<Tab resource={applicationSet(server.generated)} />);
  await screen.findByText('shop-dev-eu', {}, { timeout: 30_000 });
  return tab;
}

test('it is a classic script that registers a tab, a status item and a page, and leaves no global behind', () => {
  const globals = { window: host(), document };
  runInNewContext(bundle, globals);
  expect(globals.window.extensionsAPI.registerResourceExtension.mock.calls).toEqual([
    [expect.anything(), 'argoproj.io', 'ApplicationSet', 'WAVES', expect.anything()],
  ]);
  expect(globals.window.extensionsAPI.registerStatusPanelExtension.mock.calls).toEqual([
    [expect.anything(), 'Waves', 'waves', expect.anything()],
  ]);
  expect(globals.window.extensionsAPI.registerSystemLevelExtension.mock.calls).toEqual([
    [expect.anything(), 'Waves', '/waves', expect.anything()],
  ]);
  expect([Object.keys(globals), Object.keys(globals.window)]).toEqual([
    ['window', 'document'],
    ['React', 'extensionsAPI'],
  ]);
});

test('it registers its page once, and only when Argo CD has mounted and listens for that', async () => {
  const root = document.body.appendChild(Object.assign(document.createElement('div'), { id: 'app' }));
  const globals = { window: host(), document, MutationObserver };
  const { registerSystemLevelExtension: register } = globals.window.extensionsAPI;
  runInNewContext(bundle, globals);
  const counts = [register.mock.calls.length];
  for (const content of ['Checking session', 'Applications']) {
    root.replaceChildren(content);
    await Promise.resolve();
    counts.push(register.mock.calls.length);
  }
  root.remove();
  expect(counts).toEqual([0, 1, 1]);
});

test('it brings no React of its own', () => {
  expect(bundle).not.toMatch(/react\.(transitional\.)?element|ReactJSXRuntime/);
});

test('it draws with what React 16 offers, and takes its styles with it when it goes', async () => {
  const { unmount } = await mount();
  expect(document.querySelectorAll('style')).toHaveLength(1);
  unmount();
  expect(document.querySelector('style')).toBeNull();
});
