import { byName } from '../argocd/identity';
import type { Member } from '../argocd/member';
import { rollingSyncDiagnostic } from '../plan/order-warnings';
import type { Placement, WaveSettings } from '../plan/plan';
import { remember } from '../rollout/memory';
import { reason } from '../rollout/reasons';
import { hasEnded, isFrozen, UNTOUCHED, type FrozenRollout, type Rollout } from '../rollout/record';
import type { Report } from '../rollout/run';
import { mandateOf, type Situation } from '../rollout/situation';
import { bystanderView, participantView, type Part } from './application-view';
import type { ApplicationView, RolloutView, SetView, WaveView } from './view';

type Layout = Pick<SetView, 'waves' | 'leftOut' | 'newcomers'>;

/** `trouble` is why the backend's last pass over the set failed, if it did. */
export function viewOf(situation: Situation, report: Report | undefined, trouble?: string): SetView | undefined {
  const { set, parsed, plan, latest, paused } = situation;
  if (!set) return undefined;
  const running = isFrozen(latest) && !hasEnded(latest) ? latest : undefined;
  const standing = standingOf(situation);
  const notices = parsed.managed && set.rollingSync ? [rollingSyncDiagnostic()] : [];
  const diagnostics = [...notices, ...parsed.diagnostics, ...(plan?.diagnostics ?? [])];
  const layout = running ? frozenLayout(situation, running, report) : plannedLayout(situation);
  return {
    namespace: set.namespace,
    name: set.name,
    managed: parsed.managed,
    paused,
    phase: standing.phase,
    reason: trouble === undefined ? standing.reason : reason('BackendError', trouble),
    rollout: latest && rolloutView(latest),
    newerChange: running !== undefined && (report?.newerChange === true || layout.newcomers.length > 0),
    ...layout,
    diagnostics: diagnostics.map(({ severity, code, message }) => ({ severity, code, message })),
  };
}

function standingOf(situation: Situation): Pick<SetView, 'phase' | 'reason'> {
  const { latest, parsed, paused, scope } = situation;
  const mandate = mandateOf(situation);
  if (mandate.is === 'withdrawn') {
    const isObserved = parsed.managed && mandate.reason.code !== 'SetDeleted';
    return { phase: isObserved ? 'Observing' : 'Unmanaged', reason: mandate.reason };
  }
  if (latest && !hasEnded(latest)) return latest;
  if (mandate.is === 'invalid') return { phase: 'Invalid', reason: mandate.reason };
  if (paused) return { phase: 'Paused', reason: reason('Paused', scope) };
  const isEmpty = mandate.plan.waves.every(({ placements }) => placements.length === 0);
  return latest ?? { phase: 'Idle', reason: reason(isEmpty ? 'NoApplications' : 'Starting') };
}

function rolloutView({ name, number, phase, reason, trigger, startedAt, endedAt, plan }: Rollout): RolloutView {
  return {
    name,
    number,
    phase,
    reason,
    trigger,
    startedAt: new Date(startedAt).toISOString(),
    endedAt: endedAt === undefined ? undefined : new Date(endedAt).toISOString(),
    pins: (plan?.pins ?? []).map(({ repoURL, chart, targetRevision, revision }) => ({
      repoURL,
      chart,
      targetRevision,
      revision,
    })),
  };
}

function partsOf(rollout: FrozenRollout, report?: Report): Map<string, Part> {
  return new Map(
    rollout.plan.members.map((frozen, index) => [
      frozen.uid,
      { rollout, frozen, progress: rollout.progress[index] ?? UNTOUCHED, note: report?.notes.get(frozen.uid) },
    ]),
  );
}

function frozenLayout({ members, plan }: Situation, rollout: FrozenRollout, report?: Report): Layout {
  const memoryOf = remember(rollout);
  const parts = partsOf(rollout, report);
  const applications = rollout.plan.waves.map((): ApplicationView[] => []);
  const leftOut: ApplicationView[] = [];
  for (const part of parts.values()) {
    const { uid, name, wave, placedBy } = part.frozen;
    const member = members.get(uid);
    if (wave !== undefined) applications[wave]?.push(participantView(part, member, member && memoryOf(member)));
    else if (member) leftOut.push(bystanderView(member, placedBy, memoryOf(member), reason('LeftOut', name)));
  }

  const newcomers: ApplicationView[] = [];
  const addIfNew = (
    { member: { uid }, placedBy }: Placement,
    to: ApplicationView[],
    code: 'NextRollout' | 'LeftOut',
  ): void => {
    const member = parts.has(uid) ? undefined : members.get(uid);
    if (member) to.push(bystanderView(member, placedBy, memoryOf(member), reason(code, member.name)));
  };
  for (const { placements } of plan?.waves ?? [])
    for (const placement of placements) addIfNew(placement, newcomers, 'NextRollout');
  for (const placement of plan?.leftOut ?? []) addIfNew(placement, leftOut, 'LeftOut');

  const waves = rollout.plan.waves.map((settings, index) => {
    const state = index < rollout.wave ? 'passed' : index === rollout.wave ? 'running' : 'pending';
    return waveView(settings, applications[index] ?? [], state);
  });
  return { waves, leftOut: leftOut.sort(byName), newcomers };
}

/** Today's plan, with what the latest rollout did to each member, unless another is being prepared. */
function plannedLayout(situation: Situation): Layout {
  const { plan, members, latest, basis } = situation;
  const memoryOf = remember(basis);
  const isOurs = mandateOf(situation).is !== 'withdrawn';
  const parts = isOurs && isFrozen(latest) ? partsOf(latest) : new Map<string, Part>();
  const isPreparing = isOurs && latest !== undefined && !hasEnded(latest);

  const viewOfPlaced = (member: Member, placedBy: string): ApplicationView => {
    const part = parts.get(member.uid);
    if (part?.frozen.wave !== undefined) return { ...participantView(part, member, memoryOf(member)), placedBy };
    const view = bystanderView(member, placedBy, memoryOf(member));
    if (isPreparing) return { ...view, state: 'pending', reason: latest.reason };
    const failure = isOurs ? latest?.messages.find(({ application }) => application === member.name) : undefined;
    return failure ? { ...view, state: 'failed', reason: { code: failure.code, message: failure.message } } : view;
  };
  const live = ({ member }: Placement): Member => members.get(member.uid) ?? member;

  const waves = (plan?.waves ?? []).map((wave) => {
    const applications = wave.placements.map((placement) => viewOfPlaced(live(placement), placement.placedBy));
    return waveView(wave, applications, isPreparing ? 'pending' : stateAfterwards(applications));
  });
  const leftOut = (plan?.leftOut ?? []).map((placement) => {
    const member = live(placement);
    return bystanderView(member, placement.placedBy, memoryOf(member), reason('LeftOut', member.name));
  });
  return { waves, leftOut, newcomers: [] };
}

function stateAfterwards(applications: readonly ApplicationView[]): WaveView['state'] {
  const involved = applications.filter(({ state }) => state !== 'idle');
  if (involved.length === 0) return 'idle';
  if (involved.every(({ state }) => state === 'passed')) return 'passed';
  return involved.some(({ state, synced }) => state === 'passed' || synced) ? 'stopped' : 'pending';
}

function waveView(settings: WaveSettings, applications: ApplicationView[], state: WaveView['state']): WaveView {
  const { name, weight, maxParallel, waitFor } = settings;
  const hasFailed = applications.some((application) => application.state === 'failed');
  return { name, weight, maxParallel, waitFor, state: hasFailed ? 'failed' : state, applications };
}
