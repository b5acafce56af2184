import * as React from 'react';
import type { RolloutView } from '../../server/contract/set-view';
import { count, streamName } from '../present/format';
import { Revision } from './revision';

const MOST_PINS = 10;

/** A rollout's revisions, as one term of a description list. */
export function PinList({ rollout: { pins, undoes, catchesUp } }: { rollout: RolloutView }): React.ReactElement {
  return (
    <>
      {pins.length > 0 && <dt>{undoes ? 'Back to' : catchesUp ? 'Release' : 'Change'}</dt>}
      {pins.slice(0, MOST_PINS).map((pin, index) => (
        <dd key={index}>
          <Revision revision={pin.revision} stream={pin} /> <span className="waves-muted">{streamName(pin)}</span>
        </dd>
      ))}
      {pins.length > MOST_PINS && <dd>and {count(pins.length - MOST_PINS)} more</dd>}
    </>
  );
}
