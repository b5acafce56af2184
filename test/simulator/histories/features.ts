import type { SimulatedFleet } from '../../support/fleet-manifest';
import type { EndpointName, FleetCluster, FleetRule, Reply } from '../../support/world';
import type { DrawnHistory, Features, Gates } from './draw';
import type { ReplyKind } from './steps';

/** Writes a history's drawn features as rules, settings and endpoints' replies. */

export const CHECKED: EndpointName[] = ['board', 'qa', 'metrics'];

const REGIONS = ['west', 'east', 'north'];
const ADDRESSES: FleetCluster['by'][] = ['name', 'server', 'serverWithSlash'];
const DRAINED = { selector: { matchLabels: { drained: 'true' } } };

export function withFeatures(fleet: SimulatedFleet, { features, healthy }: DrawnHistory): SimulatedFleet {
  if (!features) return fleet;
  const { defer, onFailure, selfHeal, notify } = features;
  const rules = rulesOf(features, fleet.waves);
  const settingsOf = (gates: Gates = {}) => gateSettings(gates, healthy ? '1h' : '1m');
  const featured: SimulatedFleet = {
    ...fleet,
    settings: [0, 1, 2].map((wave) => ({ ...fleet.settings[wave], ...settingsOf(features.gates[wave]) })),
    policy: {
      ...fleet.policy,
      ...settingsOf(features.defaults),
      ...(!healthy && { timeout: '1m' }),
      onFailure,
      defer: { cluster: { clusters: DRAINED }, application: DRAINED }[defer],
      selfHeal: selfHeal === 'policy' || undefined,
      notify: notify ? ['chat'] : undefined,
    },
    syncPolicy: {
      ...fleet.syncPolicy,
      ...(selfHeal === 'application' && {
        automated: { ...fleet.syncPolicy.automated, enabled: false, selfHeal: true },
      }),
    },
  };
  if (!rules && defer === 'no') return featured;
  return withClusters({
    ...featured,
    rules,
    generator: undefined,
    style: rules ? undefined : fleet.style,
    clusters: {},
  });
}

/** Gives a cluster to each member that lacks one, if the fleet has clusters. */
export function withClusters(fleet: SimulatedFleet): SimulatedFleet {
  if (!fleet.clusters) return fleet;
  const clusters = { ...fleet.clusters };
  for (const [wave, names] of fleet.waves.entries()) {
    for (const name of names) {
      const count = Object.keys(clusters).length;
      clusters[name] ??= { labels: { stage: `s${wave}`, region: REGIONS[count % 3] }, by: ADDRESSES[(count >> 1) % 3] };
    }
  }
  return { ...fleet, clusters };
}

function rulesOf({ rules, maxTargets, spread }: Features, waves: string[][]): FleetRule[] | undefined {
  const cap = { maxTargets, spreadBy: spread ? 'region' : undefined };
  const west = { clusters: { region: 'west' }, maxTargets: 1 };
  const shapes: Record<Features['rules'], FleetRule[] | undefined> = {
    none: undefined,
    names: waves.map((applications) => ({ applications })),
    stages: waves.map((_, wave) => ({ clusters: { stage: `s${wave}` } })),
    canary: [cap, {}],
    stagedCanary: [{ clusters: { stage: 's0' } }, cap, {}],
    twoCanaries: [west, { clusters: { region: { not: 'west' } }, ...cap }, {}],
    leftOut: [west, cap],
  };
  return shapes[rules];
}

function gateSettings({ maxFailures, bake, before, after, failureLimit }: Gates, timeout: string) {
  const terms = { interval: '4s', timeout, failureLimit };
  const qa = { webhook: 'qa', ...terms };
  const metrics = { prometheus: 'metrics', query: 'errors{cluster=~"${clusters}"}', max: 1, ...terms };
  const settings = {
    maxFailures,
    bake,
    before: { webhook: [{ webhook: 'board', ...terms }], prometheus: [metrics] }[before],
    after: { webhook: [qa], prometheus: [metrics], both: [qa, metrics] }[after],
  };
  return Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined));
}

export function replyOf(kind: ReplyKind, endpoint: EndpointName): Reply {
  const replies: Record<ReplyKind, Reply> = {
    pass: {},
    late: { delay: 3 },
    pending: endpoint === 'metrics' ? { value: null } : { status: 202 },
    error: { status: 503 },
    broken: { status: 0 },
    slow: { delay: 15 },
    fail: endpoint === 'metrics' ? { value: 2 } : { status: 409 },
  };
  return replies[kind];
}
