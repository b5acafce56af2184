import { streamOf } from '../argocd/sources';
import { isImpersonal } from '../rollout/reasons';
import type { DeedView, HistoryView, PastRolloutView } from '../view/history';
import type { ApplicationView, CheckView, DiagnosticView, ReasonView, RolloutView } from '../view/view';
import type { SetView, StreamView, WaveView } from '../view/view';
import { denials } from './denial';
import { applicationsOf, type Standing } from './standing';

/**
 * Nothing here copies an object of the view whole. Each is built with every field named, optional ones too, so a field
 * that is added to the view does not compile until someone has decided who may see it.
 */
type EveryField<T> = T & Record<keyof T, unknown>;

type PinFilter = (pin: StreamView) => boolean;

const WITHHELD_REASON = 'The details are withheld, because they may tell of an Application that you may not get.';
const WITHHELD_DIAGNOSTIC = 'The details are shown only to those who may get every Application of the set.';

/** The set's view as this caller may see it. */
export function redactView(standing: Standing): EveryField<SetView> {
  const { view, hidden } = standing;
  const { rollout, resolution, annotations, conversion } = view;
  const streams = visibleStreams(standing);
  const indices = new Map([...streams.keys()].map((before, after) => [before, after]));
  const visible = (applications: ApplicationView[]): ApplicationView[] =>
    applications.filter((each) => standing.sees(each)).map((each) => redactApplication(standing, each, indices));
  return {
    namespace: view.namespace,
    name: view.name,
    managed: view.managed,
    paused: view.paused,
    phase: view.phase,
    reason: redactReason(standing, view.reason),
    rollout: rollout && redactRollout(standing, rollout, pinFilter(standing, streams)),
    newerChange: view.newerChange,
    offers: view.offers,
    rollbackOf: view.rollbackOf,
    resolution: resolution && {
      action: resolution.action,
      application: nameIfVisible(standing, resolution.application),
      wave: resolution.wave,
    },
    denied: denials(standing),
    streams: [...streams.values()].map(copyStream),
    waves: view.waves.map((wave) => redactWave(standing, wave, visible(wave.applications))),
    leftOut: visible(view.leftOut),
    newcomers: visible(view.newcomers),
    hidden,
    diagnostics: view.diagnostics.map(hidden === 0 ? copyDiagnostic : withholdDiagnostic),
    annotations: annotations && hidden === 0 ? { syncset: annotations.syncset, policy: annotations.policy } : undefined,
    conversion: conversion && {
      annotations: hidden === 0 ? conversion.annotations : undefined,
      diagnostics: hidden === 0 ? conversion.diagnostics.map(copyDiagnostic) : [],
    },
  };
}

export function redactHistory(standing: Standing, { rollouts, deeds }: HistoryView): EveryField<HistoryView> {
  const isVisiblePin = pinFilter(standing, visibleStreams(standing));
  return {
    rollouts: rollouts.map((rollout): EveryField<PastRolloutView> => ({
      ...redactRollout(standing, rollout, isVisiblePin),
      frozenAt: rollout.frozenAt,
      waves: rollout.waves.map(({ name, weight, endedAt }) => ({ name, weight, endedAt })),
      failures: rollout.failures.map((failure) => redactReason(standing, failure)),
    })),
    deeds: deeds.map((deed) => redactDeed(standing, deed)),
  };
}

export function copyDiagnostic(diagnostic: DiagnosticView): EveryField<DiagnosticView> {
  const { severity, code, message, annotation, line, column } = diagnostic;
  return { severity, code, message, annotation, line, column };
}

function withholdDiagnostic({ severity, code }: DiagnosticView): DiagnosticView {
  return { severity, code, message: WITHHELD_DIAGNOSTIC };
}

/** By their index in the whole view, and in that order. */
function visibleStreams(standing: Standing): Map<number, StreamView> {
  const { view, seesAll } = standing;
  const used = new Set(applicationsOf(view).flatMap((each) => (standing.sees(each) ? each.streams : [])));
  return new Map([...view.streams.entries()].filter(([index]) => seesAll || used.has(index)));
}

