import { formatDuration } from '../../server/config/duration';
import { DEFAULT_DEGRADED_TIMEOUT, DEFAULT_TIMEOUT } from '../../server/plan/placement/settings';
import { code } from './markdown';

/** What the schemas cannot tell about a field. */
export interface Field {
  meaning: string;
  /** Only where the schema has no description of the value. */
  value?: string;
  /** Only where the schema has no default. */
  otherwise?: string;
  /** What each of the schema's words means. */
  choices?: Record<string, string>;
  /** A whole annotation, which a test parses. */
  example?: string;
}

const A_SELECTOR = 'a [selector](matching.md#selectors)';
const CHECKS = 'one [check](#checks), or a list of up to ten';

export const RULE_FIELDS: Record<string, Field> = {
  name: { meaning: "The wave's label.", otherwise: '`wave <weight>`' },
  optional: {
    meaning: 'Lets the later waves go on [while this one is empty](rollouts.md#an-empty-wave).',
    otherwise: '`false`',
  },
  weight: {
    meaning: 'The lowest goes first, and rules of equal weight form one wave. Give it on every rule or on none.',
    otherwise: "the rule's position, from 1",
  },
  matches: {
    meaning:
      'Takes Applications by name: `foobar` does not take `foobar-2`. It is no glob, so write `prod-.*` and not `prod-*`. ' +
      'Quote it if it starts with `[`. RE2 has no lookaround, so take exceptions with an earlier rule.',
    example: "- matches: shop-eu-main\n- matches: '[a-z]+-(dev|qa)'",
  },
  selector: {
    meaning: 'Takes Applications by their labels.',
    value: A_SELECTOR,
    example: '- selector: env in (dev,qa)\n- selector: { matchLabels: { env: prod } }',
  },
  matchExpressions: {
    meaning: 'Short for `selector: {matchExpressions: …}`.',
    value: 'a list of `{key, operator, values}`',
  },
  preference: {
    meaning:
      'The same as `selector`, so that a node affinity can be pasted, with its wrapper key or without. ' +
      'Unlike in the scheduler, the lowest weight goes first.',
    value: A_SELECTOR,
    example: `preferredDuringSchedulingIgnoredDuringExecution:
  - weight: 1
    preference:
      matchExpressions:
        - { key: region, operator: In, values: [eu] }`,
  },
  clusters: {
    meaning:
      'Takes Applications by the labels of [their destination cluster](matching.md#clusters). ' +
      'It is an error unless the backend [reads cluster Secrets](../install.md#cluster-secrets).',
    value: `a mapping whose \`selector\` is ${A_SELECTOR}`,
    example: '- clusters: { selector: env=staging }',
  },
  maxTargets: {
    meaning:
      'The rule takes only this many of [its candidates](matching.md#caps), and the others fall to later rules. ' +
      'A percentage is rounded down, to at least 1.',
    example: '- { name: canary, selector: env=prod, maxTargets: 2 }\n- { name: rest, selector: env=prod }',
  },
  spreadBy: {
    meaning:
      "With `maxTargets`, takes one candidate from each value of this label in turn. The label is the Application's, " +
      "else its cluster's.",
    example: '- { name: one per region, maxTargets: 3, spreadBy: region }\n- { name: rest }',
  },
};

export const WAVE_FIELDS: Record<string, Field> = {
  maxParallel: {
    meaning:
      'How many Applications may be under way at once, as a sliding window. ' +
      'A percentage is of the wave, rounded down to at least 1.',
    otherwise: '`100%`',
  },
  waitFor: {
    meaning: 'When an Application has passed. One that never gets there fails after `timeout`.',
    otherwise: '`healthy`',
    choices: {
      applied: 'Its sync has succeeded.',
      synced: 'Also, nothing differs.',
      healthy: 'Also, it is Healthy.',
    },
  },
  timeout: {
    meaning: 'How long an Application has [to pass](rollouts.md#passing-and-failing), from its turn.',
    otherwise: code(formatDuration(DEFAULT_TIMEOUT)),
  },
  degradedTimeout: {
    meaning:
      'How long an Application may be Degraded without a break, under `waitFor: healthy`. It is also how long a workload ' +
      'may take to get ready before [a newer change to it](rollouts.md#a-fix-does-not-wait) goes first.',
    otherwise: code(formatDuration(DEFAULT_DEGRADED_TIMEOUT)),
  },
  maxFailures: {
    meaning:
      'How many failed Applications the wave may carry. One more fails the rollout, as does any failed check. ' +
      'A percentage is of the wave, rounded down: `10%` of nine is 0.',
    otherwise: '`0`',
  },
  approval: {
    meaning:
      'Whether a person must [approve](../steering.md#approve) before the wave syncs. ' +
      'With `groups` and `count`, that many different people must, each in one of the groups.',
    value: 'true, false, or `{groups, count}` with up to 20 groups and a count of up to 10',
    example: 'approval: { groups: [sre], count: 2 }',
    otherwise: '`false`',
  },
  bake: {
    meaning:
      'How long the wave must [stay healthy](rollouts.md#bake-and-checks) after its last Application has passed. ' +
      'A wave that bakes waits until `healthy`, whatever `waitFor` says.',
    otherwise: '`0s`',
  },
  before: {
    meaning: "Must pass before the wave syncs. `[]` on a rule turns the policy's off for that wave.",
    value: CHECKS,
    example: '- selector: env=prod\n  before: { webhook: change-board }',
  },
  after: {
    meaning: "Must pass before the wave ends. `[]` on a rule turns the policy's off for that wave.",
    value: CHECKS,
    example: `- selector: env=prod
  bake: 10m
  after:
    - { webhook: smoke-tests, timeout: 10m }
    - prometheus: main
      query: sum(rate(errors_total{cluster=~"\${clusters}"}[5m]))
      max: 0.01
      failureLimit: 2`,
  },
};

