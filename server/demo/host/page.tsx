/** The demo's page, which runs in the browser. It gives an extension what the Argo CD UI gives it. */
import * as React from 'react';
import { createRoot } from 'react-dom/client';
import type { ExtensionsApi, FlyoutProps, HostObject, StatusItemProps, TabProps } from '../../../extension/host';
import { PushButton, TroubleBar } from './page-controls';
import { ask, STOPPED } from './page-requests';
import { USER_COOKIE, userOf, USERS } from './users';

const HINT = 'Push a commit, and approve prod when its turn comes.';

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

  const become = (user: string): void => {
    document.cookie = `${USER_COOKIE}=${user}; path=/; SameSite=Strict`;
  };

  return (
    <div className={`demo theme-${dark ? 'dark' : 'light'}`}>
      <header className="demo-bar">
        <div className="demo-about">
          <h1>argocd-waves demo</h1>
          <p>
            This fleet is simulated, as are Argo CD, Git, the QA service and Prometheus. The controller, its API and the
            tab are real.
          </p>
        </div>
        <div className="demo-buttons">
          <PushButton kind="commit" onNews={setNews} />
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
        <TroubleBar onNews={setNews} />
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
