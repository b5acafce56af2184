import type { Member } from '../../argocd/application/member';
import type { Snapshot } from '../model/snapshot';
import type { StepOutput } from '../model/step-output';
import type { MemberRun } from '../sync/member-run';
import type { Timeouts } from '../sync/timeouts';
import type { Gates } from './gates';

/** What the judging of any wave needs, during one step. */
export interface WaveContext {
  output: StepOutput;
  snapshot: Snapshot;
  timeouts: Timeouts;
  gates: Gates;
  isDeferred: (member: Member) => boolean;
  /** The Applications that hold a slot for the lane's other rollouts. */
  busyElsewhere: readonly MemberRun[];
  rolloutName: string;
  /** Whether a commit may supersede the rollout. */
  givesWay: boolean;
}
