/** The demo's page, which runs in the browser. It gives an extension what the Argo CD UI gives it. */
import * as React from 'react';
import { createRoot } from 'react-dom/client';
import type { ExtensionsApi, HostObject, TabProps } from '../../../extension/host';

interface Tab {
  title: string;
  Component: React.ComponentType<TabProps>;
}

const STOPPED = 'The demo does not answer. Is it still running?';

const tabs: Tab[] = [];
const extensionsAPI: ExtensionsApi = {
  registerResourceExtension: (Component, _group, _kind, title) => tabs.push({ title, Component }),
};
Object.assign(window, { React, extensionsAPI });

// Deferred scripts, and so the extension, have all run by then.
document.addEventListener('DOMContentLoaded', () => {
  const container = document.getElementById('app');
  if (container) createRoot(container).render(<Page tab={tabs[0]} />);
});

function Page({ tab }: { tab?: Tab }): React.ReactElement {
  const [dark, setDark] = React.useState(() => matchMedia('(prefers-color-scheme: dark)').matches);
  const [set, setSet] = React.useState<HostObject>();
  const [news, setNews] = React.useState('');

  React.useEffect(() => {
    ask<HostObject>('GET', 'demo/set').then(setSet, () => setNews(STOPPED));
  }, []);

  const push = (path: string, what: string) => (): void => {
    ask<{ revision: string }>('POST', path).then(
      ({ revision }) => setNews(`Pushed ${what} ${revision.slice(0, 7)}.`),
      () => setNews(STOPPED),
    );
  };

  return (
    <div className={`demo theme-${dark ? 'dark' : 'light'}`}>
      <header className="demo-bar">
        <div className="demo-about">
          <h1>argocd-waves demo</h1>
          <p>This fleet is simulated, as are Argo CD and Git. The controller, its API and the tab are real.</p>
        </div>
        <div className="demo-buttons">
          <button className="demo-good" onClick={push('demo/commit', 'commit')}>
            Push a commit
          </button>
          <button className="demo-bad" onClick={push('demo/bad-commit', 'bad commit')}>
            Push a bad commit
          </button>
          <button className="demo-theme" onClick={() => setDark(!dark)}>
            {dark ? 'Light theme' : 'Dark theme'}
          </button>
        </div>
      </header>
      <main>
        <h2 className="demo-set">
          {set?.metadata.name} <small>ApplicationSet</small>
        </h2>
        <div className="demo-tabs">
          <span className="demo-tab">{tab?.title ?? 'The extension did not load'}</span>
          <span role="status">{news}</span>
        </div>
        {location.pathname === '/' ? (
          tab && set && <tab.Component resource={set} application={set} />
        ) : (
          <p>
            In Argo CD, that link opens the Application’s own page, which the demo does not have.{' '}
            <a className="demo-back" href="./">
              Back to the waves
            </a>
          </p>
        )}
      </main>
    </div>
  );
}

async function ask<T>(method: 'GET' | 'POST', path: string): Promise<T> {
  const response = await fetch(path, { method });
  if (!response.ok) throw new Error(`${path} answered ${response.status}`);
  return (await response.json()) as T;
}
