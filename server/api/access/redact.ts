import { streamOf } from '../../argocd/sources';
import { everyApplication } from '../../contract/applications';
import type { DeedView, HistoryView, PastRolloutView, PastWaveView } from '../../contract/history';
import { isImpersonal } from '../../contract/reasons';
import type {
  ApplicationView,
  CheckView,
  DependencyView,
  DiagnosticView,
  GroupView,
  InFlightView,
  LaneView,
  ReasonView,
  RolloutView,
  SetView,
  StopView,
  StreamView,
  WaveView,
} from '../../contract/set-view';
import { denials, denialsOfRollout, denialsOfWave } from './denial';
import type { Hearing, Standing } from './standing';

/**
 * Nothing here copies an object of the view whole. Each is built with every field named, optional ones too, so a field
 * that is added to the view does not compile until someone has decided who may see it.
 */
type EveryField<T> = T & Record<keyof T, unknown>;

type PinFilter = (pin: StreamView) => boolean;

const WITHHELD_REASON = 'The details are withheld, because they may tell of an Application that you may not get.';
const MOST_AWAITED = 5;
/** These diagnostics name only sets and groups. */
const ABOUT_TIES = ['dependency-cycle', 'depends-on-own-group', 'group-name-taken'];

/** The set's view as this caller may see it. */
export function redactView(standing: Standing): EveryField<SetView> {
  const { view, hidden } = standing;
  const { group, rollout, resolution, annotations, conversion } = view;
  const seesOwn = seesOwnText(standing);
  const ofRollout = rollout ? hearingOf(standing, rollout) : standing;
  // The set's reason is often its latest rollout's.
  const hearing = rollout?.reason.code === view.reason.code ? ofRollout : standing;
  const streams = visibleStreams(standing);
  const isVisiblePin = pinFilter(standing, streams);
  const indices = new Map([...streams.keys()].map((before, after) => [before, after]));
  const visible = (applications: ApplicationView[]): ApplicationView[] =>
    applications
      .filter((each) => hidden === 0 || standing.sees(each))
      .map((each) => redactApplication(standing, each, indices));
  return {
    namespace: view.namespace,
    name: view.name,
    managed: view.managed,
    paused: view.paused,
    pausedBy: redactStop(standing, view.pausedBy),
    phase: view.phase,
    reason: redactReason(hearing, view.reason),
    lane: view.lane,
    lanes: view.lanes
      ?.filter(({ name }) => standing.seesLane(name))
      .map((lane) => redactLane(standing, lane, isVisiblePin)),
    group: group && copyGroup(group),
    dependencies: view.dependencies.map((dependency) => redactDependency(standing, dependency)),
    dependants: view.dependants?.map(({ name, isWaiting }) => ({
      name: name !== undefined && standing.seesAnyOf(name) ? name : undefined,
      isWaiting,
    })),
    rollout: rollout && redactRollout(ofRollout, rollout, isVisiblePin),
    inFlight: view.inFlight.map((open) => redactInFlight(standing, open, isVisiblePin)),
    newerChange: view.newerChange,
    newerRevisions: hidden === 0 ? view.newerRevisions : undefined,
    takenBack: view.takenBack && { rollout: view.takenBack.rollout, isReverted: view.takenBack.isReverted },
    behind: view.behind,
    offers: view.offers,
    rollbackOf: view.rollbackOf,
    resolution: redactResolution(standing, resolution),
    denied: denials(standing),
    streams: [...streams.values()].map(copyStream),
    waves: view.waves.map((wave) => redactWave(standing, ofRollout, wave, visible(wave.applications))),
    leftOut: visible(view.leftOut),
    newcomers: visible(view.newcomers),
    hidden,
    diagnostics: view.diagnostics.map((diagnostic) => redactDiagnostic(standing, diagnostic)),
    annotations: annotations && seesOwn ? { syncset: annotations.syncset, policy: annotations.policy } : undefined,
    conversion: conversion && {
      annotations: seesOwn ? conversion.annotations : undefined,
      diagnostics: seesOwn ? conversion.diagnostics.map(copyDiagnostic) : [],
    },
  };
}

