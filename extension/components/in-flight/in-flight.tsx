import * as React from 'react';
import type { SetView } from '../../../server/contract/set-view';
import type { Intent } from '../../present/actions/intent';
import { failureSince } from '../../present/actions/open-confirmation';
import { plural } from '../../present/format';
import { foldedIn, stagesOf, type Stage } from '../../present/in-flight/stages';
import { Caution } from '../caution';
import { Released } from '../released';
import { OpenRollout } from './open-rollout';

interface InFlightProps {
  view: SetView;
  onIntent: (intent: Intent) => void;
}

/** Answers "what has each wave released, and what is on its way to it?" */
export function InFlight({ view, onIntent }: InFlightProps): React.ReactElement | null {
  const stages = stagesOf(view);
  if (stages.length === 0) return null;
  return (
    <section className="waves-box waves-flight" aria-label="In flight">
      <div className="waves-flight-head">
        <h2>
          In flight <span className="waves-muted">{plural(view.inFlight.length, 'open rollout')}</span>
        </h2>
        <Caution text={view.inFlight.map(failureSince).find(Boolean)} />
      </div>
      {stages.map((stage) => (
        <StageRow key={stage.weight ?? 'none'} stage={stage} view={view} onIntent={onIntent} />
      ))}
    </section>
  );
}

function StageRow({ stage, view, onIntent }: InFlightProps & { stage: Stage }): React.ReactElement {
  const [showsAll, setShowsAll] = React.useState(false);
  const folded = foldedIn(stage);
  const shown = stage.rollouts.filter((open) => showsAll || !folded.includes(open));
  return (
    <div className="waves-stage" role="group" aria-label={`At ${stage.name}`}>
      <div className="waves-stage-wave">
        <strong className="waves-clip" title={stage.name}>
          {stage.name}
        </strong>{' '}
        <Released revisions={stage.released} />
      </div>
      <div>
        {shown.length > 0 && (
          <ul>
            {shown.map((open) => (
              <OpenRollout key={open.name} open={open} view={view} onIntent={onIntent} />
            ))}
          </ul>
        )}
        {folded.length > 0 && (
          <button type="button" className="waves-link" aria-expanded={showsAll} onClick={() => setShowsAll(!showsAll)}>
            {showsAll ? 'Hide' : 'Show'} {plural(folded.length, 'older candidate')}
          </button>
        )}
      </div>
    </div>
  );
}
