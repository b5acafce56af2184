import { readOperationId, type OperationId } from '../../../server/argocd/application/operation-id';
import type { Application, Destination, OperationRequest, Source } from '../../../server/argocd/objects';
import { revisionsOf, sourcesOf } from '../../../server/demo/argocd/requests';
import { NOTHING_LIVE, type LiveState } from '../../../server/demo/argocd/workloads';
import { isSame } from '../../../server/demo/memory/json';
import { differs, findResource, leftovers, type Rendering, type Resource } from '../../../server/demo/render';
import type { Labels } from '../world';
import { newRequest, type Horizon, type TimedFact } from './facts';
import { Timeline } from './timeline';

/** A real sync, ours or someone else's. Dry runs and our selective operations leave no trace here. */
export interface Sync {
  request: OperationRequest;
  /** Present if it is ours. */
  id?: OperationId;
  requestedAt: number;
  horizon: Horizon;
  revisions: string[];
  sources: Source[];
  destination: Destination;
  /** What it rendered, once it has applied that. */
  resources?: Resource[];
  hasHook?: boolean;
  /** It changed nothing, and ran no hook. */
  isBlank?: boolean;
  outcome?: 'succeeded' | 'failed';
  endedAt?: number;
  /** Argo CD could not read the sources for its last attempt. */
  metOutage?: boolean;
}

interface State {
  at: number;
  live: LiveState;
  /** The last sync that applied something or ended. A state counts for something only if that sync succeeds. */
  sync?: Sync;
}

/** All that really happened under one Application name. */
export class MemberHistory {
  application?: Application;
  /** The set that owned the last Application of this name. */
  owner?: string;
  createdAt = Infinity;
  /** When an Application of this name was last seen to be deleting or gone. */
  deletedAt = -Infinity;
  /** Since when Argo CD has reported it Degraded. */
  degradedSince = Infinity;
  /** Whether Argo CD has ever reported it Degraded, a failed operation or an error. */
  wasTroubled = false;
  /** The syncs of the present Application. */
  syncs: Sync[] = [];
  /** Those of all that had this name. */
  readonly allSyncs: Sync[] = [];
  readonly sources = new Timeline<Source[]>([]);
  readonly destinations = new Timeline<Destination | undefined>(undefined);
  /** The revisions that Argo CD has compared it with. */
  readonly compared = new Timeline<string[]>([]);
  readonly labels = new Timeline<Labels>({});
  readonly states = new Timeline<State>({ at: -Infinity, live: NOTHING_LIVE });

  constructor(readonly name: string) {}

  wasDeletedSince(time: number) {
    return this.deletedAt >= time || this.application?.metadata.deletionTimestamp !== undefined;
  }

  /** Whether at some time since `since` it ran this rendering as `waitFor` asks, with no failed sync standing. */
  hasProved(rendering: Rendering, { waitFor, prune }: { waitFor: string; prune: boolean }, since: number): boolean {
    if ('error' in rendering) return false;
    const { resources } = rendering;
    const isApplied = (sync: Sync) =>
      sync.outcome === 'succeeded' && sync.endedAt >= since && isSame(sync.resources, resources);
    if (waitFor === 'applied' && this.syncs.some(isApplied)) return true;
    // What the cluster always changes again is as applied as it can be.
    const wantedIn = ({ resources: live }: LiveState) =>
      resources.map((each) =>
        each.fields.flaw === 'mutated' && findResource(live, each) ? { ...each, fields: {} } : each,
      );
    return this.soundStates(waitFor, since).some(({ live }) => !this.isUnlike(wantedIn(live), live.resources, prune));
  }

  /** For each state that it had in this time, whether that was unlike the rendering. */
  differences(rendering: Rendering, prune: boolean, since: number, until = Infinity): boolean[] {
    if ('error' in rendering) return [true];
    return this.states
      .during(since, until)
      .map(({ live }) => this.isUnlike(rendering.resources, live.resources, prune));
  }

  /** Whether what one sync brought has come good since, by that sync or by a later one. */
  hasComeGood(sync: Sync, waitFor: string): boolean {
    return this.cameGoodAt(sync, waitFor) !== undefined;
  }

  cameGoodAt(sync: Sync, waitFor: string): number | undefined {
    const later = this.syncs.slice(this.syncs.indexOf(sync));
    const state = this.soundStates(waitFor, sync.requestedAt).find((each) => later.includes(each.sync));
    return state && Math.max(state.at, state.sync.endedAt);
  }

