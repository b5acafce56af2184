/** The demo's page, which runs in the browser. It gives an extension what the Argo CD UI gives it. */
import * as React from 'react';
import { createRoot } from 'react-dom/client';
import type { ExtensionsApi, FlyoutProps, HostObject, StatusItemProps, TabProps } from '../../../extension/host';
import { USER_COOKIE, userOf, USERS } from './users';

const STOPPED = 'The demo does not answer. Is it still running?';
const HINT = 'Push a commit, and approve prod when its turn comes.';

const PUSHES = [
  { kind: 'commit', label: 'Push a commit', outlook: 'It will wait for your approval before prod.' },
  { kind: 'flaky-commit', label: 'Push a flaky commit', outlook: 'It will fail in staging, and pass on a retry.' },
  { kind: 'bad-commit', label: 'Push a bad commit', outlook: 'It will fail in dev until a good commit follows.' },
];

const registered: {
  Tab?: React.ComponentType<TabProps>;
  StatusItem?: React.ComponentType<StatusItemProps>;
  Flyout?: React.ComponentType<FlyoutProps>;
} = {};
const extensionsAPI: ExtensionsApi = {
  registerResourceExtension: (Tab) => Object.assign(registered, { Tab }),
  registerStatusPanelExtension: (StatusItem, _title, _id, Flyout) => Object.assign(registered, { StatusItem, Flyout }),
};
Object.assign(window, { React, extensionsAPI });

// Deferred scripts, and so the extension, have all run by then.
document.addEventListener('DOMContentLoaded', () => {
  const container = document.getElementById('app');
  if (container) createRoot(container).render(<Page application={location.pathname.split('/')[3]} />);
});

/** The set's page, or that of one of its Applications. */
function Page({ application }: { application?: string }): React.ReactElement {
  const [dark, setDark] = React.useState(() => matchMedia('(prefers-color-scheme: dark)').matches);
  const [object, setObject] = React.useState<HostObject>();
  const [news, setNews] = React.useState(HINT);
  const { Tab } = registered;

  React.useEffect(() => {
    const path = application ? `api/v1/applications/${application}` : 'demo/set';
    ask<HostObject>('GET', path).then(setObject, () =>
      setNews(application ? 'There is no such Application.' : STOPPED),
    );
  }, [application]);

  const push = (kind: string, outlook: string): void => {
    ask<{ revision: string }>('POST', `demo/${kind}`).then(
      ({ revision }) => setNews(`Pushed ${revision.slice(0, 7)}. ${outlook}`),
      () => setNews(STOPPED),
    );
  };
  const become = (user: string): void => {
    document.cookie = `${USER_COOKIE}=${user}; path=/; SameSite=Strict`;
  };

  return (
    <div className={`demo theme-${dark ? 'dark' : 'light'}`}>
      <header className="demo-bar">
        <div className="demo-about">
          <h1>argocd-waves demo</h1>
          <p>This fleet is simulated, as are Argo CD and Git. The controller, its API and the tab are real.</p>
        </div>
        <div className="demo-buttons">
          {PUSHES.map(({ kind, label, outlook }) => (
            <button key={kind} className={`demo-${kind}`} onClick={() => push(kind, outlook)}>
              {label}
            </button>
          ))}
          <select
            aria-label="User"
            defaultValue={userOf(document.cookie)}
            onChange={({ target }) => become(target.value)}
          >
            {USERS.map((user) => (
              <option key={user}>{user}</option>
            ))}
          </select>
          <button onClick={() => setDark(!dark)}>{dark ? 'Light theme' : 'Dark theme'}</button>
        </div>
      </header>
      <main>
        <div className="demo-heading">
          <h2>
            {object?.metadata.name} <small>{application ? 'Application' : 'ApplicationSet'}</small>
          </h2>
          <span role="status">{news}</span>
        </div>
        {object &&
          (application ? (
            <ApplicationPage application={object} />
          ) : (
            Tab && <Tab resource={object} application={object} />
          ))}
      </main>
    </div>
  );
}

function ApplicationPage({ application }: FlyoutProps): React.ReactElement {
  const [isOpen, setOpen] = React.useState(false);
  const { StatusItem, Flyout } = registered;
  return (
    <>
      <div className="demo-status-panel">
        <p>
          In Argo CD, an Application’s health and sync status stand here, beside this item.{' '}
          <a href="./">Back to the ApplicationSet</a>
        </p>
        {StatusItem && <StatusItem application={application} openFlyout={() => setOpen(!isOpen)} />}
      </div>
      {isOpen && Flyout && <Flyout application={application} />}
    </>
  );
}

async function ask<T>(method: 'GET' | 'POST', path: string): Promise<T> {
  const response = await fetch(path, { method });
  if (!response.ok) throw new Error(`${path} answered ${response.status}`);
  return (await response.json()) as T;
}
