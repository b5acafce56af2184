const { availableParallelism } = require('node:os');
const { env } = require('node:process');

// Dependencies that ship only as ES modules, which Jest must compile like our own code.
const ES_MODULES = [
  '@exodus/bytes',
  '@kubernetes/client-node',
  'agent-base',
  'jose',
  'oauth4webapi',
  'openid-client',
  'p-limit',
  'socks-proxy-agent',
  'yocto-queue',
];

// A global is very slow to look up in Jest's sandbox, so these are handed to each module as variables.
const HOT_GLOBALS = 'Array Boolean Infinity JSON Map Math Number Object Promise Set String Symbol WeakMap'.split(' ');

// Long from end to end. Single tests are set apart with test/support/full-run.ts.
const ONLY_IN_FULL_RUN = [
  'unit/convert/command',
  'unit/demo/host-story',
  'unit/remote/or-later',
  'simulator/large-fleet',
  'simulator/rate-limit',
  'simulator/step-cost',
  'cluster/admission',
  'cluster/faults',
  'cluster/prometheus',
  'cluster/serve',
  'cluster/upgrade',
  'cluster/watches',
];
// Too long for `npm test`, and run on each change by `npm run test:slow`.
const SLOW = [
  'unit/api/across-sets',
  'unit/demo/host',
  'unit/docs/reference',
  'unit/kubernetes/requests',
  'unit/kubernetes/watch',
  'unit/leadership/forward',
  'unit/overview/commands',
  'unit/overview/drawn',
  'unit/plan/odd-values',
  'unit/remote/actions',
  'unit/remote/diff',
  'unit/remote/hotfixes',
  'unit/remote/kargo',
  'unit/remote/lanes',
  'unit/remote/several-sets',
  'unit/remote/sync',
  'simulator/migration',
  'simulator/records',
  'simulator/scenarios',
];
const leftOut = env.WAVES_FULL === 'true' ? [] : [...ONLY_IN_FULL_RUN, ...SLOW];

const project = (name, settings) => ({
  displayName: name,
  testMatch: [`<rootDir>/test/${name}/**/*.test.{ts,tsx}`],
  testPathIgnorePatterns: leftOut.map((path) => `<rootDir>/test/${path}\\.test`),
  transform: {
    '\\.(m?js|tsx?)$': ['@swc/jest', { jsc: { target: 'es2022', parser: { syntax: 'typescript', tsx: true } } }],
  },
  transformIgnorePatterns: [`/node_modules/(?!(${ES_MODULES.join('|')})/)`],
  sandboxInjectedGlobals: HOT_GLOBALS,
  ...settings,
});

module.exports = {
  testTimeout: 120_000,
  // Some files mostly wait, for sockets or for the real clock.
  maxWorkers: availableParallelism() + 1,
  maxConcurrency: 4,
  testSequencer: './test/support/sequencer.mjs',
  projects: [
    project('unit'),
    project('ui', { testEnvironment: 'jsdom' }),
    project('simulator'),
    project('slow', { testMatch: SLOW.map((path) => `<rootDir>/test/${path}.test.ts`) }),
    project('browser'),
    project('cluster'),
    project('package'),
    project('argocd'),
  ],
};
