import * as React from 'react';
import { applicationAbout } from '../../server/contract/about';
import type { RolloutView, SetView } from '../../server/contract/set-view';
import type { Intent } from '../present/actions/intent';
import { denialOf, labelOf, setIntents } from '../present/actions/offers';
import { count, duration, moment, plural, sentenceOf, shortRevisions, streamName } from '../present/format';
import { approvalsSoFar, findOpen, findStandIn, waveNameOf } from '../present/open-rollouts';
import { rowsOf } from '../present/lanes/rows';
import { mark, phaseMark } from '../present/marks';
import { REASON_ADVICE } from '../present/reason-advice';
import { wholeOf } from '../present/relations';
import { isRollback, landingsOf, outrunsPause, titleOf, undoneTitle } from '../present/rollback';
import { Button } from './button';
import { Status } from './icon';
import { Prose } from './notice';
import { ProgressBar } from './progress-bar';
import { Revision } from './revision';
import { Since } from './since';
import { StoppedBy } from './stopped-by';

const MOST_PINS = 2;

interface TopLineProps {
  view: SetView;
  /** The time of a stale view, at which its clock stands still. */
  confirmedAt?: number;
  onIntent: (intent: Intent) => void;
}

/** Answers "what is happening, and does it need me?" */
export function TopLine({ view, confirmedAt, onIntent }: TopLineProps): React.ReactElement {
  const { rollout: latest, waves } = view;
  const standIn = findStandIn(view);
  const rollout = standIn ?? latest;
  const phase = phaseMark(view);
  const inRollback = isRollback(view);
  const pause = `The ${wholeOf(view)} is paused${outrunsPause(view) ? ', which does not stop this rollback' : ''}`;
  const advice = REASON_ADVICE[view.reason.code];
  const { main, others } = setIntents(view);
  const concerned = waves.filter(({ weight }) => weight === (rollout?.promotes ?? weight));
  const denial = main && denialOf(main, view);
  // Otherwise the latest rollout is not what the phase speaks of.
  const isAboutRollout = rollout && (view.phase === rollout.phase || !rollout.endedAt);
  const earlier = latest && `${titleOf(latest)}: ${phaseMark(latest).label}`;
  const open = findOpen(view, rollout?.name);
  const approvals = open && approvalsSoFar(open);
  const newer = shortRevisions(view.newerRevisions ?? []);
  // Beside a failure, the Application that opened the rollout would be taken for the one that failed.
  const origin = rollout?.phase === 'Failed' ? failedOne(rollout) : rollout?.trigger.message;
  const button = (intent: Intent): React.ReactElement => (
    <Button
      key={`${intent.action} ${intent.rollout ?? ''}`}
      look={intent === main ? 'main' : 'plain'}
      denied={denialOf(intent, view)}
      onClick={() => onIntent(intent)}
    >
      {labelOf(intent, view)}
    </Button>
  );
  return (
    <section className={`waves-box waves-top waves-tone--${phase.tone}`} aria-label="Summary">
      <dl className="waves-facts">
        <Fact label={isAboutRollout ? titleOf(rollout) : 'Status'} note={isAboutRollout ? origin : earlier}>
          <Status mark={phase} />
        </Fact>
        {view.lanes && <LaneCounts view={view} />}
        {rollout && (rollout.undoes ? <WayBack view={view} undoes={rollout.undoes} /> : <Change pins={rollout.pins} />)}
        {standIn ? (
          <Fact label="Passed" note={`At ${waveNameOf(view, standIn)}`}>
            {count(standIn.counts?.passed ?? 0)} of {count(standIn.counts?.members ?? 0)}
          </Fact>
        ) : (
          rollout && <Progress inRollback={inRollback} counts={rollout.counts} waves={concerned} />
        )}
        {rollout && <Elapsed rollout={rollout} confirmedAt={confirmedAt} />}
      </dl>
      {rollout && !standIn && concerned.length > 0 && <ProgressBar waves={concerned} inRollback={inRollback} />}
      <div className={main ? 'waves-blocker waves-blocker--calling' : 'waves-blocker'}>
        <div role="status">
          <p>{sentenceOf(view.reason)}</p>
          <StoppedBy stop={view.pausedBy} />
          {approvals && <Status mark={mark(approvals, 'neutral', 'tick')} />}
          {advice && (
            <div className="waves-advice">
              <Prose text={advice} />
            </div>
          )}
          {standIn && latest && <Status mark={{ ...phaseMark(latest), label: earlier ?? '' }} />}
          {view.paused && view.phase !== 'Paused' && <Status mark={mark(pause, 'suspended', 'pause')} />}
          {view.newerChange && main?.action !== 'start' && (
            <Status mark={mark(`A newer change is waiting${newer && `: ${newer}`}`, 'warning', 'up')} />
          )}
          {denial && <Status mark={mark(denial, 'neutral', 'locked')} />}
        </div>
        <div className="waves-buttons">{(main ? [main, ...others] : others).map(button)}</div>
      </div>
    </section>
  );
}

