import { memoised } from '../../common/memo';
import type { InFlightView, RolloutView, WaveView } from '../../contract/set-view';
import { countsOf, listedSets } from '../../engine/model/counts';
import { shownPins } from '../../engine/model/pins';
import { runningIn } from '../../engine/model/records';
import { isCatchUp, isFrozen, type FrozenRollout, type Rollout } from '../../engine/model/rollout';
import type { Snapshot } from '../../engine/model/snapshot';
import { findAheadOf } from '../../engine/queue/order';
import { countsView } from '../../store/history';
import { approvalsIn } from './approvals';
import { resolutionOf, rolloutOffers } from './offers';

/** An open rollout is shown twice in each view. */
const countsIn = memoised((rollout: FrozenRollout) => countsView(countsOf(rollout)));

export function rolloutView(rollout: Rollout, lane: string): RolloutView {
  const { name, number, phase, reason, trigger, startedAt, endedAt, plan } = rollout;
  return {
    name,
    number,
    phase,
    reason,
    trigger,
    undoes: plan?.undoes,
    catchesUp: isCatchUp(rollout) || undefined,
    promotes: rollout.request?.wave,
    lane: lane || undefined,
    sets: plan && listedSets(plan),
    startedAt: new Date(startedAt).toISOString(),
    endedAt: endedAt === undefined ? undefined : new Date(endedAt).toISOString(),
    pins: shownPins(plan?.pins ?? []).map(({ repoURL, chart, targetRevision, revision }) => ({
      repoURL,
      chart,
      targetRevision,
      revision,
    })),
    counts: isFrozen(rollout) ? countsIn(rollout) : undefined,
  };
}

export function inFlightViews(snapshot: Snapshot, shown: readonly WaveView[]): InFlightView[] {
  return runningIn(snapshot)
    .sort((a, b) => a.number - b.number)
    .map((rollout) => {
      const { plan, wave, phase, reason } = rollout;
      const { weight } = plan.waves[wave] ?? {};
      const offers = rolloutOffers(snapshot, rollout);
      return {
        ...rolloutView(rollout, snapshot.lane),
        wave: weight,
        isQueued: findAheadOf(snapshot, rollout) !== undefined,
        ...approvalsIn(rollout),
        restarts: plan.onNewChange === 'restart' || undefined,
        newerFailure: findNewerFailure(snapshot, rollout),
        hasOtherWaves: hasOtherWaves(shown, rollout),
        offers,
        resolution: resolutionOf({ ...snapshot, latest: rollout }, { phase, reason, offers }),
      };
    });
}

function findNewerFailure({ basis }: Snapshot, rollout: FrozenRollout): string | undefined {
  if (!basis || basis.uid === rollout.uid || isCatchUp(rollout)) return undefined;
  return basis.phase === 'Failed' ? basis.name : basis.plan.undoes;
}

function hasOtherWaves(shown: readonly WaveView[], { plan, wave }: FrozenRollout): boolean {
  const there = shown.find(({ weight }) => weight === plan.waves[wave]?.weight)?.applications ?? [];
  const own = plan.members.filter((frozen) => frozen.wave === wave);
  if (own.every(({ name }, index) => name === there[index]?.name)) return false;
  const names = new Set(there.map(({ name }) => name));
  return own.some(({ name }) => !names.has(name));
}
