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

const project = (name, settings) => ({
  displayName: name,
  testMatch: [`<rootDir>/test/${name}/**/*.test.{ts,tsx}`],
  transform: {
    '\\.(m?js|tsx?)$': ['@swc/jest', { jsc: { target: 'es2022', parser: { syntax: 'typescript', tsx: true } } }],
  },
  transformIgnorePatterns: [`/node_modules/(?!(${ES_MODULES.join('|')})/)`],
  ...settings,
});

module.exports = {
  testTimeout: 120_000,
  projects: [
    project('unit'),
    project('ui', { testEnvironment: 'jsdom' }),
    project('simulator'),
    project('browser'),
    project('cluster'),
    project('package'),
    project('argocd'),
  ],
};
