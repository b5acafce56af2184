/** The demo's page, which runs in the browser. It gives an extension what the Argo CD UI gives it. */
import * as React from 'react';
import { createRoot, type Root } from 'react-dom/client';
import { OVERVIEW_PATH, setIn } from '../../client/links';
import type { ExtensionsApi, FlyoutProps, HostObject, StatusItemProps, TabProps } from '../../contract/argocd-ui';
import { SETS } from './controls';
import { PushButton, ServiceButtons, TroubleBar } from './page-controls';
import { ask } from './page-requests';
import { USER_COOKIE, userOf, USERS } from './users';

const HINT = 'Push a commit, and approve prod when its turn comes.';
const PLATFORM_HINT = 'api and web are one group, which depends on database. Push a commit.';
const OVERVIEW_HINT = 'In Argo CD this is Waves, in the sidebar. Push a commit to shop, or open another set.';
const SERVICES_HINT = 'Each service is a lane, with its own rollouts. Push a commit, and open a lane.';

type Kind = 'ApplicationSet' | 'Application' | 'Overview';
const KINDS: Record<string, Kind> = { applications: 'Application', [OVERVIEW_PATH]: 'Overview' };

const pageOf = (set: string): string => `applicationsets/argocd/${set}`;

const registered: {
  Tab?: React.ComponentType<TabProps>;
  StatusItem?: React.ComponentType<StatusItemProps>;
  Flyout?: React.ComponentType<FlyoutProps>;
  Overview?: React.ComponentType;
} = {};
const extensionsAPI: ExtensionsApi = {
  registerResourceExtension: (Tab) => Object.assign(registered, { Tab }),
  registerStatusPanelExtension: (StatusItem, _title, _id, Flyout) => Object.assign(registered, { StatusItem, Flyout }),
  registerSystemLevelExtension(Overview) {
    Object.assign(registered, { Overview });
    draw();
  },
};
Object.assign(window, { React, extensionsAPI });

let root: Root | undefined;

// Deferred scripts, and so the extension, have all run by then.
document.addEventListener('DOMContentLoaded', () => {
  const container = document.getElementById('app');
  if (container) root = createRoot(container);
  draw();
});

function draw(): void {
  const [, kind, , name = setIn(location.search)?.name ?? SETS[0]] = location.pathname.split('/');
  root?.render(<Page name={name} kind={KINDS[kind ?? ''] ?? 'ApplicationSet'} />);
}

/** The page of a set, of an Application, or of all sets. */
function Page({ name, kind }: { name: string; kind: Kind }): React.ReactElement {
  const isOverview = kind === 'Overview';
  // An Application's name begins with that of its set.
  const set = SETS.find((each) => name.startsWith(each)) ?? SETS[0];
  const isShop = set === SETS[0];
  const hasLanes = set === 'services';
  const hintOfSet = isShop ? HINT : hasLanes ? SERVICES_HINT : PLATFORM_HINT;
  const [dark, setDark] = React.useState(() => matchMedia('(prefers-color-scheme: dark)').matches);
  const [object, setObject] = React.useState<HostObject>();
  const [news, setNews] = React.useState(isOverview && !location.search ? OVERVIEW_HINT : hintOfSet);
  const { Tab, Overview } = registered;

  React.useEffect(() => {
    if (kind === 'Overview') return;
    const path = `api/v1/${kind.toLowerCase()}s/${name}`;
    ask<HostObject>('GET', path).then(setObject, () => setNews(`There is no such ${kind}.`));
  }, [kind, name]);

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
        <nav className="demo-sets" aria-label="ApplicationSets">
          <a href={OVERVIEW_PATH} aria-current={isOverview ? 'page' : undefined}>
            All sets
          </a>
          {SETS.map((each) => (
            <a key={each} href={pageOf(each)} aria-current={each === set && !isOverview ? 'page' : undefined}>
              {each}
            </a>
          ))}
        </nav>
        <div className="demo-buttons">
          {hasLanes ? (
            <ServiceButtons onNews={setNews} />
          ) : (
            <PushButton kind={isShop ? 'commit' : 'platform-commit'} onNews={setNews} />
          )}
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
        {isShop && <TroubleBar onNews={setNews} />}
      </header>
      <main>
        <div className="demo-heading">
          <h2>
            {isOverview ? 'Waves' : object?.metadata.name} <small>{kind}</small>
          </h2>
          <span role="status">{news}</span>
        </div>
        {isOverview && Overview && <Overview />}
        {object &&
          (kind === 'Application' ? (
            <ApplicationPage application={object} set={set} />
          ) : (
            Tab && <Tab resource={object} application={object} />
          ))}
      </main>
    </div>
  );
}

function ApplicationPage({ application, set }: FlyoutProps & { set: string }): React.ReactElement {
  const [isOpen, setOpen] = React.useState(false);
  const { StatusItem, Flyout } = registered;
  return (
    <>
      <div className="demo-status-panel">
        <p>
          In Argo CD, an Application’s health and sync status stand here, beside this item.{' '}
          <a href={pageOf(set)}>Back to the ApplicationSet</a>
        </p>
        {StatusItem && <StatusItem application={application} openFlyout={() => setOpen(!isOpen)} />}
      </div>
      {isOpen && Flyout && <Flyout application={application} />}
    </>
  );
}
