import * as React from 'react';
import { failuresLeftOut, keptForText } from '../../../server/client/past-rollouts';
import type { DeedView, PastRolloutView } from '../../../server/contract/history';
import { count, duration, moment, sentenceOf, shortRevision } from '../../present/format';
import { laneTitle } from '../../present/lane-names';
import { phaseMark } from '../../present/marks';
import { titleOf, undoneTitle } from '../../present/rollback';
import { Icon, Status } from '../icon';
import { PinList } from '../pin-list';
import { Since } from '../since';
import { Timeline } from './timeline';
import { WhatWentOut } from './what-went-out';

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
      {rollout.keptFor && <p className="waves-muted waves-kept">{keptForText(rollout)}</p>}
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
  const total = failuresLeftOut(rollout);
  const promoted = rollout.waves.find(({ weight }) => weight === rollout.promotes);
  return (
    <div className="waves-story">
      <dl className="waves-pairs">
        <dt>Why it began</dt>
        <dd>{sentenceOf(trigger)}</dd>
        {promoted && <dt>Promoted to</dt>}
        {promoted && <dd>{promoted.name}</dd>}
        <PinList rollout={rollout} />
        <dt>{endedAt ? 'How it ended' : 'Now'}</dt>
        <dd>{sentenceOf(reason)}</dd>
        {undoneBy && <dt>Afterwards</dt>}
        {undoneBy && (
          <dd>
            {titleOf(undoneBy)}: {phaseMark(undoneBy).label}
          </dd>
        )}
        {(total ?? failures.length > 0) && <dt>Failures</dt>}
        {total && (
          <dd>
            <strong>{total}</strong>
          </dd>
        )}
        {failures.map((failure, index) => (
          <dd key={index}>{sentenceOf(failure)}</dd>
        ))}
      </dl>
      <Timeline rollout={rollout} deeds={deeds} />
      <WhatWentOut rollout={rollout} />
    </div>
  );
}
