import * as React from 'react';
import { whoStopped } from '../../server/client/stops';
import type { StopView } from '../../server/contract/set-view';
import { moment } from '../present/format';

export function StoppedBy({ stop }: { stop: StopView | undefined }): React.ReactElement | null {
  if (!stop) return null;
  const text = whoStopped(stop, moment(stop.at));
  return (
    <p className="waves-muted waves-stopped-by" title={text}>
      {text}
    </p>
  );
}
