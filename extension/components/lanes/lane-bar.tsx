import * as React from 'react';
import { laneTitle } from '../../present/lane-names';
import { Icon } from '../icon';

interface LaneBarProps {
  lane: string;
  /** The user chose the lane, with a button that is now gone. */
  takesFocus: boolean;
  onBack: () => void;
}

export function LaneBar({ lane, takesFocus, onBack }: LaneBarProps): React.ReactElement {
  const heading = React.useRef<HTMLHeadingElement>(null);
  React.useEffect(() => {
    if (takesFocus) heading.current?.focus();
  }, [takesFocus, lane]);
  return (
    <div className="waves-lane-bar">
      <button type="button" className="waves-link" onClick={onBack}>
        <Icon shape="back" /> All lanes
      </button>
      <h2 ref={heading} tabIndex={-1}>
        <span className="waves-label">Lane</span> <bdi>{laneTitle(lane)}</bdi>
      </h2>
    </div>
  );
}