export const POLICY_FIELDS: Record<string, Field> = {
  mode: {
    meaning: 'What opens a rollout.',
    choices: {
      auto: 'Any change.',
      manual: 'Only [a start](rollouts.md#starts).',
      observe: 'Nothing. The waves are shown, and [auto-sync](backend.md#auto-sync) stays as it is.',
    },
  },
  unmatched: {
    meaning: 'The weight of Applications that no rule matches. With `never` they are not synced, and are reported.',
    otherwise:
      '[their sync-wave; else 0 beside plain names, and `never` beside a selector, a cap or a gate](../waves.md#select-applications)',
  },
  prune: {
    meaning: 'Whether a sync deletes resources that are no longer rendered.',
    otherwise: "the Application's `automated.prune`, even under `enabled: false`, else `false`",
  },
  selfHeal: {
    meaning: 'Whether [drift](rollouts.md#drift) is repaired, at the revisions last released to the Application.',
    otherwise: "the Application's `automated.selfHeal`, even under `enabled: false`, else `false`",
  },
  newHooks: {
    meaning: 'What is done about [a hook that has never run](rollouts.md#hooks), which Argo CD does not show.',
    choices: {
      prove: 'Any sync of a later wave is preceded by one in the first.',
      ignore: 'A later wave may be the first to run it. For sets whose waves are different services.',
    },
    otherwise: '`prove`',
  },
  onFailure: {
    meaning: 'What follows a failed rollout.',
    choices: {
      stop: 'Nothing more is synced.',
      rollback: 'What it synced is [rolled back](../steering.md#roll-back), and the set is paused.',
    },
  },
  onNewChange: {
    meaning: 'What [a newer commit](rollouts.md#newer-changes) does to a running rollout.',
    choices: {
      finish: 'It gets a rollout of its own, which [follows wave by wave](rollouts.md#several-in-flight).',
      restart: 'It supersedes the rollout, if it changes an Application that is already synced.',
    },
  },
  deletion: {
    meaning: 'How the Applications go when [the set is deleted](../deletion.md).',
    choices: {
      allAtOnce: 'Kubernetes deletes them together.',
      reverse: 'Wave by wave, last first. Each wave is gone before the next begins.',
    },
    otherwise: '`allAtOnce`',
  },
  defer: {
    meaning:
      'Applications that match are [set aside](../waves.md#leave-out-drained-clusters) until they no longer do. ' +
      'Unlike the rules, a change to it applies to an open rollout.',
    value: 'a mapping with [`selector`](#selector), [`clusters`](#clusters) or both, all of which must hold',
    example: 'defer:\n  clusters: { selector: drained=true }',
  },
  notify: {
    meaning: 'Who gets [notifications](endpoints.md#notifications).',
    value: "an endpoint's name, or a list of up to ten",
    example: 'notify: [release-channel, pager]',
  },
  group: {
    meaning:
      'The sets of one namespace that give the same name [share one rollout](../groups.md#as-one). ' +
      'The first rollout waits until there are `sets` of them.',
    value: 'a name of up to 63 lower-case letters, digits and `-`, or `{name, sets}`',
    example: 'group: { name: platform, sets: 3 }',
  },
  dependsOn: {
    meaning:
      'A rollout starts only once [those sets](../groups.md#one-after-the-other) have rolled out and are healthy.',
    value:
      'the name of a set in the same namespace, or `{set, per}` with `per: cluster` or `per: {label: KEY}`, or a list of up to 100',
    example: 'dependsOn: [database, { set: cert-manager, per: cluster }]',
  },
  lanes: {
    meaning:
      'Splits the set into [lanes](../lanes.md), each with its own rollouts. `maxParallel` caps the syncs of all lanes together.',
    value:
      '`{by, maxParallel}`. `by` is a label key of the Applications, or `cluster`; for a label named cluster, `{label: cluster}`',
    example: 'lanes: { by: service, maxParallel: 10 }',
  },
};

export const CHECK_FIELDS: Record<string, string> = {
  webhook: 'The endpoint to [POST to](endpoints.md#webhooks). A check has this or `prometheus`.',
  prometheus: 'The endpoint to [query](endpoints.md#prometheus). It needs `query`, and `min`, `max` or both.',
  query: 'What to ask.',
  min: 'The lowest value that a series may have.',
  max: 'The highest value that a series may have.',
  interval: 'The time between two requests.',
  timeout: 'The longest that it may go without an answer that passes or fails.',
  failureLimit: 'How many failed answers it may carry.',
};
