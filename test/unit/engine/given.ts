import { trimApplication } from '../../../server/argocd/application/member';
import { markOf } from '../../../server/argocd/application/operation';
import { formatOperationId, INITIATOR, OPERATION_ID } from '../../../server/argocd/application/operation-id';
import { trimApplicationSet } from '../../../server/argocd/application-set/set';
import { POLICY_ANNOTATION, SYNCSET_ANNOTATION } from '../../../server/config/config';
import { parseConfig } from '../../../server/config/parse/parse';
import { Scopes } from '../../../server/config/scopes';
import { reason } from '../../../server/contract/reasons';
import { managementOf } from '../../../server/engine/model/management';
import { opened } from '../../../server/engine/model/open';
import { UNTOUCHED } from '../../../server/engine/model/rollout';
import { emptyTransient } from '../../../server/engine/model/transient';
import { freeze } from '../../../server/engine/prepare/freeze';
import { step } from '../../../server/engine/step';
import { planScope } from '../../../server/plan/plan-waves';
import { NO_STOPS } from '../../../server/engine/model/stops';
import { NO_LANE_CHANGES } from '../../../server/engine/memory/lanes';

/** The set `shop` has dev in one wave, and east and west in the next. All ran `old`, and the head is `new`. */

export const NOW = Date.parse('2030-01-01T00:00:00Z');
const source = { repoURL: 'https://git.example.com/shop.git', path: 'shop', targetRevision: 'main' };
const destination = { name: 'here' };
const ROLLOUT = 'rollout-uid';

export interface App {
  /** The revision that Argo CD has compared it with, and what it found. */
  at?: string;
  sync?: 'Synced' | 'OutOfSync';
  health?: string;
  /** Its latest operation: ours at `new`, unless it says otherwise. */
  operation?: { phase: string; by?: string; revision?: string };
  /** What the rollout's record says of it. */
  progress?: object;
  /** Whether Argo CD has answered a refresh since that operation. */
  refreshed?: boolean;
}

export interface Given extends Partial<Record<'dev' | 'east' | 'west', App>> {
  policy?: string;
  /** More fields of the second wave's rule. */
  prod?: string;
  paused?: boolean;
  held?: string[];
  isWindowClosed?: boolean;
  /** `none` is no rollout at all, and `Preparing` one that has no plan yet. */
  rollout?: 'none' | 'Preparing' | { phase?: string; wave?: number };
  secondsLater?: number;
}

function memberOf(name: string, { at = 'new', sync = 'OutOfSync', health = 'Healthy', operation }: App = {}) {
  const { phase, by = INITIATOR, revision = 'new' } = operation ?? {};
  const id = formatOperationId({ rollout: ROLLOUT, member: name, purpose: 'sync', attempt: 1 });
  const info = by === INITIATOR ? [{ name: OPERATION_ID, value: id }] : [];
  const request = { sync: { revision }, initiatedBy: { username: by }, info };
  return trimApplication({
    metadata: {
      namespace: 'argocd',
      name,
      uid: name,
      resourceVersion: '1',
      ownerReferences: [{ kind: 'ApplicationSet', name: 'shop' }],
    },
    spec: { source, destination },
    operation: phase === 'Running' ? request : undefined,
    status: {
      sync: { status: sync, revision: at, comparedTo: { source, destination } },
      health: { status: health },
      resources: [{ group: 'apps', kind: 'Deployment', name, status: sync }],
      history: [{ id: 0, revision: 'old', source }],
      operationState: phase && { phase, operation: request, startedAt: 'then', syncResult: { revision, source } },
    },
  });
}

function snapshotOf(given: Given, apps: Given) {
  const members = new Map(['dev', 'east', 'west'].map((name) => [name, memberOf(name, apps[name])]));
  const annotations = {
    [SYNCSET_ANNOTATION]: `- {matches: dev, weight: 1}\n- {matches: east|west, weight: 2, ${given.prod ?? ''}}`,
    [POLICY_ANNOTATION]: given.policy,
  };
  const set = trimApplicationSet({ metadata: { namespace: 'argocd', name: 'shop', uid: 'shop', annotations } });
  const parsed = new Scopes([{ name: 'shop', parsed: parseConfig(set) }]).configOf('shop');
  return {
    ...{ scope: 'shop', now: NOW, watchingSince: NOW - 60_000, allowance: Infinity, lastNumber: 0, others: [] },
    ...{ sets: [set], parsed, members, plan: planScope(parsed, [...members.values()], {}), setting: {} },
    ...{ paused: given.paused ?? false, held: new Set(given.held), moves: { joining: [], leaving: [] } },
    ...{
      asked: new Map(),
      inherited: new Map(),
      dependencies: [],
      sentRefreshes: () => [],
      answersAtomically: true,
      hasSet: () => true,
      lane: '',
      stops: NO_STOPS,
      laneChanges: NO_LANE_CHANGES,
      generation: 0,
      parentOf: () => undefined,
    },
    closedWindow: () => (given.isWindowClosed ? { description: 'the freeze to end' } : undefined),
  };
}

function rolloutOf(given: Given) {
  if (given.rollout === 'none') return undefined;
  const atFreeze = snapshotOf({ prod: given.prod, policy: given.policy?.replace('observe', 'auto') }, {});
  const open = { ...opened(atFreeze, reason('Adopted')), uid: ROLLOUT };
  if (given.rollout === 'Preparing') return open;
  const pins = [{ ...atFreeze.members.get('dev').streams[0], revision: 'new' }];
  const { plan } = freeze(atFreeze, managementOf(atFreeze), atFreeze.members, pins, {});
  const progress = plan.members.map(({ name }) => ({ ...UNTOUCHED, ...given[name]?.progress }));
  return { ...open, phase: 'Running', plan, progress, ...given.rollout };
}

/** What one step decides. With `secondsLater`, a second one follows after that time. */
export function decide(given: Given) {
  const latest = rolloutOf(given);
  const snapshot = { ...snapshotOf(given, given), latest, basis: latest?.plan && latest };
  const transient = emptyTransient(latest?.endedAt ? '' : latest?.uid);
  for (const { name, operation } of snapshot.members.values()) {
    const refresh = { key: markOf(operation), sentAt: Infinity, answered: true };
    if (given[name]?.refreshed) transient.refreshes.set(name, refresh);
  }
  let output = step(snapshot, transient, []);
  if (given.secondsLater) {
    const later = { ...snapshot, ...output.records, now: NOW + given.secondsLater * 1000 };
    output = step(later, output.transient, []);
  }
  const { records, actions, wakeAt } = output;
  const rollout = records?.latest;
  return {
    phase: rollout?.phase,
    reason: rollout?.reason.code,
    actions: actions.map(({ type, member, set, pins = [] }) => [type, (member ?? set).name, ...pins].join(' ')),
    wakesIn: (wakeAt - NOW) / 1000,
  };
}