/** A comment is free text, and may name any Application, even of a set that has left the group since. */
function redactStop(standing: Standing, stop: StopView | undefined): EveryField<StopView> | undefined {
  if (!stop) return undefined;
  const { action, by, at, comment } = stop;
  return { action, by, at, comment: standing.hearingOf(undefined).seesAll ? comment : undefined };
}

function redactResolution(standing: Standing, resolution: SetView['resolution']): SetView['resolution'] {
  return (
    resolution && {
      action: resolution.action,
      application: nameIfVisible(standing, resolution.application),
      wave: resolution.wave,
      accept: standing.hidden === 0 ? resolution.accept : undefined,
    }
  );
}

function redactInFlight(standing: Standing, open: InFlightView, isVisiblePin: PinFilter): EveryField<InFlightView> {
  const { wave, isQueued, approvers, approvals, approvedBy, restarts, newerFailure, hasOtherWaves, offers } = open;
  return {
    ...redactRollout(hearingOf(standing, open), open, isVisiblePin),
    ...{ wave, isQueued, approvers, approvals, approvedBy, restarts, newerFailure, hasOtherWaves, offers },
    denied: denialsOfRollout(standing, open),
    resolution: redactResolution(standing, open.resolution),
  };
}

function redactLane(standing: Standing, lane: LaneView, isVisiblePin: PinFilter): EveryField<LaneView> {
  const { name, paused, phase, rollout, newerChange, behind } = lane;
  const hearing = rollout ? hearingOf(standing, rollout) : standing;
  return {
    name,
    paused,
    phase,
    reason: redactReason(hearing, lane.reason),
    rollout: rollout && redactRollout(hearing, rollout, isVisiblePin),
    inFlight: lane.inFlight.map((open) => redactInFlight(standing, open, isVisiblePin)),
    newerChange,
    behind,
    resolution: redactResolution(standing, lane.resolution),
    waves: lane.waves.map(({ weight, state, behind, approval, paused, pinned }) => ({
      weight,
      state,
      behind,
      approval,
      paused,
      pinned: redactPin(standing, pinned),
    })),
  };
}

function redactPin({ hidden }: Standing, pinned: WaveView['pinned']): WaveView['pinned'] {
  return pinned && { revision: hidden === 0 ? pinned.revision : undefined };
}

export function redactHistory(standing: Standing, history: HistoryView): EveryField<HistoryView> {
  const rollouts = history.rollouts.filter(({ lane }) => standing.seesLane(lane));
  const lanes = new Map(history.rollouts.map(({ name, lane }) => [name, lane]));
  const deeds = history.deeds.filter(({ lane, rollout = '' }) => standing.seesLane(lane ?? lanes.get(rollout)));
  const dropped = history.dropped?.filter(({ lane }) => standing.seesLane(lane)) ?? [];
  const isVisiblePin = pinFilter(standing, visibleStreams(standing));
  const hearings = new Map(rollouts.map((rollout) => [rollout.name, hearingOf(standing, rollout)]));
  const during = (rollout = ''): Hearing => hearings.get(rollout) ?? standing.hearingOf(undefined);
  return {
    rollouts: rollouts.map((rollout): EveryField<PastRolloutView> => ({
      ...redactRollout(during(rollout.name), rollout, isVisiblePin),
      frozenAt: rollout.frozenAt,
      keptFor: rollout.keptFor,
      waves: rollout.waves.map((wave) => redactPastWave(standing, during(rollout.name), wave)),
      failures: rollout.failures.map((failure) => redactReason(during(rollout.name), failure)),
    })),
    deeds: deeds.map((entry) => redactAuditEntry(standing, during(entry.rollout), entry)),
    dropped: dropped.length > 0 ? dropped.map(({ lane, from, to }) => ({ lane, from, to })) : undefined,
  };
}

/** A name may have been in another project at the time, so the caller has to be allowed both. */
function redactPastWave(standing: Standing, hearing: Hearing, wave: PastWaveView): EveryField<PastWaveView> {
  const { name, weight, endedAt, outcome, behind, counts } = wave;
  return {
    ...{ name, weight, endedAt, outcome, behind },
    counts: counts && { members: counts.members, passed: counts.passed, failed: counts.failed, synced: counts.synced },
    applications: wave.applications
      ?.filter((each) => standing.sees(each) && hearing.mayHearOf(each.name))
      .map(({ name, project, from, to, failed }) => ({ name, project, from, to, failed })),
    approvals: wave.approvals?.map(({ by, at, rollout }) => ({ by, at, rollout })),
  };
}

