import * as React from 'react';
import type { RolloutView, SetView, WaveView } from '../../server/view/view';
import { count, duration, repositoryName, shortRevision } from '../present/format';
import { markOf, PHASES } from '../present/marks';
import { takesPart } from '../present/tally';
import { Status } from './icon';
import { ProgressBar } from './progress-bar';

const MOST_PINS = 3;

/** Answers "what is happening?" */
export function TopLine({ view, now }: { view: SetView; now: number }): React.ReactElement {
  const { rollout, waves } = view;
  // Otherwise the latest rollout is not what the phase speaks of.
  const isAboutRollout = rollout && (view.phase === rollout.phase || view.phase === 'Paused');
  return (
    <section className="waves-box waves-top" aria-label="Summary">
      <dl className="waves-facts">
        <Fact
          label={isAboutRollout ? `Rollout ${rollout.number}` : 'Status'}
          note={isAboutRollout && rollout.trigger.message}
        >
          <Status mark={markOf(PHASES, view.phase)} />
        </Fact>
        {rollout && !isAboutRollout && (
          <Fact label={`Rollout ${rollout.number}`}>
            <Status mark={markOf(PHASES, rollout.phase)} />
          </Fact>
        )}
        {rollout && <Pins pins={rollout.pins} />}
        {rollout && <Progress waves={waves} />}
        {rollout && <Elapsed rollout={rollout} now={now} />}
      </dl>
      {rollout && <ProgressBar waves={waves} />}
      <div className="waves-reason" role="status">
        <p>{view.reason.message}</p>
        {view.paused && <Status mark={{ label: 'Paused: no sync starts', tone: 'suspended', shape: 'pause' }} />}
        {view.newerChange && <Status mark={{ label: 'A newer change is waiting', tone: 'warning', shape: 'clock' }} />}
      </div>
    </section>
  );
}

function Fact(props: { label: string; note?: string | false; children: React.ReactNode }): React.ReactElement {
  return (
    <div>
      <dt>{props.label}</dt>
      <dd className="waves-figure">{props.children}</dd>
      {props.note && <dd className="waves-muted">{props.note}</dd>}
    </div>
  );
}

function Pins({ pins }: { pins: RolloutView['pins'] }): React.ReactElement | null {
  if (pins.length === 0) return null;
  const shown = pins.slice(0, MOST_PINS);
  const streams = shown.map((pin) => `${pin.chart ?? repositoryName(pin.repoURL)} @ ${pin.targetRevision || 'HEAD'}`);
  const rest = pins.length > shown.length ? ` and ${count(pins.length - shown.length)} more` : '';
  return (
    <Fact label="Pinned at" note={streams.join(', ') + rest}>
      {shown.map(({ repoURL, revision }, index) => (
        <span key={index} className="waves-revision" title={`${repoURL} at ${revision}`}>
          {shortRevision(revision)}
        </span>
      ))}
    </Fact>
  );
}

function Progress({ waves }: { waves: WaveView[] }): React.ReactElement | null {
  const members = waves.flatMap(({ applications }) => applications.filter(takesPart));
  if (members.length === 0) return null;
  const passed = members.filter(({ state }) => state === 'passed').length;
  const wavesPassed = waves.filter(({ state }) => state === 'passed').length;
  return (
    <Fact label="Passed" note={`${wavesPassed} of ${waves.length} ${waves.length === 1 ? 'wave' : 'waves'}`}>
      {count(passed)} of {count(members.length)}
    </Fact>
  );
}

function Elapsed({ rollout, now }: { rollout: RolloutView; now: number }): React.ReactElement {
  const start = Date.parse(rollout.startedAt);
  if (!rollout.endedAt) return <Fact label="Elapsed">{duration(now - start)}</Fact>;
  const end = Date.parse(rollout.endedAt);
  return (
    <Fact label="Took" note={`ended ${duration(now - end)} ago`}>
      {duration(end - start)}
    </Fact>
  );
}
