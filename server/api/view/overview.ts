import { byName } from '../../common/text';
import { reason } from '../../contract/reasons';
import type { ApplicationView, LaneView, SetView, StreamView, WaveView } from '../../contract/set-view';
import type { Inspection, ScopeInspection } from '../../controller/scope/command';
import { objectionToSteering } from '../../engine/commands/objections';
import { managementOf } from '../../engine/model/management';
import type { Snapshot } from '../../engine/model/snapshot';
import { isWave } from '../../engine/model/stops';
import { standingOf } from '../../engine/standing';
import { idleChecks } from './check-view';
import { laneViewOf, type LanePart } from './lane-view';
import { offered } from './offers';

/** All the lanes of a set in one view. Wherever they differ, what most needs a person speaks for them. */

const PHASES: [SetView['phase'], string][] = [
  ['Failed', 'failed'],
  ['Waiting', 'waiting'],
  ['RollingBack', 'rolling back'],
  ['Running', 'rolling out'],
  ['Preparing', 'preparing'],
  ['Paused', 'paused'],
  ['RolledBack', 'rolled back'],
  ['Aborted', 'aborted'],
  ['Incomplete', 'incomplete'],
  ['Promoted', 'promoted'],
  ['Superseded', 'superseded'],
  ['Idle', 'idle'],
  ['Succeeded', 'succeeded'],
];
const STATES: WaveView['state'][] = [
  'failed',
  'waiting',
  'running',
  'stopped',
  'missed',
  'pending',
  'passed',
  'idle',
  'empty',
];
const APPROVALS: WaveView['approval'][] = ['awaited', 'required', 'given', 'none'];

/** `main` is of the default lane, which may have no Application. */
export function overviewOf(
  main: ScopeInspection,
  inspections: readonly Inspection[],
): LanePart & Pick<SetView, 'lanes'> {
  const { snapshot } = main;
  const { pausedBy, stops } = snapshot;
  const parts = inspections.map((each) => ({ name: each.snapshot.lane, ...laneViewOf(each) }));
  const paused = pausedBy !== undefined;
  const streams: StreamView[] = [];
  const indexes = new Map<string, number>();
  const indexOf = (stream: StreamView): number => {
    const key = JSON.stringify(stream);
    indexes.set(key, indexes.get(key) ?? streams.push(stream) - 1);
    return indexes.get(key) ?? -1;
  };
  const gathered = (pick: (part: LanePart) => ApplicationView[]): ApplicationView[] =>
    parts
      .flatMap((part) => {
        const own = part.streams.map(indexOf);
        return pick(part).map((each) => ({
          ...each,
          lane: part.name,
          streams: each.streams.map((index) => own[index] ?? -1),
        }));
      })
      .sort(byName);
  const weights = [...new Set(parts.flatMap(({ waves }) => waves.map(({ weight }) => weight)))].sort((a, b) => a - b);
  const waveIn = (part: LanePart, weight: number): WaveView[] => part.waves.filter((wave) => wave.weight === weight);
  return {
    ...standingOfAll(main, parts),
    paused,
    newerChange: parts.some(({ newerChange }) => newerChange),
    behind: parts.reduce((sum, { behind = 0 }) => sum + behind, 0) || undefined,
    offers: offered({
      pause: !objectionToSteering(snapshot) && (!paused || parts.some(({ offers }) => offers.includes('pause'))),
      resume: paused || stops.pausedLanes.length > 0,
    }),
    resolution: paused ? { action: 'resume' } : undefined,
    inFlight: [],
    lanes: parts.map(summaryOfLane),
    waves: weights.flatMap((weight) => {
      const applications = gathered((part) => waveIn(part, weight).flatMap((wave) => wave.applications));
      return joinWaves(
        snapshot,
        parts.flatMap((part) => waveIn(part, weight)),
        applications,
      );
    }),
    leftOut: gathered(({ leftOut }) => leftOut),
    newcomers: gathered(({ newcomers }) => newcomers),
    streams,
  };
}

function standingOfAll(
  { snapshot, trouble }: Inspection,
  parts: readonly LanePart[],
): Pick<SetView, 'phase' | 'reason'> {
  const counts = PHASES.map(([phase, words]) => ({
    phase,
    words,
    count: parts.filter((part) => part.phase === phase).length,
  })).filter(({ count }) => count > 0);
  const remarks = counts.map(({ count, words }) => `; ${count} ${words}`).join('');
  const concernsAll = managementOf(snapshot).is !== 'managed' || snapshot.pausedBy !== undefined;
  const standing = concernsAll
    ? standingOf({ ...snapshot, latest: undefined }, false)
    : { phase: counts[0]?.phase ?? 'Idle', reason: reason('Lanes', parts.length, remarks) };
  return trouble === undefined ? standing : { ...standing, reason: reason('BackendError', trouble) };
}

function summaryOfLane(part: LanePart & { name: string }): LaneView {
  const { name, paused, phase, reason, rollout, inFlight, newerChange, behind, resolution } = part;
  const waves = part.waves.map(({ weight, state, behind, approval, paused, pinned }) => ({
    weight,
    state,
    behind,
    approval,
    paused,
    pinned,
  }));
  return { name, paused, phase, reason, rollout, inFlight, newerChange, behind, resolution, waves };
}

function joinWaves(snapshot: Snapshot, waves: readonly WaveView[], applications: ApplicationView[]): WaveView[] {
  const [first] = waves;
  if (!first) return [];
  const { name, weight, waitFor, bakeSeconds } = first;
  const paused = snapshot.stops.pausedWaves.some((stop) => stop.lane === undefined && isWave(stop, first));
  const settings = snapshot.plan?.waves.find((wave) => wave.weight === weight);
  const offers = offered({
    pause: !paused && !objectionToSteering(snapshot),
    resume: waves.some((wave) => wave.paused),
    release: snapshot.stops.pinnedWaves.filter((pin) => isWave(pin, first)).length === 1,
  });
  return [
    {
      name,
      weight,
      waitFor,
      bakeSeconds,
      maxParallel: Math.max(...waves.map(({ maxParallel }) => maxParallel)),
      maxFailures: Math.max(...waves.map(({ maxFailures }) => maxFailures)),
      state: STATES.find((state) => waves.some((wave) => wave.state === state)) ?? 'idle',
      behind: waves.reduce((sum, { behind }) => sum + behind, 0),
      approval: APPROVALS.find((approval) => waves.some((wave) => wave.approval === approval)) ?? 'none',
      approvers: first.approvers,
      released: [],
      paused: paused || undefined,
      offers,
      checks: settings ? idleChecks(settings) : [],
      applications,
      hidden: 0,
    },
  ];
}
