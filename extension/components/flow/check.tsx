import * as React from 'react';
import type { CheckView, WaveView } from '../../../server/contract/set-view';
import { moment } from '../../present/format';
import { allowance, kindOf, thresholdOf } from '../../present/gates';
import { ANSWERS, checkMark, markOf } from '../../present/marks';
import { Status } from '../icon';
import { Since } from '../since';

/** A check, with its last answer under what it takes to pass. */
export function Check({ check, wave }: { check: CheckView; wave: WaveView }): React.ReactElement {
  const { endpoint, query, state, last, failures, failureLimit } = check;
  const answer = last && markOf(ANSWERS, last.outcome);
  const isTrouble = last?.outcome === 'fail' || last?.outcome === 'error';
  return (
    <li aria-label={`${kindOf(check)} ${endpoint}`}>
      <div className="waves-line">
        <span className="waves-clip" title={endpoint}>
          <strong>{endpoint}</strong> <span className="waves-muted">{kindOf(check)}</span>
        </span>
        <Status mark={checkMark(check, wave)} />
      </div>
      {query && (
        <details>
          <summary>{query}</summary>
        </details>
      )}
      <dl className="waves-pairs">
        <dt>Needs</dt>
        <dd>{thresholdOf(check)}</dd>
        {last && answer && (
          <>
            <dt>Answer</dt>
            <dd>
              <Status mark={answer} />{' '}
              <time className="waves-muted" dateTime={last.at} title={moment(last.at)}>
                <Since time={Date.parse(last.at)} /> ago
              </time>
            </dd>
            {last.text && !isTrouble && <dd>{last.text}</dd>}
          </>
        )}
      </dl>
      {last?.text && answer && isTrouble && <p className={`waves-why waves-tone--${answer.tone}`}>{last.text}</p>}
      {(failureLimit > 0 || failures > 0) && (
        <p className="waves-muted">{allowance(state === 'idle' ? undefined : failures, failureLimit)}</p>
      )}
    </li>
  );
}
