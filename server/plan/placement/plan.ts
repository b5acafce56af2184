import type { Member } from '../../argocd/application/member';
import type { Clusters } from '../../argocd/clusters';
import { memoised } from '../../common/memo';
import type { Approvers, Check, Diagnostic, WaitFor } from '../../config/config';

export interface Placement {
  member: Member;
  /** What put it there, for people: `rule 2 (prod)`, `its sync-wave annotation`, `no match found`. */
  placedBy: string;
  /** Nothing says where it goes: no rule, no `unmatched` and no sync-wave. */
  isDefault?: true;
}

export interface WaveSettings {
  name: string;
  weight: number;
  /** A count: a percentage is already resolved against the wave's size. */
  maxParallel: number;
  waitFor: WaitFor;
  /** Milliseconds. */
  timeout: number;
  /** Milliseconds. Absent for the default. */
  degradedTimeout?: number;
  approval: boolean;
  /** Absent if one approval by anyone with the rights will do. */
  approvers?: Approvers;
  /** A count, like `maxParallel`. */
  maxFailures: number;
  /** Milliseconds. A wave that bakes has `waitFor: 'healthy'`. */
  bake: number;
  before: Check[];
  after: Check[];
  /** It may be empty without holding the later waves. */
  optional?: boolean;
}

export interface Wave extends WaveSettings {
  /** By name. Empty if the wave's rules match nothing. */
  placements: Placement[];
}

/** Which Application goes in which wave. With an error among its diagnostics it starts nothing. */
export interface Plan {
  waves: Wave[];
  leftOut: Placement[];
  /** The UIDs of the members whose first matching rule has `maxTargets`. Each rollout places them anew. */
  candidates: ReadonlySet<string>;
  /** Doubtful candidates of a cap that took no member known to change, and did not take all of these. */
  undecided: Member[];
  diagnostics: Diagnostic[];
  /** Under `lanes`: each lane's own plan. This one then has all their placements, and is only shown. */
  lanes?: ReadonlyMap<string, Plan>;
  /** In a lane's plan: the weights of the waves that have Applications in any lane. */
  filledInScope?: ReadonlySet<number>;
}

/** What a rollout knows of a candidate when it fills the caps. */
export interface Prospect {
  /** A cap takes them in this order. The first three count as changing, and the next two only fill spare places. */
  is: 'failed' | 'unproved' | 'changing' | 'doubtful' | 'setAside' | 'unchanged';
  /** No capped rule of a lower weight takes it. Infinity keeps it from them all; otherwise its last rule may. */
  floor?: number;
}

/** What a plan depends on besides the annotations and the members. */
export interface Setting {
  /** Absent if cluster Secrets are not read, which is an error for whatever selects clusters. */
  clusters?: Clusters;
  /** The names that the operator has given. Absent where they are not known, and then not checked. */
  endpoints?: ReadonlySet<string>;
  /** Whether an endpoint is meant for a project, as named in this namespace. Without it, all are. */
  mayUse?: (endpoint: string, namespace: string, project: string | undefined) => boolean;
  /** Without it every member counts as changing. */
  prospectOf?: (member: Member) => Prospect;
}

/** By UID. A plan changes only with its inputs, and is then another object. */
export const wavesByMember = memoised(
  ({ waves }: Plan): ReadonlyMap<string, Wave> =>
    new Map(waves.flatMap((wave) => wave.placements.map(({ member }) => [member.uid, wave]))),
);
