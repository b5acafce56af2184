import type { Member } from '../argocd/member';
import type { Agenda } from './agenda';
import type { Gates } from './gates';
import type { Situation } from './situation';
import type { Timeouts } from './timeouts';

/** What the judging of any wave needs, during one step. */
export interface Bench {
  agenda: Agenda;
  situation: Situation;
  timeouts: Timeouts;
  gates: Gates;
  isDeferred: (member: Member) => boolean;
  rolloutName: string;
  /** Whether a commit may supersede the rollout. */
  givesWay: boolean;
}
