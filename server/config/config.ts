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

export interface Policy {
  mode: 'auto' | 'observe';
  unmatched?: number | 'never';
  /** Unset leaves it to each Application's `automated.prune`. */
  prune?: boolean;
  onNewChange: 'finish' | 'restart';
}

export interface Config {
  policy: Policy;
}

/** What a set's annotations say. A managed set without a `config` has errors among its diagnostics. */
export interface ParsedConfig {
  managed: boolean;
  config?: Config;
  diagnostics: Diagnostic[];
}
