import type { SyncWindow } from '../../../server/argocd/objects';
import { readOperationId } from '../../../server/argocd/operation-id';
import type { SimulatedGit } from '../../../server/demo/git';
import type { FrozenPlan, Progress } from '../../../server/rollout/record';
import type { PlanChunk, WaveRollout } from '../../../server/store/objects';
import { chunkNames, decodePlan } from '../../../server/store/plan-chunks';
import { unpackProgress } from '../../../server/store/progress';
import type { SimulatedFleet } from '../fleet-manifest';
import { newRequest, type Moment, type TimedFact } from './facts';
import { MemberHistory, type Sync } from './member-history';
import { People } from './people';
import { Timeline } from './timeline';

/** One rollout. Its times are the checker's own; `plan` and `progress` are claims, to be held against the truth. */
export interface RolloutHistory {
  object: WaveRollout;
  created: Moment;
  frozenAt?: number;
  plan?: FrozenPlan;
  progress: Progress[];
  /** When its record first had a failed member. */
  failedAt?: number;
  endedAt?: number;
  /** Each version of the fleet that it may have been frozen with. A guarantee is broken only if it is under all. */
  fleets: SimulatedFleet[];
  /** Our syncs, by the member's name. */
  syncs: Map<string, Sync>;
}

/** What has happened before the fact that is being judged. */
export class History {
  readonly fleet = new Timeline<SimulatedFleet | undefined>(undefined);
  readonly paused = new Timeline(false);
  readonly windows = new Timeline<SyncWindow[]>([]);
  /** By UID. */
  readonly rollouts = new Map<string, RolloutHistory>();
  readonly people = new People(this.rollouts);
  readonly chunks = new Map<string, PlanChunk>();
  /** The members whose latest sync of ours has not succeeded and left them Healthy yet. */
  readonly unsettled = new Set<MemberHistory>();
  readonly degraded = new Set<MemberHistory>();
  private readonly members = new Map<string, MemberHistory>();
  private readonly heads = new Map<string, Timeline<string>>();

  constructor(readonly git: SimulatedGit) {}

  member(name: string): MemberHistory {
    if (!this.members.has(name)) this.members.set(name, new MemberHistory(name));
    return this.members.get(name);
  }

  head(repoURL: string, ref: string): Timeline<string> {
    const key = `${repoURL} ${ref}`;
    if (!this.heads.has(key)) this.heads.set(key, new Timeline(''));
    return this.heads.get(key);
  }

  hasChunksOf({ metadata, status }: WaveRollout): boolean {
    return !status.plan || chunkNames(metadata.name, status.plan).every((name) => this.chunks.has(name));
  }

  /** What a rollout's history becomes with a new version of its record. */
  advanced(fact: TimedFact & { type: 'rollout' }): RolloutHistory {
    const { object, at } = fact;
    const { metadata, status } = object;
    const before = this.rollouts.get(metadata.uid) ?? {
      object,
      created: fact,
      progress: [],
      fleets: [],
      syncs: new Map(),
    };
    const rollout: RolloutHistory = {
      ...before,
      object,
      progress: status.members ? unpackProgress(status.members) : [],
    };
    if (rollout.progress.some(({ state }) => state === 'failed')) rollout.failedAt ??= at;
    if (status.endedAt) rollout.endedAt ??= at;
    if (!status.plan || rollout.plan) return rollout;
    const plan = decodePlan(chunkNames(metadata.name, status.plan).map((name) => this.chunks.get(name)));
    return {
      ...rollout,
      plan,
      frozenAt: at,
      fleets: this.fleet.during(rollout.created.horizon.read, at).filter(Boolean),
    };
  }

  record(fact: TimedFact) {
    if (fact.type === 'head') this.head(fact.repoURL, fact.ref).set(fact.at, fact.commit);
    else if (fact.type === 'fleet') this.fleet.set(fact.at, fact.fleet);
    else if (fact.type === 'paused') this.paused.set(fact.at, fact.paused);
    else if ('command' in fact) this.recordCommand(fact);
    else if (fact.type === 'windows') this.windows.set(fact.at, fact.windows);
    else if (fact.type !== 'wrote' && 'name' in fact) this.recordMember(this.member(fact.name), fact);
  }

  private recordCommand(fact: TimedFact & { type: 'asked' | 'acknowledged' }) {
    const { action } = fact.command;
    this.people.record(fact);
    if (fact.type === 'asked' && action === 'resume') this.paused.set(fact.at, false);
    if (fact.type === 'acknowledged' && (action === 'pause' || (action === 'abort' && fact.changed))) {
      this.paused.set(fact.at, true);
    }
  }

  private recordMember(member: MemberHistory, fact: TimedFact) {
    member.record(fact);
    const request = newRequest(fact);
    if (request && !request.sync?.dryRun)
      this.rollouts.get(readOperationId(request)?.rollout)?.syncs.set(member.name, member.syncs.at(-1));
    const ours = member.syncs.findLast(({ id }) => id);
    if (ours && !member.hasComeGood(ours, 'healthy')) this.unsettled.add(member);
    else this.unsettled.delete(member);
    if (member.degradedSince < Infinity) this.degraded.add(member);
    else this.degraded.delete(member);
  }
}
