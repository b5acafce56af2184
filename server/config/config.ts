export const SYNCSET_ANNOTATION = 'argocd-waves.io/syncset';
export const POLICY_ANNOTATION = 'argocd-waves.io/policy';

export type WaitFor = 'applied' | 'synced' | 'healthy';

export interface Diagnostic {
  severity: 'error' | 'warning' | 'info';
  code: string;
  /** Whole in itself: it repeats the place, if there is one. */
  message: string;
  annotation?: string;
  line?: number;
  column?: number;
  /** The Applications that the message names. */
  applications?: string[];
}

/** Where something was written. Lines and columns count from 1, within the annotation's value. */
export interface Place {
  annotation: string;
  line: number;
  column: number;
}

export type Amount = { count: number } | { percent: number };

/** What a rule may say about its wave, and the policy about every wave. */
export interface WaveOptions {
  maxParallel?: Amount;
  waitFor?: WaitFor;
  /** Milliseconds. */
  timeout?: number;
  approval?: boolean;
}

export const OPERATORS = ['In', 'NotIn', 'Exists', 'DoesNotExist', 'Gt', 'Lt'] as const;

/** One condition on a label. Every way to write a selector comes down to a list of these. */
export interface Requirement {
  key: string;
  operator: (typeof OPERATORS)[number];
  values: string[];
}

export interface Rule extends WaveOptions {
  /** Its position in the list, from 1. */
  position: number;
  place: Place;
  weight: number;
  name?: string;
  /** A valid RE2 pattern. */
  matches?: string;
  requirements: Requirement[];
}

export interface Policy extends WaveOptions {
  mode: 'auto' | 'manual' | 'observe';
  unmatched?: number | 'never';
  /** Unset leaves it to each Application's `automated.prune`. */
  prune?: boolean;
  onNewChange: 'finish' | 'restart';
}

export interface Config {
  rules: Rule[];
  policy: Policy;
}

/** What a set's annotations say. A managed set without a `config` has errors among its diagnostics. */
export interface ParsedConfig {
  managed: boolean;
  config?: Config;
  diagnostics: Diagnostic[];
}