/** A pin may spell its URL in another way than its stream does. Streams that differ only in `tagPrefix` look alike. */
function pinFilter({ view, seesAll }: Standing, visible: ReadonlyMap<number, StreamView>): PinFilter {
  const keyOf = (stream: StreamView): string => streamOf(stream).key;
  const keys = new Set([...visible.values()].map(keyOf));
  for (const [index, stream] of view.streams.entries()) if (!visible.has(index)) keys.delete(keyOf(stream));
  return (pin) => seesAll || keys.has(keyOf(pin));
}

function copyStream({ repoURL, chart, targetRevision }: StreamView): EveryField<StreamView> {
  return { repoURL, chart, targetRevision };
}

function redactReason(standing: Standing, { code, message, about }: ReasonView): ReasonView {
  // A stored reason may have lost its `about`, as under a CRD that lacks the field.
  const isFit = about === undefined ? isImpersonal(code) || standing.seesAll : standing.mayHearOf(about);
  return isFit ? ({ code, message, about } satisfies EveryField<ReasonView>) : { code, message: WITHHELD_REASON };
}

function nameIfVisible(standing: Standing, name: string | undefined): string | undefined {
  return name !== undefined && standing.mayHearOf(name) ? name : undefined;
}

function redactWave(standing: Standing, wave: WaveView, applications: ApplicationView[]): EveryField<WaveView> {
  return {
    name: wave.name,
    weight: wave.weight,
    maxParallel: wave.maxParallel,
    waitFor: wave.waitFor,
    maxFailures: wave.maxFailures,
    bakeSeconds: wave.bakeSeconds,
    state: wave.state,
    approval: wave.approval,
    approvedBy: wave.approvedBy,
    bakeEndsAt: wave.bakeEndsAt,
    checks: wave.checks.map((check) => redactCheck(standing, check)),
    applications,
    hidden: wave.applications.length - applications.length,
  };
}

/** A query and an answer are free text, and may name any Application or its cluster. */
function redactCheck({ seesAll }: Standing, check: CheckView): EveryField<CheckView> {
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
    project: application.project,
    state: application.state,
    reason: application.reason && redactReason(standing, application.reason),
    held: application.held,
    synced: application.synced,
    unproved: application.unproved,
    autoSync: application.autoSync,
    placedBy: application.placedBy,
    sync: application.sync,
    health: application.health,
    cluster: application.cluster,
    streams: application.streams.flatMap((index) => streamIndices.get(index) ?? []),
    from: application.from,
    to: application.to,
    undo: application.undo,
    offers: application.offers,
  };
}

function redactRollout(standing: Standing, rollout: RolloutView, isVisiblePin: PinFilter): EveryField<RolloutView> {
  const { counts } = rollout;
  return {
    name: rollout.name,
    number: rollout.number,
    phase: rollout.phase,
    reason: redactReason(standing, rollout.reason),
    trigger: redactReason(standing, rollout.trigger),
    undoes: rollout.undoes,
    startedAt: rollout.startedAt,
    endedAt: rollout.endedAt,
    pins: rollout.pins.filter(isVisiblePin).map((pin) => ({ ...copyStream(pin), revision: pin.revision })),
    counts: counts && {
      members: counts.members,
      passed: counts.passed,
      failed: counts.failed,
      synced: counts.synced,
      setAside: counts.setAside,
    },
  };
}

function redactDeed(standing: Standing, deed: DeedView): EveryField<DeedView> {
  const { action, by, at, wave, rollout } = deed;
  const application = nameIfVisible(standing, deed.application);
  // A comment is free text, and may name any Application.
  const comment = standing.seesAll && application === deed.application ? deed.comment : undefined;
  const start = deed.start && (standing.seesAll ? deed.start : { ...deed.start, key: undefined, revision: undefined });
  return { action, by, at, comment, application, wave, rollout, start };
}