export function copyDiagnostic(diagnostic: DiagnosticView): EveryField<DiagnosticView> {
  const { severity, code, message, set, annotation, line, column } = diagnostic;
  return { severity, code, message, set, annotation, line, column };
}

/** Whoever is admitted to an empty set outside a group may get its parent, or whatever it is to generate. */
function seesOwnText(standing: Standing): boolean {
  const { view, hidden } = standing;
  return view.group || view.lane !== undefined ? standing.seesAllOf(view.name) : hidden === 0;
}

function redactDiagnostic(standing: Standing, diagnostic: DiagnosticView): DiagnosticView {
  const { code, set } = diagnostic;
  const isFit = set === undefined ? standing.seesAll : standing.seesAllOf(set);
  if (ABOUT_TIES.includes(code) || (standing.view.group ? isFit : seesOwnText(standing)))
    return copyDiagnostic(diagnostic);
  return withholdDiagnostic(diagnostic, standing.view.group ? 'the group' : 'the set');
}

function withholdDiagnostic({ severity, code, set }: DiagnosticView, whole: string): DiagnosticView {
  const message = `The details are shown only to those who may get every Application of ${set ?? whole}.`;
  return { severity, code, message, set };
}

function copyGroup({ name, expected, sets }: GroupView): EveryField<GroupView> {
  return { name, expected, sets: sets.map(({ name, state, applications }) => ({ name, state, applications })) };
}

function redactDependency(standing: Standing, dependency: DependencyView): EveryField<DependencyView> {
  const { name, namedBy, per, state, reason, awaited } = dependency;
  const applications = dependency.applications
    .filter((each) => standing.sees(each))
    .slice(0, MOST_AWAITED)
    .map(({ name, project, sync, health }) => ({ name, project, sync, health }));
  return { name, namedBy, per, state, reason: reason && redactReason(standing, reason), awaited, applications };
}

/** Until it is frozen, a rollout has no pins and no checks, and names the Application that it tells of. */
function hearingOf(standing: Standing, { sets, counts }: RolloutView): Hearing {
  return counts === undefined ? standing : standing.hearingOf(sets);
}

/** By their index in the whole view, and in that order. */
function visibleStreams(standing: Standing): Map<number, StreamView> {
  const { view, seesAll } = standing;
  if (seesAll) return new Map(view.streams.entries());
  const used = new Set<number>();
  for (const each of everyApplication(view)) if (standing.sees(each)) for (const index of each.streams) used.add(index);
  return new Map([...view.streams.entries()].filter(([index]) => used.has(index)));
}

/** A pin may spell its URL in another way than its stream does. Streams that differ only in `tagPrefix` look alike. */
function pinFilter({ view }: Standing, visible: ReadonlyMap<number, StreamView>): PinFilter {
  const keyOf = (stream: StreamView): string => streamOf(stream).key;
  const keys = new Set([...visible.values()].map(keyOf));
  for (const [index, stream] of view.streams.entries()) if (!visible.has(index)) keys.delete(keyOf(stream));
  return (pin) => keys.has(keyOf(pin));
}

function copyStream({ repoURL, chart, targetRevision }: StreamView): EveryField<StreamView> {
  return { repoURL, chart, targetRevision };
}

function redactReason(hearing: Hearing, { code, message, about }: ReasonView): ReasonView {
  // A stored reason may have lost its `about`, as under a CRD that lacks the field.
  const isFit = about === undefined ? isImpersonal(code) || hearing.seesAll : hearing.mayHearOf(about);
  return isFit ? ({ code, message, about } satisfies EveryField<ReasonView>) : { code, message: WITHHELD_REASON };
}

function nameIfVisible(hearing: Hearing, name: string | undefined): string | undefined {
  return name !== undefined && hearing.mayHearOf(name) ? name : undefined;
}

