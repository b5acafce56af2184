import type { Member } from '../../argocd/application/member';
import { fingerprint } from '../../argocd/fingerprint';
import { memoised } from '../../common/memo';
import { byName } from '../../common/text';
import { reason, type Reason } from '../../contract/reasons';
import type { ApplicationView, SetView, WaveView } from '../../contract/set-view';
import { isApproved } from '../../engine/commands/objections';
import { asCapped } from '../../engine/memory/caps';
import { basisOf } from '../../engine/memory/inheritance';
import { managementOf } from '../../engine/model/management';
import { outcomesOf, type WaveOutcome } from '../../engine/model/outcome';
import { entryIn } from '../../engine/model/plan-index';
import { runningIn } from '../../engine/model/records';
import {
  hasEnded,
  isCatchUp,
  isFrozen,
  isIntervention,
  isPromotion,
  isRelease,
  reasonIn,
  UNTOUCHED,
  type FrozenMember,
  type FrozenRollout,
} from '../../engine/model/rollout';
import type { Snapshot } from '../../engine/model/snapshot';
import { isDue } from '../../engine/queue/order';
import type { Report } from '../../engine/run/run';
import type { Placement, Plan, WaveSettings } from '../../plan/placement/plan';
import { ApplicationViews, type Part } from './application-view';
import { approvedByIn } from './approvals';
import { gatesOf, idleChecks } from './check-view';

export type Layout = Pick<SetView, 'waves' | 'leftOut' | 'newcomers' | 'streams'>;

function partAt(rollout: FrozenRollout, frozen: FrozenMember, place: number, report?: Report): Part {
  return { rollout, frozen, progress: rollout.progress[place] ?? UNTOUCHED, note: report?.notes.get(frozen.uid) };
}

/** A namesake of a member has no part. */
function partOf(
  rollout: FrozenRollout,
  { name, uid }: Pick<Member, 'name' | 'uid'>,
  report?: Report,
): Part | undefined {
  const entry = entryIn(rollout, name);
  return entry?.frozen.uid === uid ? { rollout, ...entry, note: report?.notes.get(uid) } : undefined;
}

/** Its part in the catch-up that is its memory, if one is. */
function catchUpOf(
  snapshot: Snapshot,
  member: Pick<Member, 'name' | 'uid' | 'set'>,
  report?: Report,
): Part | undefined {
  const basis = snapshot.others.length > 0 ? basisOf(snapshot, member) : undefined;
  const catchUp = snapshot.others.find((other) => other === basis && isCatchUp(other));
  return catchUp && partOf(catchUp, member, report);
}

/** The waves of the newest frozen rollout. Where it only queues, they are as the older one that is there has them. */
export function frozenLayout(snapshot: Snapshot, rollout: FrozenRollout, report?: Report): Layout {
  const { members, plan } = snapshot;
  const views = new ApplicationViews(snapshot);
  const older = runningIn(snapshot).filter((other) => other.number < rollout.number && !isCatchUp(other));
  const ahead = new Map<number | undefined, FrozenRollout>();
  const applications = rollout.plan.waves.map((): ApplicationView[] => []);
  const leftOut: ApplicationView[] = [];
  rollout.plan.members.forEach((frozen, place) => {
    const holder = frozen.queued && older.find((other) => isDue(other, frozen.name));
    if (holder && !ahead.has(frozen.wave)) ahead.set(frozen.wave, holder);
    const theirs = catchUpOf(snapshot, frozen, report) ?? (holder && partOf(holder, frozen, report));
    const part = theirs ?? partAt(rollout, frozen, place, report);
    const { uid, wave, placedBy } = frozen;
    const member = members.get(uid);
    if (wave === undefined) {
      if (member) leftOut.push(views.bystander(member, placedBy, whyLeftOut(plan, member)));
    } else if (member || part.progress.state !== 'unaffected') {
      applications[wave]?.push(views.participant(part));
    }
  });

  const newcomers: ApplicationView[] = [];
  const addIfNew = (placement: Placement, to: ApplicationView[], code: 'NextRollout' | 'LeftOut'): void => {
    const member = members.get(placement.member.uid);
    if (!member) return;
    const part = catchUpOf(snapshot, member, report);
    const home =
      applications[rollout.plan.waves.findIndex(({ weight }) => weight === part?.rollout.plan.waves[0]?.weight)];
    if (part) (home ?? to).push(views.participant(part));
    else to.push(views.bystander(member, placement.placedBy, views.whyWaiting(member) ?? reason(code, member.name)));
  };
  const unknown = plan && unknownTo(plan)(rollout.plan.members);
  for (const placement of unknown?.placed ?? []) addIfNew(placement, newcomers, 'NextRollout');
  for (const placement of unknown?.leftOut ?? []) addIfNew(placement, leftOut, 'LeftOut');

  const waves = rollout.plan.waves.map((settings, index) => {
    const holder = ahead.get(index);
    const view = waveIn(holder ?? rollout, settings, applications[index] ?? []);
    return holder ? { ...view, rollout: holder.name } : view;
  });
  return layoutOf(views, waves, leftOut.sort(byName), newcomers);
}

