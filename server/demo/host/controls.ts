/** What the demo's page and its server say to each other. This file imports nothing, so the page can use it. */

export const COMMITS = {
  commit: {
    label: 'Push a commit',
    outlook:
      'It will pass QA, bake on the canaries, and wait for your approval. Push more meanwhile, and choose among them.',
  },
  'unrelated-commit': {
    label: 'Push an unrelated commit',
    outlook: 'It changes no manifest, so nothing is synced for it. Look it up under “Find a commit”.',
  },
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

export const SERVICE_COMMITS = {
  'services-commit': {
    label: 'Push a commit to every service',
    outlook: 'Each lane rolls out by itself. Approve them together when they reach prod.',
  },
  'search-commit': {
    label: 'Push a bad commit to search',
    outlook: 'Its lane will fail in staging, and hold up no other.',
  },
  'cart-hotfix': {
    label: 'Push a hotfix to a branch of cart',
    outlook: 'Open the lane cart, and promote this revision to prod from that wave’s menu.',
  },
};

/** The first is the one that the trouble is for. */
export const SETS = ['shop', 'api', 'web', 'database', 'services'] as const;

export type CommitKind = keyof typeof COMMITS;
export const COMMIT_KINDS = Object.keys(COMMITS) as CommitKind[];

export type ServiceCommitKind = keyof typeof SERVICE_COMMITS;
export const SERVICE_COMMIT_KINDS = Object.keys(SERVICE_COMMITS) as ServiceCommitKind[];

/** What the page shows besides the tab. */
export interface DemoState {
  drainable: { name: string; drained: boolean };
  /** The cluster that can be added next. */
  addable?: string;
  isStagingBroken: boolean;
  /** The text of the last notification. */
  chat?: string;
}
