import * as React from 'react';
import { useNow } from '../hooks/use-now';
import { duration } from '../present/format';

/** A running clock. Only this is drawn again as it ticks. */
export function Since({ time }: { time: number }): React.ReactElement {
  return <>{duration(useNow() - time)}</>;
}
