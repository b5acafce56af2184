import * as React from 'react';
import type { SetView } from '../../server/view/view';
import type { Feed } from '../api/feed';
import { ApplicationList } from './application-list';
import { Diagnostics } from './diagnostics';
import { HowTo } from './how-to';
import { Status } from './icon';
import { TopLine } from './top-line';
import { TroubleNotice } from './trouble-notice';
import { WaveFlow } from './wave-flow';

export function Screen({ feed: { view, trouble, confirmedAt }, now }: { feed: Feed; now: number }): React.ReactElement {
  if (!view && !trouble) {
    return (
      <div className="waves-box waves-loading" role="status">
        <Status mark={{ label: 'Loading the waves', tone: 'running', shape: 'spinner' }} />
      </div>
    );
  }
  return (
    <>
      {trouble && <TroubleNotice trouble={trouble} staleFor={view && now - (confirmedAt ?? now)} />}
      {view && (
        <div className={trouble ? 'waves-set waves-set--stale' : 'waves-set'}>
          <TopLine view={view} now={confirmedAt ?? now} />
          <Details view={view} />
        </div>
      )}
    </>
  );
}

/** Drawn again only when the view changes, not as the clock ticks. */
const Details = React.memo(function Details({ view }: { view: SetView }) {
  const { namespace } = view;
  return (
    <>
      <Diagnostics diagnostics={view.diagnostics} />
      {!view.managed && <HowTo />}
      {view.waves.length > 0 && <WaveFlow waves={view.waves} namespace={namespace} />}
      {[
        {
          title: 'Newcomers',
          about: 'Generated after this rollout began. The next one takes them.',
          of: view.newcomers,
        },
        { title: 'Left out', about: 'No wave takes them, so they are not synced.', of: view.leftOut },
      ].map(
        ({ title, about, of }) =>
          of.length > 0 && (
            <section key={title} className="waves-aside" aria-label={title}>
              <h3>{title}</h3>
              <p className="waves-muted">{about}</p>
              <ApplicationList applications={of} namespace={namespace} />
            </section>
          ),
      )}
    </>
  );
});
