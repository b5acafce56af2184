import { listed } from '../../common/text';
import { everyApplication } from '../../contract/applications';
import type { LaneView, SetView } from '../../contract/set-view';
import { EXIT } from '../command-error';
import { Fault } from './fault';
import type { Flags, Invocation } from './invocation';
import { weightOf } from './requests';
import { shellWord } from './shell-word';

/** Which lane a command is for, from what was typed and the view of the whole set. */

const MOST_NAMED = 30;

export interface LaneChoice {
  /** Absent for the whole set. */
  lane?: string;
  /** Nothing named it, and the set has no other. */
  isOnly?: true;
}

type Request = Pick<Invocation, 'verb' | 'application'> & { flags: Pick<Flags, 'lane' | 'rollout' | 'wave'> };

export function chooseLane({ verb, application, flags }: Request, whole: SetView): LaneChoice {
  const [named] = flags.lane ?? [];
  const home = application && everyApplication(whole).find(({ name }) => name === application.name)?.lane;
  if (named !== undefined) {
    requireLane(named, whole);
    if (application && home !== undefined && home !== named) {
      const message = `${application.name} is in the lane ${shellWord(home)}, not in ${shellWord(named)}.`;
      throw new Fault('application-not-found', message, { exitCode: EXIT.usage });
    }
    return { lane: named };
  }
  const { lanes } = whole;
  if (!lanes || verb === 'status' || verb === 'history') return {};
  if (verb === 'pause' || verb === 'resume') {
    if (flags.rollout === undefined) return {};
    throw laneNeeded(`Without --lane, ${verb} is for all lanes, and --rollout is of one.`, lanes);
  }
  if (application) {
    if (home !== undefined) return { lane: home };
    // A hold outlasts its Application, which is then in no lane. The backend refuses any other name.
    if (verb !== 'skip') return {};
    throw new Fault('application-not-found', `The set has no Application ${application.name}.`);
  }
  const ofRollout = lanes.find(({ rollout }) => rollout && seriesOf(rollout.name) === seriesOf(flags.rollout ?? ''));
  if (ofRollout) return { lane: ofRollout.name };
  return verb === 'release' ? pinnedLane(flags.wave, whole) : onlyLane(whole);
}

export function requireLane(lane: string, { name, lanes }: SetView): void {
  if (lanes?.some((each) => each.name === lane)) return;
  const message = lanes
    ? `${name} has no lane ${shellWord(lane)}. It has: ${namesOf(lanes)}.`
    : `${name} has no lanes. Leave out --lane.`;
  throw new Fault('lane-not-found', message, { exitCode: EXIT.usage });
}

/** Hidden Applications may be in other lanes, for which the one that is shown must not speak. */
export function onlyLane({ name, lanes = [], hidden, reason }: SetView): LaneChoice {
  const [only, other] = lanes;
  if (only && !other && hidden === 0) return { lane: only.name, isOnly: true };
  if (!only) throw new Fault('not-applicable', `${name} has no lane that you may see. ${reason.message}`);
  throw laneNeeded(other ? `${name} has several lanes.` : `${name} may have lanes that you may not see.`, lanes);
}

/** A release lets the head into the wave, so it is never sent to several lanes unasked. */
function pinnedLane(wave: string | undefined, whole: SetView): LaneChoice {
  const meant = weightOf(wave, whole);
  const pinned = (whole.lanes ?? []).filter(({ waves }) => waves.some((own) => own.weight === meant && own.pinned));
  if (pinned.length > 1) throw laneNeeded(`${wave ?? ''} is pinned in several lanes.`, pinned);
  return { lane: pinned[0]?.name };
}

function laneNeeded(cause: string, lanes: readonly LaneView[]): Fault {
  return new Fault('lane-needed', `${cause} Name one with --lane: ${namesOf(lanes)}.`, { exitCode: EXIT.usage });
}

function namesOf(lanes: readonly LaneView[]): string {
  const names = lanes.map(({ name }) => shellWord(name));
  return listed(names, MOST_NAMED) || 'none';
}

/** What the names of one lane's rollouts share. */
function seriesOf(rollout: string): string {
  return rollout.replace(/\d+$/, '');
}