  record(fact: TimedFact) {
    const { at } = fact;
    const { live, sync: begun } = this.states.present;
    const sync = this.syncs.at(-1);
    if (fact.type === 'application') this.recordApplication(fact);
    else if (fact.type === 'live') this.states.set(at, { at, live: fact.state, sync: begun });
    else if (!('request' in fact) || !isDeployment(fact.request) || !sync) return;
    else if (fact.type === 'applied') {
      const { resources, hook, preSync } = fact.manifests;
      Object.assign(sync, { resources, hasHook: Boolean(hook ?? preSync), revisions: fact.revisions });
      sync.isBlank ??= !fact.changed && !sync.hasHook;
      // The change that this sync made was reported just now, and stands or falls with it.
      if (fact.changed) this.states.present.sync = sync;
      else this.states.set(at, { at, live, sync });
    } else if (fact.type === 'ended') {
      Object.assign(sync, { outcome: fact.succeeded ? 'succeeded' : 'failed', endedAt: at });
      this.states.set(at, { at, live, sync });
    }
  }

  /** Whether applying the rendered resources would change the live ones, apart from running a collected Job again. */
  private isUnlike(rendered: readonly Resource[], live: readonly Resource[], prune = false): boolean {
    const hasRun = (job: Resource) =>
      job.fields.job?.ttl !== undefined &&
      this.states.during(-Infinity).some((past) => !differs(job, past.live.resources));
    const isPrunable = ({ fields }: Resource) => fields.prune !== 'false';
    return (
      rendered.some((resource) => differs(resource, live) && !hasRun(resource)) ||
      (prune && leftovers(rendered, live).some(isPrunable))
    );
  }

  private soundStates(waitFor: string, since: number): State[] {
    return this.states
      .during(since)
      .filter(({ sync }) => !sync || sync.outcome === 'succeeded')
      .filter(({ live }) => waitFor !== 'healthy' || (live.health ?? 'Healthy') === 'Healthy');
  }

  private recordApplication(fact: TimedFact & { type: 'application' }) {
    const { at, horizon, previous, next } = fact;
    this.application = next;
    if (next) this.owner = next.metadata.ownerReferences?.[0]?.name;
    if (!next || next.metadata.deletionTimestamp) this.deletedAt = at;
    this.degradedSince = next?.status?.health?.status === 'Degraded' ? Math.min(this.degradedSince, at) : Infinity;
    const { conditions = [], operationState } = next?.status ?? {};
    this.wasTroubled ||=
      this.degradedSince < Infinity || conditions.length > 0 || /Failed|Error/.test(operationState?.phase);
    if (!previous || !next) {
      // Nobody can know how the syncs of an Application that is gone ended.
      this.createdAt = next ? at : Infinity;
      this.syncs = [];
      this.states.set(at, { at, live: this.states.present.live });
    }
    if (next && !isSame(sourcesOf(next.spec), this.sources.present)) this.sources.set(at, sourcesOf(next.spec));
    if (next && !isSame(next.spec.destination, this.destinations.present))
      this.destinations.set(at, next.spec.destination);
    const labels = next?.metadata.labels ?? {};
    if (next && !isSame(labels, this.labels.present)) this.labels.set(at, labels);
    const compared = next?.status?.sync ? revisionsOf(next.spec, next.status.sync) : [];
    if (!isSame(compared, this.compared.present)) this.compared.set(at, compared);
    const state = next?.status?.operationState;
    if (state?.operation && isDeployment(state.operation) && this.syncs.length > 0)
      this.syncs.at(-1).metOutage = /connection refused|unable to access/.test(state.message);
    if (isWithdrawal(fact)) this.syncs.pop();
    const request = newRequest(fact);
    if (!request || !isDeployment(request)) return;
    const carried = sourcesOf(request.sync);
    this.syncs.push({
      request,
      id: readOperationId(request),
      requestedAt: at,
      horizon,
      revisions: revisionsOf(carried.length > 0 ? request.sync : next.spec, request.sync),
      sources: carried.length > 0 ? carried : sourcesOf(next.spec),
      destination: next.spec.destination,
    });
    this.allSyncs.push(this.syncs.at(-1));
  }
}

export function isDeployment(request: OperationRequest): boolean {
  return !request.sync?.dryRun && (readOperationId(request)?.purpose ?? 'sync') === 'sync';
}

/** A sync is taken off its Application before it has started. */
export function isWithdrawal(fact: TimedFact): boolean {
  if (fact.type !== 'application' || !fact.previous?.operation || !fact.next) return false;
  return isDeployment(fact.previous.operation) && !fact.next.operation && !fact.next.status?.operationState;
}