function failedOne({ reason }: RolloutView): string | undefined {
  const name = applicationAbout(reason.about);
  return name && `At ${name}`;
}

function Fact(props: { label: string; note?: React.ReactNode; children: React.ReactNode }): React.ReactElement {
  return (
    <div>
      <dt className="waves-label">{props.label}</dt>
      <dd className="waves-figure">{props.children}</dd>
      {props.note && <dd className="waves-muted">{props.note}</dd>}
    </div>
  );
}

function LaneCounts({ view }: { view: SetView }): React.ReactElement {
  const rows = React.useMemo(() => rowsOf(view), [view]);
  return (
    <>
      <Fact label="Lanes">{count(rows.length)}</Fact>
      <Fact label="Need a person">{count(rows.filter(({ needsPerson }) => needsPerson).length)}</Fact>
    </>
  );
}

function Change({ pins }: { pins: RolloutView['pins'] }): React.ReactElement {
  const shown = pins.slice(0, MOST_PINS);
  const rest = pins.length > shown.length ? ` and ${count(pins.length - shown.length)} more` : '';
  return (
    <Fact label="Change" note={shown.map(streamName).join(', ') + rest || 'No revision is fixed yet'}>
      {shown.length === 0
        ? '–'
        : shown.map((pin, index) => <Revision key={index} revision={pin.revision} stream={pin} />)}
    </Fact>
  );
}

function WayBack({ view, undoes }: { view: SetView; undoes: string }): React.ReactElement {
  const landings = landingsOf(view);
  const rest = landings.length > MOST_PINS ? `And ${count(landings.length - MOST_PINS)} more. ` : '';
  return (
    <Fact label="Back to" note={`${rest}Undoes ${undoneTitle(undoes)}`}>
      {landings.length === 0
        ? '–'
        : landings.slice(0, MOST_PINS).map((landing) => <Revision key={landing.revision} {...landing} />)}
    </Fact>
  );
}

function Progress(props: {
  inRollback: boolean;
  counts: RolloutView['counts'];
  waves: SetView['waves'];
}): React.ReactElement {
  const { inRollback, counts } = props;
  const label = inRollback ? 'Rolled back' : 'Passed';
  // Nothing is owed to a wave that is empty, or that has nothing to take back.
  const waves = props.waves.filter(({ state, applications, hidden }) =>
    inRollback ? state !== 'idle' : applications.length + hidden > 0,
  );
  if (!counts) {
    return (
      <Fact label={label} note="No wave has begun">
        –
      </Fact>
    );
  }
  const remarks = [
    `${waves.filter(({ state }) => state === 'passed').length} of ${plural(waves.length, 'wave')}`,
    counts.failed > 0 && `${count(counts.failed)} failed`,
    counts.setAside > 0 && `${count(counts.setAside)} set aside`,
  ];
  return (
    <Fact label={label} note={remarks.filter(Boolean).join(', ')}>
      {count(counts.passed)} of {count(counts.members)}
    </Fact>
  );
}

function Elapsed({ rollout, confirmedAt }: { rollout: RolloutView; confirmedAt?: number }): React.ReactElement {
  const { startedAt, endedAt } = rollout;
  const start = Date.parse(startedAt);
  const end = endedAt ? Date.parse(endedAt) : confirmedAt;
  return (
    <Fact
      label={endedAt ? 'Took' : 'Elapsed'}
      note={endedAt ? `Ended ${moment(endedAt)}` : `Since ${moment(startedAt)}`}
    >
      {end === undefined ? <Since time={start} /> : duration(end - start)}
    </Fact>
  );
}
