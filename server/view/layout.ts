import { byName } from '../argocd/identity';
import type { Member } from '../argocd/member';
import type { Placement, WaveSettings } from '../plan/plan';
import { reason } from '../rollout/reasons';
import { hasEnded, isFrozen, reasonIn, UNTOUCHED, type FrozenRollout } from '../rollout/record';
import type { Report } from '../rollout/run';
import { mandateOf, type Situation } from '../rollout/situation';
import { isApproved } from '../steering/objections';
import { ApplicationViews, type Part } from './application-view';
import type { ApplicationView, SetView, WaveView } from './view';

export type Layout = Pick<SetView, 'waves' | 'leftOut' | 'newcomers' | 'streams'>;

function partsOf(rollout: FrozenRollout, report?: Report): Map<string, Part> {
  return new Map(
    rollout.plan.members.map((frozen, index) => [
      frozen.uid,
      { rollout, frozen, progress: rollout.progress[index] ?? UNTOUCHED, note: report?.notes.get(frozen.uid) },
    ]),
  );
}

/** The waves of an open rollout. */
export function frozenLayout(situation: Situation, rollout: FrozenRollout, report?: Report): Layout {
  const { members, plan } = situation;
  const views = new ApplicationViews(situation);
  const parts = partsOf(rollout, report);
  const applications = rollout.plan.waves.map((): ApplicationView[] => []);
  const leftOut: ApplicationView[] = [];
  for (const part of parts.values()) {
    const { uid, name, wave, placedBy } = part.frozen;
    const member = members.get(uid);
    if (wave !== undefined) applications[wave]?.push(views.participant(part));
    else if (member) leftOut.push(views.bystander(member, placedBy, reason('LeftOut', name)));
  }

  const newcomers: ApplicationView[] = [];
  const addIfNew = (placement: Placement, to: ApplicationView[], code: 'NextRollout' | 'LeftOut'): void => {
    const member = parts.has(placement.member.uid) ? undefined : members.get(placement.member.uid);
    if (member) to.push(views.bystander(member, placement.placedBy, reason(code, member.name)));
  };
  for (const placement of plan?.waves.flatMap(({ placements }) => placements) ?? []) {
    addIfNew(placement, newcomers, 'NextRollout');
  }
  for (const placement of plan?.leftOut ?? []) addIfNew(placement, leftOut, 'LeftOut');

  const present = rollout.phase === 'Running' ? 'running' : 'waiting';
  const waves = rollout.plan.waves.map((settings, index) => {
    const state = index < rollout.wave ? 'passed' : index === rollout.wave ? present : 'pending';
    return withApproval(waveView(settings, applications[index] ?? [], state), rollout);
  });
  return { waves, leftOut: leftOut.sort(byName), newcomers, streams: views.streams };
}

/** Today's plan, with what the latest rollout did to each member, unless another is being prepared. */
export function plannedLayout(situation: Situation, awaitsStart: boolean): Layout {
  const { plan, members, latest } = situation;
  const views = new ApplicationViews(situation);
  // While a change waits for a start, the last success says nothing of it.
  const isOutdated = mandateOf(situation).is === 'withdrawn' || (awaitsStart && latest?.phase === 'Succeeded');
  const shown = isOutdated ? undefined : latest;
  const parts = isFrozen(shown) ? partsOf(shown) : new Map<string, Part>();
  const isPreparing = shown !== undefined && !hasEnded(shown);

  const viewOfPlaced = (member: Member, placedBy: string): ApplicationView => {
    const part = parts.get(member.uid);
    if (part?.frozen.wave !== undefined) return { ...views.participant(part), placedBy };
    const view = views.bystander(member, placedBy);
    if (isPreparing) return view.held ? view : { ...view, state: 'pending', reason: shown.reason };
    const failure = shown?.messages.find(({ application }) => application === member.name);
    return failure ? { ...view, state: 'failed', reason: reasonIn(failure) } : view;
  };
  const live = ({ member }: Placement): Member => members.get(member.uid) ?? member;

  const waves = (plan?.waves ?? []).map((wave) => {
    const applications = wave.placements.map((placement) => viewOfPlaced(live(placement), placement.placedBy));
    const view = waveView(wave, applications, isPreparing ? 'pending' : stateAfterwards(applications));
    return isFrozen(shown) ? withApproval(view, shown) : view;
  });
  const leftOut = (plan?.leftOut ?? []).map((placement) =>
    views.bystander(live(placement), placement.placedBy, reason('LeftOut', placement.member.name)),
  );
  return { waves, leftOut, newcomers: [], streams: views.streams };
}

function stateAfterwards(applications: readonly ApplicationView[]): WaveView['state'] {
  const involved = applications.filter(({ state }) => state !== 'idle' && state !== 'held' && state !== 'skipped');
  if (involved.length === 0) return 'idle';
  if (involved.every(({ state }) => state === 'passed')) return 'passed';
  return involved.some(({ state, synced }) => state === 'passed' || synced) ? 'stopped' : 'pending';
}

function waveView(settings: WaveSettings, applications: ApplicationView[], state: WaveView['state']): WaveView {
  const { name, weight, maxParallel, waitFor } = settings;
  const hasFailed = applications.some((application) => application.state === 'failed');
  const approval = settings.approval ? 'required' : 'none';
  return { name, weight, maxParallel, waitFor, state: hasFailed ? 'failed' : state, approval, applications, hidden: 0 };
}

function withApproval(wave: WaveView, rollout: FrozenRollout): WaveView {
  if (wave.approval === 'none') return wave;
  const index = rollout.plan.waves.findIndex(({ weight }) => weight === wave.weight);
  if (isApproved(rollout, index)) {
    const approvedBy = rollout.deeds.findLast((deed) => deed.wave === wave.weight)?.by;
    return { ...wave, approval: 'given', approvedBy };
  }
  // A replica that does not lead has no notes, and the members then carry the rollout's own reason.
  const isAwaited = wave.applications.some((application) => application.reason?.code === 'AwaitingApproval');
  return isAwaited ? { ...wave, approval: 'awaited' } : wave;
}