function redactWave(
  standing: Standing,
  hearing: Hearing,
  wave: WaveView,
  applications: ApplicationView[],
): EveryField<WaveView> {
  return {
    name: wave.name,
    weight: wave.weight,
    maxParallel: wave.maxParallel,
    waitFor: wave.waitFor,
    maxFailures: wave.maxFailures,
    bakeSeconds: wave.bakeSeconds,
    state: wave.state,
    behind: wave.behind,
    approval: wave.approval,
    approvers: wave.approvers,
    approvedBy: wave.approvedBy,
    rollout: wave.rollout,
    released: standing.hidden === 0 ? wave.released : [],
    paused: wave.paused,
    pausedBy: redactStop(standing, wave.pausedBy),
    pinned: redactPin(standing, wave.pinned),
    pinnedBy: redactStop(standing, wave.pinnedBy),
    offers: wave.offers,
    denied: denialsOfWave(standing, wave),
    bakeEndsAt: wave.bakeEndsAt,
    checks: wave.checks.map((check) => redactCheck(hearing, check)),
    applications,
    hidden: wave.applications.length - applications.length,
  };
}

/** A query and an answer are free text, and may name any Application or its cluster. */
function redactCheck({ seesAll }: Hearing, check: CheckView): EveryField<CheckView> {
  const { when, kind, endpoint, min, max, failureLimit, state, failures } = check;
  const query = seesAll ? check.query : undefined;
  const last: EveryField<NonNullable<CheckView['last']>> | undefined = check.last && {
    at: check.last.at,
    outcome: check.last.outcome,
    text: seesAll ? check.last.text : undefined,
  };
  return { when, kind, endpoint, query, min, max, failureLimit, state, failures, last };
}

function redactApplication(
  standing: Standing,
  application: ApplicationView,
  streamIndices: ReadonlyMap<number, number>,
): EveryField<ApplicationView> {
  return {
    name: application.name,
    set: application.set,
    project: application.project,
    lane: application.lane,
    state: application.state,
    reason: application.reason && redactReason(standing, application.reason),
    held: application.held,
    heldBy: redactStop(standing, application.heldBy),
    behind: application.behind,
    synced: application.synced,
    unproved: application.unproved,
    autoSync: application.autoSync,
    placedBy: application.placedBy,
    sync: application.sync,
    health: application.health,
    cluster: application.cluster,
    streams: standing.seesAll
      ? application.streams
      : application.streams.flatMap((index) => streamIndices.get(index) ?? []),
    runs: application.runs,
    runsInPart: application.runsInPart,
    from: application.from,
    to: application.to,
    rollout: application.rollout,
    undo: application.undo,
    undoTo: application.undoTo,
    offers: application.offers,
  };
}

function redactRollout(hearing: Hearing, rollout: RolloutView, isVisiblePin: PinFilter): EveryField<RolloutView> {
  const { counts } = rollout;
  return {
    name: rollout.name,
    number: rollout.number,
    phase: rollout.phase,
    reason: redactReason(hearing, rollout.reason),
    trigger: redactReason(hearing, rollout.trigger),
    undoes: rollout.undoes,
    catchesUp: rollout.catchesUp,
    promotes: rollout.promotes,
    lane: rollout.lane,
    sets: rollout.sets,
    startedAt: rollout.startedAt,
    endedAt: rollout.endedAt,
    pins: rollout.pins
      .filter((pin) => hearing.seesAll || isVisiblePin(pin))
      .map((pin) => ({ ...copyStream(pin), revision: pin.revision })),
    counts: counts && {
      members: counts.members,
      passed: counts.passed,
      failed: counts.failed,
      synced: counts.synced,
      setAside: counts.setAside,
      behind: counts.behind,
    },
  };
}

function redactAuditEntry({ seesAll }: Standing, hearing: Hearing, entry: DeedView): EveryField<DeedView> {
  const { action, by, at, lane, wave, waveName, rollout } = entry;
  const application = nameIfVisible(hearing, entry.application);
  // A comment is free text, and may name any Application.
  const comment = hearing.seesAll && application === entry.application ? entry.comment : undefined;
  const start = entry.start && {
    ...entry.start,
    key: seesAll ? entry.start.key : undefined,
    revision: hearing.seesAll ? entry.start.revision : undefined,
  };
  const accept = hearing.seesAll ? entry.accept : undefined;
  const revision = hearing.seesAll ? entry.revision : undefined;
  return { action, by, at, comment, application, lane, wave, waveName, revision, accept, rollout, start };
}
