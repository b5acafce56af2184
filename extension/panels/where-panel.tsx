import * as React from 'react';
import type { Client, Read } from '../../server/client/client';
import type { Pace } from '../../server/client/feed';
import { keyOf } from '../../server/client/target';
import type { Facts, Sought } from '../../server/client/whereabouts/identify';
import { whereabouts } from '../../server/client/whereabouts/whereabouts';
import { NOT_A_REVISION, revisionIn } from '../../server/contract/revision-order';
import type { RevisionsView } from '../../server/contract/revisions';
import { Loading } from '../components/notice';
import { TroubleNotice } from '../components/trouble-notice';
import { WhereaboutsView } from '../components/whereabouts';
import { useFeed } from '../hooks/use-feed';

const PACE: Pace = { usual: 2000, inTrouble: 3000 };

interface WherePanelProps {
  client: Client;
  lane?: string;
  text: string;
  /** The top of the tab tells of it already. */
  isTroubleKnown: boolean;
  onChange: (text: string) => void;
}

export function WherePanel({ text, onChange, ...rest }: WherePanelProps): React.ReactElement {
  const revision = revisionIn(text);
  return (
    <div className="waves-box waves-stack waves-where">
      <label className="waves-field">
        Where is my commit?
        <input
          placeholder="A commit SHA, a chart version or a digest"
          spellCheck={false}
          value={text}
          onChange={({ target }) => onChange(target.value)}
        />
      </label>
      {revision === undefined ? (
        <p className="waves-muted">
          {text.trim() ? NOT_A_REVISION : 'See which waves have it, and what it waits for.'}
        </p>
      ) : (
        <Answer revision={revision} onChange={onChange} {...rest} />
      )}
    </div>
  );
}

function Answer(props: Omit<WherePanelProps, 'text'> & { revision: string }): React.ReactElement {
  const { client, lane, revision, isTroubleKnown, onChange } = props;
  const read = React.useMemo(() => factsReader(client, lane), [client, lane]);
  const [{ value: facts, trouble, confirmedAt }] = useFeed(read, PACE);
  const [chart, setChart] = React.useState<Sought>();
  const found = React.useMemo(
    () => facts && whereabouts(chart?.revision === revision ? chart : { revision }, facts),
    [facts, revision, chart],
  );
  return (
    <>
      {trouble && !isTroubleKnown && <TroubleNotice trouble={trouble} confirmedAt={facts && confirmedAt} />}
      {facts && found ? (
        <WhereaboutsView
          key={found.revision}
          found={found}
          set={keyOf(facts.view)}
          hasLanes={facts.view.lanes !== undefined}
          onChoose={(choice) => (choice.chart === undefined ? onChange(choice.revision) : setChart(choice))}
        />
      ) : (
        !trouble && <Loading what="the revisions" />
      )}
    </>
  );
}

/** While nothing changes it gives the same object, so the answer is not worked out again. */
function factsReader(client: Client, lane: string | undefined): Read<Facts> {
  const { view, history } = lane === undefined ? client : client.inLane(lane);
  let last: Facts | undefined;
  return async (signal) => {
    const { streams } = await client.call<RevisionsView>(
      { path: ['revisions'], expects: 'streams', lane, body: {} },
      signal,
    );
    const facts = { compared: streams, view: await view(signal), history: await history(signal) };
    const isSame =
      last?.view === facts.view &&
      last.history === facts.history &&
      JSON.stringify(last.compared) === JSON.stringify(streams);
    return (last = isSame && last ? last : facts);
  };
}
