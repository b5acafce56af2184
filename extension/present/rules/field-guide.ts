/** Examples of the fields, by where they may stand. */
export const FIELD_GUIDE: Record<'rule' | 'either' | 'policy', [example: string, meaning: string][]> = {
  rule: [
    ['matches: .*-dev', 'A pattern for the whole name.'],
    ['selector: env=prod', 'A selector on the Application’s labels.'],
    ['clusters: {selector: region=eu}', 'A selector on its cluster’s labels.'],
    ['maxTargets: 2', 'Take only this many, or a share. The others fall to later rules.'],
    ['spreadBy: region', 'With maxTargets: take from each value of this label in turn.'],
    ['weight: 2', 'The lowest goes first.'],
    ['name: canary', 'What its wave is called.'],
  ],
  either: [
    ['approval: true', 'A person lets the wave start.'],
    ['before: [{webhook: qa}]', 'Checks that must pass first. They name the backend’s endpoints.'],
    ['maxParallel: 25%', 'How many sync at a time.'],
    ['waitFor: healthy', 'Or synced, or applied.'],
    ['timeout: 30m', 'For each Application.'],
    ['degradedTimeout: 2m', 'How long an Application may be Degraded.'],
    ['maxFailures: 1', 'How many may fail, or a share.'],
    ['bake: 10m', 'How long the wave must then stay healthy.'],
    ['after: [{prometheus: main, query: up, min: 1}]', 'Checks that must pass before the wave ends.'],
  ],
  policy: [
    ['mode: auto', 'Or manual, or observe.'],
    ['unmatched: never', 'Or a weight, for what no rule takes.'],
    ['onFailure: rollback', 'Or stop.'],
    ['defer: {clusters: {selector: drained}}', 'Set aside what matches, until it no longer does.'],
    ['selfHeal: true', 'Repair drift from what was last released, or from what a held or pinned one runs.'],
    ['notify: [chat]', 'Endpoints to tell how a rollout goes.'],
    ['group: {name: platform, sets: 3}', 'Roll out as one with the other sets of this group.'],
    ['dependsOn: [database]', 'Sets that must have rolled out first.'],
    [
      'lanes: {by: service, maxParallel: 20}',
      'Roll out each value of this label, or each cluster, by itself. The limit is for all lanes together.',
    ],
  ],
};
