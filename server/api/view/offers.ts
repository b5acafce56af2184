import type { ActionName } from '../../contract/commands';
import type { SetView, WaveView } from '../../contract/set-view';
import {
  isApproved,
  kindOf,
  objectionToApproval,
  objectionToOpening,
  objectionToRejection,
  objectionToRepeating,
  objectionToRetry,
  objectionToRollback,
  objectionToSkip,
  objectionToSteering,
  skipOpensRollout,
} from '../../engine/commands/objections';
import { objectionToPromotion, wavesOf } from '../../engine/commands/wave-commands';
import { askedOf } from '../../engine/gates/objections';
import { isStopped } from '../../engine/model/pause';
import {
  hasEnded,
  isFrozen,
  isIntervention,
  type FrozenRollout,
  type Progress,
  type Rollout,
} from '../../engine/model/rollout';
import type { Snapshot } from '../../engine/model/snapshot';
import { isWave, isWavePaused, pinOfWave, type StoppedWave } from '../../engine/model/stops';
import { rollbackTarget } from '../../engine/rollback/request';
import { namesFailure } from './advice';

export function offered(actions: Partial<Record<ActionName, boolean>>): ActionName[] {
  return (Object.keys(actions) as ActionName[]).filter((action) => actions[action]);
}

export function setOffers(snapshot: Snapshot): ActionName[] {
  const { latest } = snapshot;
  const paused = isStopped(snapshot);
  const target = rollbackTarget(snapshot);
  return offered({
    start: !objectionToOpening(snapshot),
    approve: isFrozen(latest) && isApprovable(latest),
    reject: latest !== undefined && !objectionToRejection(latest),
    pause: !paused && !objectionToSteering(snapshot),
    resume: paused && mayResume(snapshot),
    abort: latest !== undefined && !hasEnded(latest),
    retry: latest !== undefined && !objectionToRetry(snapshot, latest),
    rollback: target !== undefined && !objectionToRollback(snapshot, target),
  });
}

function isApprovable(rollout: FrozenRollout): boolean {
  return (
    askedOf(rollout) !== undefined ||
    (!objectionToApproval(rollout, rollout.wave) && !isApproved(rollout, rollout.wave))
  );
}

/** For an open one. */
export function rolloutOffers(snapshot: Snapshot, rollout: FrozenRollout): ActionName[] {
  return offered({
    approve: isApprovable(rollout),
    reject: !objectionToRejection(rollout),
    abort: true,
    rollback: !objectionToRollback(snapshot, rollout),
  });
}

/** A lane that is paused only for the sake of another has nothing of its own to lift. */
function mayResume({ pausedBy, stops: { pausedLanes }, lane, parsed }: Snapshot): boolean {
  const isWholeSet = !parsed.config?.policy.lanes;
  return pausedBy !== undefined || pausedLanes.includes(lane) || (isWholeSet && pausedLanes.length > 0);
}

export function waveOffers(snapshot: Snapshot): (wave: WaveView) => ActionName[] {
  const maySteer = !objectionToSteering(snapshot);
  const today = wavesOf(snapshot);
  // A stop on a wave of all lanes is not one lane's to lift.
  const mayLift = (stops: readonly StoppedWave[], wave: WaveView): boolean =>
    !snapshot.parsed.config?.policy.lanes || !stops.some((stop) => stop.lane === undefined && isWave(stop, wave));
  const { pausedWaves, pinnedWaves } = snapshot.stops;
  return (shown) => {
    const wave = today.find(({ weight }) => weight === shown.weight);
    const isPaused = isWavePaused(snapshot, shown);
    return offered({
      promote: wave !== undefined && !objectionToPromotion(snapshot, wave),
      pause: maySteer && !isPaused,
      resume: isPaused && mayLift(pausedWaves, shown),
      release: pinOfWave(snapshot, shown) !== undefined && mayLift(pinnedWaves, shown),
    });
  };
}

/** Returns the function that gives a member's offers. `progress` is its part in the waves of `rollout`. */
export function memberOffers(
  snapshot: Snapshot,
): (name: string, progress?: Progress, rollout?: Rollout) => ActionName[] {
  const { latest, held } = snapshot;
  const maySteer = !objectionToSteering(snapshot);
  const mayOpen = !objectionToRepeating(snapshot, kindOf(latest));
  // There are four answers, which thousands of views share.
  const both = (skip: boolean): Record<'held' | 'free', ActionName[]> => ({
    held: offered({ skip, release: true }),
    free: offered({ skip, hold: maySteer }),
  });
  const [withSkip, withoutSkip] = [both(true), both(false)];
  return (name, progress, rollout = latest) => {
    const maySkip =
      rollout !== undefined &&
      !objectionToSkip(rollout, name, progress) &&
      ((mayOpen && rollout === latest) || !skipOpensRollout(rollout, progress));
    return (maySkip ? withSkip : withoutSkip)[held.has(name) ? 'held' : 'free'];
  };
}

/** The one action that ends the wait that the set's reason names. Where there are two, the one that changes less. */
export function resolutionOf(
  snapshot: Snapshot,
  { phase, reason, offers }: Pick<SetView, 'phase' | 'reason' | 'offers'>,
): SetView['resolution'] {
  const { latest, held, members, pinOf } = snapshot;
  if (phase === 'Failed' && isIntervention(latest) && offers.includes('retry')) return { action: 'retry' };
  if (offers.includes('resume')) return { action: 'resume' };
  if (reason.code === 'AwaitingStart') return { action: 'start' };
  if (reason.code === 'WavePaused') return { action: 'resume', wave: latest?.plan?.waves[latest.wave]?.weight };
  if (offers.includes('approve') && isFrozen(latest)) {
    const accept = askedOf(latest)?.accept;
    const wave = latest.plan.waves[latest.wave]?.weight;
    if (accept !== undefined || reason.code === 'AwaitingApproval') return { action: 'approve', wave, accept };
  }
  if (reason.code === 'SyncedByOthers') return { action: 'skip', application: reason.about };
  if (reason.code === 'NothingProved') {
    if (held.has(reason.about ?? '')) return { action: 'release', application: reason.about };
    const member = [...members.values()].find(({ name }) => name === reason.about);
    const pin = member && pinOf?.(member);
    if (pin) return { action: 'release', wave: pin.weight };
    if (offers.includes('retry')) return { action: 'retry' };
    if (!namesFailure(snapshot, reason)) return { action: 'skip', application: reason.about };
    return offers.includes('start') ? { action: 'start' } : undefined;
  }
  // To send the same change again would not mend what it did.
  if (phase === 'Failed' && isVerdictOnChange(latest))
    return offers.includes('rollback') ? { action: 'rollback' } : undefined;
  const hasStopped = phase === 'Failed' || ['AbortedBy', 'Incomplete'].includes(reason.code);
  return hasStopped && offers.includes('retry') ? { action: 'retry' } : undefined;
}

/** It was deployed, and then found bad. */
function isVerdictOnChange(rollout: Rollout | undefined): boolean {
  const { reason, checks = [] } = rollout ?? {};
  if (reason?.code === 'CheckFailed') return checks.some(({ when, state }) => when === 'after' && state === 'failed');
  return reason?.code === 'DegradedInBake' || reason?.code === 'StayedDegraded';
}
