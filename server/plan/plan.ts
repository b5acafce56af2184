import type { Member } from '../argocd/member';
import type { Diagnostic, WaitFor } from '../config/config';

export interface Placement {
  member: Member;
  /** What put it there, for people: `rule 2 (prod)`, `its sync-wave annotation`, `no match found`. */
  placedBy: string;
}

export interface WaveSettings {
  name: string;
  weight: number;
  /** A count: a percentage is already resolved against the wave's size. */
  maxParallel: number;
  waitFor: WaitFor;
  /** Milliseconds. */
  timeout: number;
  approval: boolean;
}

export interface Wave extends WaveSettings {
  /** By name. Empty if the wave's rules match nothing. */
  placements: Placement[];
}

/** Which Application goes in which wave. With an error among its diagnostics it starts nothing. */
export interface Plan {
  waves: Wave[];
  leftOut: Placement[];
  diagnostics: Diagnostic[];
}
