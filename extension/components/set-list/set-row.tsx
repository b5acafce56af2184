import * as React from 'react';
import { overviewLink } from '../../../server/client/links';
import type { ListedSet, ListedState } from '../../../server/contract/set-list';
import { count, plural } from '../../present/format';
import { laneTitle } from '../../present/lane-names';
import { GATES, mark, phaseMark, PHASES, WAVE_STATES, waveMark, type Mark } from '../../present/marks';
import { Icon, Status } from '../icon';
import { Revision } from '../revision';
import { Since } from '../since';

const MOST_WAVES = 8;
const MOST_PINS = 2;

export function SetRow({ set }: { set: ListedSet }): React.ReactElement {
  const { namespace, name, group, lanes, others, omitted } = set;
  const facts = [namespace, group && `group ${group}`, lanes !== undefined && plural(lanes, 'lane')];
  const tone = set.attention === 'none' ? 'quiet' : markOf(set).tone;
  return (
    <li className={`waves-set waves-tone--${tone}`} aria-label={`${namespace}/${name}`}>
      <div>
        <a className="waves-link" href={new URL(overviewLink(set), document.baseURI).href}>
          {name}
        </a>
        <p className="waves-muted">{facts.filter(Boolean).join(' · ')}</p>
      </div>
      <div className="waves-column">
        <State state={set} isPaused={set.paused}>
          <Waves set={set} />
        </State>
        {others.map((other, index) => (
          <State key={index} state={other} />
        ))}
        {omitted > 0 && <p className="waves-muted">and {count(omitted)} more that need a person</p>}
      </div>
    </li>
  );
}

function State(props: { state: ListedState; isPaused?: boolean; children?: React.ReactNode }): React.ReactElement {
  const { state, isPaused, children } = props;
  const { lane, phase, reason, rollout } = state;
  return (
    <div className="waves-set-state">
      <div className="waves-set-marks">
        <Status mark={markOf(state)} />
        {isPaused && phase !== 'Paused' && <Status mark={PHASES.Paused} />}
      </div>
      <div>
        <p className="waves-set-reason" title={reason.message}>
          {lane !== undefined && <strong>Lane {laneTitle(lane)}: </strong>}
          {reason.message}
        </p>
        {children}
      </div>
      {rollout && (
        <div className="waves-muted">
          <p className="waves-set-rollout">
            <span>{rollout.name}</span>
            {rollout.pins.slice(0, MOST_PINS).map((pin, index) => (
              <Revision key={index} revision={pin.revision} stream={pin} />
            ))}
            {rollout.pins.length > MOST_PINS && `+${rollout.pins.length - MOST_PINS}`}
          </p>
          <p>
            {rollout.endedAt ? 'Ended' : 'Started'} <Since time={Date.parse(rollout.endedAt ?? rollout.startedAt)} />{' '}
            ago
          </p>
        </div>
      )}
    </div>
  );
}

function Waves({ set: { waves, phase } }: { set: ListedSet }): React.ReactElement {
  const inRollback = phase === 'RollingBack' || phase === 'RolledBack';
  return (
    <p className="waves-muted waves-set-waves">
      {waves.slice(0, MOST_WAVES).map((wave) => {
        const { label, shape, tone } = markOfWave(wave, inRollback);
        return (
          <span key={wave.weight} role="img" aria-label={`${wave.name}: ${label}`} title={label}>
            <Icon shape={shape} tone={tone} /> {wave.name}
          </span>
        );
      })}
      {waves.length > MOST_WAVES && `+${count(waves.length - MOST_WAVES)}`}
    </p>
  );
}

function markOfWave(wave: ListedSet['waves'][number], inRollback: boolean): Mark {
  if (wave.paused) return PHASES.Paused;
  // The list does not say whether a rollout is still on its way there.
  if (wave.state === 'pending') return { ...WAVE_STATES.pending, label: 'Not begun' };
  return waveMark({ ...wave, checks: [], applications: [] }, inRollback);
}

function markOf(state: ListedState): Mark {
  const { phase, reason, resolution } = state;
  if (reason.code === 'BackendError') return mark('Backend error', 'failure', 'alert');
  if (resolution?.action === 'approve') return { ...GATES.awaited, label: 'To approve' };
  // Only what needs a person stands out.
  return phase === 'Waiting' && state.attention === 'progressing'
    ? { ...PHASES.Waiting, tone: 'running' }
    : phaseMark(state);
}
