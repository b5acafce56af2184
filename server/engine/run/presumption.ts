import { isDeployment, isRunning } from '../../argocd/application/operation';
import { reason, type Reason } from '../../contract/reasons';
import { runsIn, type WaveMembers } from '../gates/wave-members';
import type { StepOutput } from '../model/step-output';
import { isOwedSync, type Assessments, type LaterNeed } from '../sync/assess';
import type { MemberRun } from '../sync/member-run';
import { observe } from '../sync/observe';

/**
 * A member that is only presumed to be unchanged gets no sync, unless a later wave has something to sync. Then it must
 * have had the pins for sure, hooks included.
 */

/** Returns a function, because most waves have no member that would ask. */
export function needOfLater(output: StepOutput, later: readonly WaveMembers[]): () => LaterNeed {
  let found: LaterNeed | undefined;
  return () => (found ??= observeLaterWaves(output, later));
}

function observeLaterWaves(output: StepOutput, later: readonly WaveMembers[]): LaterNeed {
  let unknown: MemberRun | undefined;
  for (const run of runsIn(later)) {
    const { operation } = run.member;
    if (isOwedSync(run) || (isRunning(operation) && isDeployment(operation))) return { is: 'sync', run };
    const { is } = observe(output, run);
    if (is === 'unknown') unknown ??= run;
    else if (is !== 'same' && is !== 'presumed') return { is: 'sync', run };
  }
  return { is: unknown ? 'unknown' : 'nothing', run: unknown };
}

/** A later member can come to need a sync after all, as when it returns from a hold. */
export function findWrongPresumption(earlier: readonly WaveMembers[], assessments: Assessments): Reason | undefined {
  const presumed = runsIn(earlier).find(({ progress }) => progress.presumed);
  if (!presumed) return undefined;
  const needsSync = [...assessments.values()].some(
    (assessment) => assessment.is === 'ready' || assessment.reason.code === 'AwaitingApproval',
  );
  return needsSync ? reason('Presumed', presumed.member.name) : undefined;
}
