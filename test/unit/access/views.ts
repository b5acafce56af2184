import { Standing } from '../../../server/api/access/standing';
import type { ApplicationView, InFlightView, SetView, WaveView } from '../../../server/contract/set-view';
import { policyOf, rightsUnder } from '../../support/policies';

export function application(name: string, more: Partial<ApplicationView> = {}): ApplicationView {
  return {
    name,
    set: 'shop',
    project: 'shop',
    state: 'pending',
    held: false,
    synced: false,
    unproved: false,
    autoSync: false,
    placedBy: 'rule 1',
    sync: 'Synced',
    health: 'Healthy',
    cluster: 'in-cluster',
    streams: [],
    runs: [],
    from: [],
    to: [],
    offers: [],
    ...more,
  };
}

export function wave(weight: number, applications: ApplicationView[], more: Partial<WaveView> = {}): WaveView {
  const settings = {
    name: `wave ${weight}`,
    weight,
    maxParallel: 1,
    waitFor: 'healthy',
    maxFailures: 0,
    bakeSeconds: 0,
    behind: 0,
  } as const;
  return {
    ...settings,
    state: 'pending',
    approval: 'none',
    released: [],
    offers: [],
    checks: [],
    applications,
    hidden: 0,
    ...more,
  };
}

export function inFlight(number: number, more: Partial<InFlightView> = {}): InFlightView {
  const reason = { code: 'AwaitingApproval', message: 'Waiting for a person to approve wave 2.' };
  return {
    ...{ name: `shop-${number}`, number, phase: 'Waiting', reason, trigger: reason, pins: [] },
    ...{ startedAt: '2030-01-01T00:00:00.000Z', wave: 2, isQueued: false, hasOtherWaves: false },
    offers: ['approve', 'reject', 'abort'],
    ...more,
  };
}

export function view(more: Partial<SetView> = {}): SetView {
  return {
    namespace: 'argocd',
    name: 'shop',
    managed: true,
    paused: false,
    phase: 'Running',
    reason: { code: 'Starting', message: 'About to start.' },
    dependencies: [],
    inFlight: [],
    newerChange: false,
    offers: [],
    denied: {},
    streams: [],
    waves: [],
    leftOut: [],
    newcomers: [],
    hidden: 0,
    diagnostics: [],
    ...more,
  };
}

/** For a caller who is allowed each `action, object`, and whose groups are believed. */
export function standingWith(allowed: string[], whole: SetView, generated = [], ties = {}): Standing {
  const text = allowed.map((grant) => `p, ann, applications, ${grant}, allow`).join('\n');
  return new Standing(
    rightsUnder(policyOf({ 'policy.csv': text, scopes: '[iss]' }), 'ann', ['argocd']),
    whole,
    generated,
    ties,
  );
}
