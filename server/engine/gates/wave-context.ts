import type { Member } from '../../argocd/application/member';
import type { Snapshot } from '../model/snapshot';
import type { StepOutput } from '../model/step-output';
import type { Timeouts } from '../sync/timeouts';
import type { Gates } from './gates';

/** What the judging of any wave needs, during one step. */
export interface WaveContext {
  output: StepOutput;
  snapshot: Snapshot;
  timeouts: Timeouts;
  gates: Gates;
  isDeferred: (member: Member) => boolean;
  rolloutName: string;
  /** Whether a commit may supersede the rollout. */
  givesWay: boolean;
}
