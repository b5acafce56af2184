import * as React from 'react';
import type { DeedView, PastRolloutView } from '../../../server/contract/history';
import { count, duration, moment, shortRevision } from '../../present/format';
import { laneTitle } from '../../present/lane-names';
import { phaseMark } from '../../present/marks';
import { titleOf, undoneTitle } from '../../present/rollback';
import { Icon, Status } from '../icon';
import { PinList } from '../pin-list';
import { Since } from '../since';
import { Timeline } from './timeline';

interface PastRolloutProps {
  rollout: PastRolloutView;
  /** The latest rollback that was opened for it. */
  undoneBy?: PastRolloutView;
  /** Present in the history of all lanes. */
  lane?: string;
  deeds: DeedView[];
  isOpen: boolean;
  onToggle: () => void;
}

export function PastRollout({
  rollout,
  undoneBy,
  lane,
  deeds,
  isOpen,
  onToggle,
}: PastRolloutProps): React.ReactElement {
  const { undoes, pins, counts, startedAt, endedAt } = rollout;
  const mark = phaseMark(rollout);
  const start = Date.parse(startedAt);
  return (
    <li className={`waves-box waves-past waves-tone--${mark.tone}`}>
      <button type="button" aria-expanded={isOpen} onClick={onToggle}>
        <Icon shape="onward" />
        <strong>
          {lane !== undefined && <span className="waves-muted waves-clip">{laneTitle(lane)} </span>}
          {titleOf(rollout)}
        </strong>{' '}
        <Status mark={mark} />{' '}
        <span className="waves-revision waves-clip">
          {undoes ? `Undoes ${undoneTitle(undoes)}` : pins.map(({ revision }) => shortRevision(revision)).join(' ')}
        </span>{' '}
        <span>{counts && `${count(counts.synced)} of ${count(counts.members)} synced`}</span>{' '}
        <span className="waves-muted">{moment(startedAt)}</span>{' '}
        <span>{endedAt ? duration(Date.parse(endedAt) - start) : <Since time={start} />}</span>
      </button>
      {isOpen && <Story rollout={rollout} undoneBy={undoneBy} deeds={deeds} />}
    </li>
  );
}

function Story({
  rollout,
  undoneBy,
  deeds,
}: Pick<PastRolloutProps, 'rollout' | 'undoneBy' | 'deeds'>): React.ReactElement {
  const { trigger, reason, failures, endedAt } = rollout;
  const promoted = rollout.waves.find(({ weight }) => weight === rollout.promotes);
  return (
    <div className="waves-story">
      <dl className="waves-pairs">
        <dt>Why it began</dt>
        <dd>{trigger.message}</dd>
        {promoted && <dt>Promoted to</dt>}
        {promoted && <dd>{promoted.name}</dd>}
        <PinList rollout={rollout} />
        <dt>{endedAt ? 'How it ended' : 'Now'}</dt>
        <dd>{reason.message}</dd>
        {undoneBy && <dt>Afterwards</dt>}
        {undoneBy && (
          <dd>
            {titleOf(undoneBy)}: {phaseMark(undoneBy).label}
          </dd>
        )}
        {failures.length > 0 && <dt>Failures</dt>}
        {failures.map(({ message }, index) => (
          <dd key={index}>{message}</dd>
        ))}
      </dl>
      <Timeline rollout={rollout} deeds={deeds} />
    </div>
  );
}