/** What today's plan has, and a frozen one has not. Both outlast many views. */
const unknownTo = memoised(({ waves, leftOut }: Plan) =>
  memoised((frozen: readonly FrozenMember[]) => {
    const known = new Set(frozen.map(({ uid }) => uid));
    const isNew = ({ member }: Placement): boolean => !known.has(member.uid);
    return { placed: waves.flatMap(({ placements }) => placements.filter(isNew)), leftOut: leftOut.filter(isNew) };
  }),
);

function waveIn(rollout: FrozenRollout, settings: WaveSettings, applications: ApplicationView[]): WaveView {
  const index = rollout.plan.waves.findIndex(({ weight }) => weight === settings.weight);
  const moving = rollout.phase === 'Running' || rollout.phase === 'RollingBack' ? 'running' : 'waiting';
  const present = hasEnded(rollout) ? 'stopped' : moving;
  const state = index === rollout.wave ? present : index < rollout.wave && index >= 0 ? 'passed' : 'pending';
  const isSpared = isIntervention(rollout) && applications.every((application) => application.state === 'idle');
  const view = waveView(settings, applications, isSpared ? 'idle' : state);
  return withGates(withOutcome(view, outcomesIn(rollout)[index]), settings, rollout);
}

const outcomesIn = memoised((rollout: FrozenRollout) => outcomesOf(rollout));

/** Today's plan, with what the latest rollout did to each member, unless another is being prepared. */
export function plannedLayout(snapshot: Snapshot, awaitsStart: boolean, report?: Report): Layout {
  const { members, latest } = snapshot;
  const views = new ApplicationViews(snapshot);
  // While a change waits for a start, the last success says nothing of it.
  const isOutdated = managementOf(snapshot).is === 'unmanaged' || (awaitsStart && isRelease(latest));
  const shown = isOutdated ? undefined : latest;
  const isReturn = shown?.trigger.code === 'Returned' && isRelease(shown);
  const capping = [isFrozen(shown) && !isReturn ? shown : [], snapshot.others.filter(isCatchUp)].flat();
  const plan = snapshot.plan && capping.reduce(asCapped, snapshot.plan);
  const isPreparing = shown !== undefined && !hasEnded(shown);

  const viewOfPlaced = (member: Member, placedBy: string): ApplicationView => {
    const part = catchUpOf(snapshot, member, report) ?? (isFrozen(shown) ? partOf(shown, member) : undefined);
    if (part?.frozen.wave !== undefined) return views.participant(part, placedBy);
    const view = views.bystander(member, placedBy, views.whyWaiting(member));
    if (isPreparing) return view.held ? view : Object.assign(view, { state: 'pending', reason: shown.reason });
    const failure = shown?.messages.find(({ application }) => application === member.name);
    return failure ? { ...view, state: 'failed', reason: reasonIn(failure) } : view;
  };
  const live = ({ member }: Placement): Member => members.get(member.uid) ?? member;

  const outcomes = isFrozen(shown) ? outcomesOf(shown) : [];
  const waves = (plan?.waves ?? []).map((wave) => {
    const applications = wave.placements.map((placement) => viewOfPlaced(live(placement), placement.placedBy));
    const view = waveView(wave, applications, isPreparing ? 'pending' : stateAfterwards(applications));
    // A promotion has passed no gate, and says nothing of how they stand.
    if (!isFrozen(shown) || isPromotion(shown)) return view;
    const outcome = outcomes[shown.plan.waves.findIndex(({ weight }) => weight === wave.weight)];
    // Today's rules may have filled a wave that was empty.
    const isFilled = outcome?.is === 'empty' && applications.length > 0;
    return withGates(withOutcome(view, isFilled ? undefined : outcome), wave, shown);
  });
  const leftOut = (plan?.leftOut ?? []).map((placement) =>
    views.bystander(live(placement), placement.placedBy, whyLeftOut(plan, placement.member)),
  );
  return layoutOf(views, waves, leftOut, []);
}

