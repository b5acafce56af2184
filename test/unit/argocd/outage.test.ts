import { isOutage } from '../../../server/argocd/outage';

const RENDERING = 'Failed to load target state: failed to generate manifest for source 1 of 1: rpc error: code =';

test.each([
  `${RENDERING} Unavailable desc = connection error: desc = "transport: Error while dialing"`,
  `${RENDERING} DeadlineExceeded desc = context deadline exceeded`,
  `${RENDERING} Unknown desc = failed to list refs: unexpected client error: status code 503`,
  `${RENDERING} Unknown desc = failed to list refs: repository not found`,
  `${RENDERING} Internal desc = Failed to fetch default: git fetch failed exit status 128`,
  `${RENDERING} Unknown desc = error fetching chart: failed to fetch index.yaml : 502 Bad Gateway`,
  `${RENDERING} Unknown desc = helm pull failed: dial tcp: lookup charts.example.com: no such host`,
])('an outage: %s', (message) => expect(isOutage(message)).toBe(true));

test.each([
  `${RENDERING} Unknown desc = apps/dev: app path does not exist`,
  `${RENDERING} Unknown desc = unable to resolve 'mian' to a commit SHA`,
  `${RENDERING} Unknown desc = failed to execute helm template command: parse error at (web.yaml:3)`,
  'Failed to load live state: failed to get cluster info: dial tcp 10.0.0.1:443: connect: connection refused',
  'one or more objects failed to apply, reason: failed calling webhook: connection refused',
  'one or more synchronization tasks completed unsuccessfully, reason: Job failed: rpc error: code = Unavailable',
])('no outage: %s', (message) => expect(isOutage(message)).toBe(false));
