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
  /** In a group, the set whose annotations it is about. */
  set?: string;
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

/** Durations are in milliseconds. */
interface CheckTerms {
  /** One of the names in the backend's configuration. */
  endpoint: string;
  interval: number;
  /** The longest that it may go without an answer that passes or fails. */
  timeout: number;
  /** How many failed answers it may carry. */
  failureLimit: number;
}

export type Check = CheckTerms &
  ({ kind: 'webhook' } | { kind: 'prometheus'; query: string; min?: number; max?: number });

/** That many different people, each in one of the groups. Without groups, any will do. */
export interface Approvers {
  groups: string[];
  count: number;
}

/** What a rule may say about its wave, and the policy about every wave. */
export interface WaveOptions {
  maxParallel?: Amount;
  waitFor?: WaitFor;
  /** Milliseconds. */
  timeout?: number;
  /** Milliseconds. */
  degradedTimeout?: number;
  approval?: boolean | Approvers;
  maxFailures?: Amount;
  /** Milliseconds. */
  bake?: number;
  before?: Check[];
  after?: Check[];
}

export const OPERATORS = ['In', 'NotIn', 'Exists', 'DoesNotExist', 'Gt', 'Lt'] as const;

/** One condition on a label. Every way to write a selector comes down to a list of these. */
export interface Requirement {
  key: string;
  operator: (typeof OPERATORS)[number];
  values: string[];
}

/** Conditions on an Application's labels, and on those of its destination cluster. All must hold. */
export interface Selection {
  requirements: Requirement[];
  clusters?: Requirement[];
}

export interface Rule extends WaveOptions, Selection {
  /** Its position in the list, from 1. */
  position: number;
  place: Place;
  weight: number;
  name?: string;
  /** A valid RE2 pattern. */
  matches?: string;
  maxTargets?: Amount;
  /** A label key. */
  spreadBy?: string;
  /** Its wave may be empty without holding the later ones. */
  optional?: boolean;
}

export interface Policy extends WaveOptions {
  mode: 'auto' | 'manual' | 'observe';
  unmatched?: number | 'never';
  /** Unset leaves it to each Application's `automated.prune`. */
  prune?: boolean;
  /** Unset leaves it to each Application's `automated.selfHeal`. */
  selfHeal?: boolean;
  /** Unset means `prove`. */
  newHooks?: 'prove' | 'ignore';
  onFailure: 'stop' | 'rollback';
  onNewChange: 'finish' | 'restart';
  /** Unset means `allAtOnce`. */
  deletion?: 'allAtOnce' | 'reverse';
  defer?: Selection;
  /** Names of endpoints. */
  notify?: string[];
  /** `sets` is how many its first rollout waits for. */
  group?: { name: string; sets?: number };
  dependsOn?: DependsOn[];
  /** `maxParallel` counts the syncs of all lanes together. */
  lanes?: { by: Per; maxParallel?: number };
}

/** What an Application shares with the others of its lane, or with those of another set that it waits for. */
export type Per = 'cluster' | { label: string };

/** Without `per`, the whole set is waited for. */
export interface DependsOn {
  set: string;
  per?: Per;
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
  /** The group that it names, even if something else is wrong, and the policy's fields that it gives itself. */
  grouping?: { name: string; stated: string[] };
}
