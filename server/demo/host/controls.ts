/** What the demo's page and its server say to each other. This file imports nothing, so the page can use it. */

export const COMMITS = {
  commit: { label: 'Push a commit', outlook: 'It will pass QA, bake on the canaries, and wait for your approval.' },
  'erring-commit': {
    label: 'Push a commit that raises errors',
    outlook: 'It will be Healthy, and fail the canaries’ metric. Then roll back, push a good commit, and resume.',
  },
  'local-commit': {
    label: 'Push a commit that fails on one cluster',
    outlook: 'Approve prod, which may carry one failure.',
  },
  'flaky-commit': { label: 'Push a flaky commit', outlook: 'It will fail in staging, and pass on a retry.' },
  'bad-commit': { label: 'Push a bad commit', outlook: 'It will fail in staging until a good commit follows.' },
};

export const PLATFORM_COMMIT = {
  label: 'Push a commit to all three',
  outlook: 'The group of api and web waits for database, which waits for your approval.',
};

/** The first is the one that the trouble is for. */
export const SETS = ['shop', 'api', 'web', 'database'] as const;

export type CommitKind = keyof typeof COMMITS;
export const COMMIT_KINDS = Object.keys(COMMITS) as CommitKind[];

/** What the page shows besides the tab. */
export interface DemoState {
  drainable: { name: string; drained: boolean };
  isStagingBroken: boolean;
  /** The text of the last notification. */
  chat?: string;
}