function layoutOf(
  views: ApplicationViews,
  waves: WaveView[],
  leftOut: ApplicationView[],
  newcomers: ApplicationView[],
): Layout {
  const withReleased = waves.map((wave) => ({ ...wave, released: views.releasedIn(wave.applications) }));
  return { waves: withReleased, leftOut, newcomers, streams: views.streams };
}

function whyLeftOut(plan: Plan | undefined, { uid, name }: Member): Reason {
  return reason(plan?.candidates.has(uid) ? 'OverCap' : 'LeftOut', name);
}

function stateAfterwards(applications: readonly ApplicationView[]): WaveView['state'] {
  const involved = applications.filter(({ state }) => !['idle', 'held', 'skipped', 'deferred', 'left'].includes(state));
  if (involved.length === 0) return 'idle';
  if (involved.every(({ state }) => state === 'passed' || state === 'failed')) return 'passed';
  return involved.some(({ state, synced }) => state === 'passed' || synced) ? 'stopped' : 'pending';
}

function waveView(settings: WaveSettings, applications: ApplicationView[], state: WaveView['state']): WaveView {
  const { name, weight, maxParallel, waitFor, maxFailures, bake } = settings;
  const failures = applications.filter((application) => application.state === 'failed').length;
  return {
    name,
    weight,
    maxParallel,
    waitFor,
    maxFailures,
    bakeSeconds: bake / 1000,
    state: failures > maxFailures ? 'failed' : state,
    behind: 0,
    released: [],
    approval: settings.approval ? 'required' : 'none',
    approvers: settings.approvers,
    offers: [],
    checks: idleChecks(settings),
    applications,
    hidden: 0,
  };
}

function withOutcome(view: WaveView, outcome: WaveOutcome | undefined): WaveView {
  if (!outcome) return view;
  return {
    ...view,
    behind: outcome.behind,
    state: outcome.is === 'passed' || view.state === 'failed' ? view.state : outcome.is,
  };
}

/** Answers are shown only beside the checks that they were given to, which may have been edited since. */
function withGates(view: WaveView, settings: WaveSettings, rollout: FrozenRollout): WaveView {
  const index = rollout.plan.waves.findIndex(({ weight }) => weight === view.weight);
  const frozen = rollout.plan.waves[index];
  const isSame = fingerprint([frozen?.before, frozen?.after]) === fingerprint([settings.before, settings.after]);
  const wave = isSame ? { ...view, ...gatesOf(rollout, index) } : view;
  if (rollout.checks.some((check) => check.wave === index && check.state === 'failed')) wave.state = 'failed';
  // Its members have passed, but it never did.
  else if (hasEnded(rollout) && index >= rollout.wave && wave.state === 'passed') wave.state = 'stopped';
  if (wave.approval === 'none') return wave;
  if (isApproved(rollout, index)) return { ...wave, approval: 'given', approvedBy: approvedByIn(rollout, index) };
  // A replica that does not lead has no notes, and the members then carry the rollout's own reason.
  const isAwaited = wave.applications.some((application) => application.reason?.code === 'AwaitingApproval');
  return isAwaited ? { ...wave, approval: 'awaited' } : wave;
}
