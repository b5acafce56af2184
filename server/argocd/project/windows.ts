import { excerpt, listed } from '../../common/text';
import { parseGoDuration } from '../../config/duration';
import type { KnownCluster } from '../clusters';
import { SKIP_RECONCILE, type Destination, type SyncWindow } from '../objects';
import { nextStart, parseSchedule } from './cron';
import { compileGlob } from './glob';
import { sameOffsetUntil, UTC, zoneNamed } from './time-zone';

/** No zone changes its clocks twice in this time. */
const WEEK = 7 * 24 * 3_600_000;

export interface ClosedWindow {
  /** Fits after "waits for": `the deny window 0 22 * * * for 8h`. */
  description: string;
  /** The next time that the answer may change. Without one, only an edit of the project changes it. */
  recheckAt?: number;
  /** Argo CD does not even compare the Application: its cluster's Secret has the skip-reconcile annotation. */
  isIgnored?: true;
}

export interface ProjectWindow extends SyncWindow {
  /** The project that it is inherited from, if it is. */
  globalProject?: string;
}

interface Target {
  name: string;
  destination: Destination;
}

interface WindowState {
  kind?: string;
  title: string;
  /** Why Argo CD cannot read the window. */
  fault?: string;
  manualSync?: boolean;
  active: boolean;
  changesAt?: number;
}

/**
 * Tells what keeps a sync from starting now, if anything does, as Argo CD's controller decides it. `syncOverrun` plays no
 * part, since this is about starting one.
 */
export function evaluateWindows(
  windows: readonly ProjectWindow[],
  now: number,
): (application: Target, isManual?: boolean) => ClosedWindow | undefined {
  if (windows.length === 0) return () => undefined;
  const entries = windows.map((window) => ({
    covers: once(() => coverageOf(window)),
    state: once(() => ({ ...stateOf(window, now), manualSync: window.manualSync })),
  }));
  return (application, isManual = false) =>
    verdictOf(
      entries.filter(({ covers }) => covers()(application)).map(({ state }) => state()),
      isManual,
    );
}

/** A cluster that Argo CD is told to leave alone is closed to every sync, until its Secret is edited. */
export function closureOf(cluster: KnownCluster | undefined): ClosedWindow | undefined {
  if (!cluster?.skipReconcile) return undefined;
  const name = excerpt(cluster.name || cluster.server, 120);
  return { description: `the annotation ${SKIP_RECONCILE} to be taken off the cluster ${name}`, isIgnored: true };
}

function once<Value extends object>(make: () => Value): () => Value {
  let value: Value | undefined;
  return () => (value ??= make());
}

function verdictOf(states: readonly WindowState[], isManual: boolean): ClosedWindow | undefined {
  const invalid = states.find(({ fault }) => fault !== undefined);
  if (invalid) return { description: `the invalid window ${invalid.title} (${invalid.fault ?? ''})` };

  const stops = ({ manualSync }: WindowState): boolean => !isManual || !manualSync;
  const denies = states.filter(({ kind, active }) => kind === 'deny' && active);
  const deny = denies.find(stops);
  if (denies.length > 0) return deny && { description: `the deny window ${deny.title}`, recheckAt: deny.changesAt };

  const allows = states.filter(({ kind }) => kind === 'allow');
  if (!allows.some(stops) || allows.some(({ active }) => active)) return undefined;
  const soonest = allows.toSorted((a, b) => (a.changesAt ?? 0) - (b.changesAt ?? 0));
  const titles = listed(soonest.map(({ title }) => title));
  const description = allows.length === 1 ? `the allow window ${titles}` : `one of the allow windows ${titles}`;
  return { description, recheckAt: soonest[0]?.changesAt };
}

/** A window that lists no applications, clusters or namespaces covers nothing. */
function coverageOf(window: SyncWindow): (application: Target) => boolean {
  const tests = [
    testOf(window.applications, ({ name }) => [name]),
    testOf(window.clusters, ({ destination }) => [destination.name || [], destination.server || []].flat()),
    testOf(window.namespaces, ({ destination }) => [destination.namespace ?? '']),
  ].flat();
  if (window.andOperator && tests.length > 0) return (application) => tests.every((test) => test(application));
  return (application) => tests.some((test) => test(application));
}

function testOf(
  globs: readonly string[] | undefined,
  textsOf: (application: Target) => string[],
): ((application: Target) => boolean)[] {
  if (!globs?.length) return [];
  const matchers = globs.map(compileGlob);
  return [(application) => textsOf(application).some((text) => matchers.some((matches) => matches(text)))];
}

function stateOf(window: ProjectWindow, now: number): WindowState {
  const { kind, schedule = '', duration = '', timeZone = '', globalProject } = window;
  // Argo CD takes a zone that it does not know as UTC.
  const zone = zoneNamed(timeZone) ?? UTC;
  const times = excerpt(`${schedule} for ${duration}${zone === UTC ? '' : ` in ${timeZone}`}`, 120);
  const title = globalProject === undefined ? times : `${times} of the global project ${globalProject}`;
  const cron = parseSchedule(schedule);
  const length = parseGoDuration(duration);
  if (!cron) return { kind, title, active: false, fault: 'its schedule is not five valid cron fields' };
  if (length === undefined) return { kind, title, active: false, fault: 'its duration is not one such as 1h30m' };

  // Argo CD shifts the clock by the zone's present offset, even if the window began under another.
  const offset = zone(now);
  const shiftedStart = nextStart(cron, now + offset - length);
  // For a date that never comes the cron library answers with the year 1, which Argo CD takes for a start.
  if (shiftedStart === undefined) return { kind, title: `${title} (no such date, so always active)`, active: true };

  // Argo CD's finer clock is already past a start that falls on this millisecond.
  const start = shiftedStart - offset;
  const active = start <= now;
  const change = Math.ceil(active ? start + length : start);
  const changesAt = zone === UTC ? change : sameOffsetUntil(zone, now, Math.min(change, now + WEEK));
  return { kind, title, active, changesAt };
}
