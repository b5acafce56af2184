import { readOperationId } from '../../../server/argocd/application/operation-id';
import type { SyncWindow } from '../../../server/argocd/objects';
import type { SimulatedGit } from '../../../server/demo/git';
import type { FrozenPlan, Progress } from '../../../server/engine/model/rollout';
import type { PlanChunk, WaveRollout } from '../../../server/store/objects';
import { chunkNames, decodePlan } from '../../../server/store/plan-chunks';
import { unpackProgress } from '../../../server/store/progress';
import type { SimulatedFleet } from '../fleet-manifest';
import type { Call } from '../world';
import { newRequest, type Moment, type TimedFact } from './facts';
import { layoutsOf, type Layout } from './layout';
import { isDeployment, isWithdrawal, MemberHistory, type Sync } from './member-history';
import { Pauses } from './pauses';
import { People } from './people';
import { advancesIn, frozenRollouts } from './records';
import { Selections } from './selections';
import { Sets } from './sets';
import { Timeline } from './timeline';

/** A pass of the set's controller that began this long before an edit may still answer a refresh that came after it. */
const SET_PASS = 1000;

/** One rollout. Its times are the checker's own; `plan` and `progress` are claims, to be held against the truth. */
export interface RolloutHistory {
  object: WaveRollout;
  scope: string;
  /** Those of its plan. */
  sets: string[];
  /** Its place among all rollouts, of any scope, in the order of their freezing. Infinity until then. */
  turn: number;
  created: Moment;
  frozen?: Moment;
  frozenAt?: number;
  plan?: FrozenPlan;
  progress: Progress[];
  /** Each member's index in the plan, by its name. */
  places: Map<string, number>;
  /** Since when its record has had each member as failed, by name. */
  failures: Map<string, number>;
  /** The members that its record has ever had as synced. */
  claimed: Set<string>;
  /** When its record first had each wave as passed. */
  waveEnds: number[];
  endedAt?: number;
  /** Of a rollback, the rollout that it takes back. It has that one's layouts, and those of the newest that it cut short. */
  undone?: RolloutHistory;
  /** One for each version of its sets that it may have been frozen with. A guarantee is broken only if it is under all. */
  layouts: Layout[];
  /** Our syncs, by the member's name. */
  syncs: Map<string, Sync>;
}

/** What has happened before the fact that is being judged. */
export class History {
  readonly sets = new Sets();
  readonly pauses = new Pauses(this.sets);
  readonly selections: Selections = new Selections(this);
  /** The answers that checks have got. */
  readonly answers: Call[] = [];
  /** When a WaveLane was deleted. */
  readonly losses: number[] = [];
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

  /** The set that owns an Application, or did last, or is to generate it. */
  setOf(name: string): string | undefined {
    return this.member(name).owner ?? this.sets.listing(name);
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
    const { metadata, spec, status } = object;
    const before = this.rollouts.get(metadata.uid) ?? {
      object,
      scope: spec.scope,
      sets: [],
      turn: Infinity,
      created: fact,
      progress: [],
      places: new Map(),
      failures: new Map(),
      claimed: new Set(),
      waveEnds: [],
      undone: status.request?.undo ? this.undoneBy(object) : undefined,
      layouts: [],
      syncs: new Map(),
    };
    const rollout: RolloutHistory = {
      ...before,
      object,
      progress: status.members ? unpackProgress(status.members) : [],
    };
    if (status.endedAt) rollout.endedAt ??= at;
    if (status.plan && !rollout.plan) Object.assign(rollout, this.frozen(rollout, fact));
    else if (status.plan?.digest !== before.object.status.plan?.digest) rollout.plan = this.planOf(object);
    rollout.waveEnds = Array.from({ length: status.wavesPassed ?? 0 }, (_, wave) => before.waveEnds[wave] ?? at);
    rollout.failures = new Map();
    for (const [place, { state, synced }] of rollout.progress.entries()) {
      const { name } = rollout.plan.members[place];
      if (synced) rollout.claimed.add(name);
      if (state === 'failed') rollout.failures.set(name, before.failures.get(name) ?? at);
    }
    return rollout;
  }

  private undoneBy({ spec, status: { request } }: WaveRollout) {
    const advances = advancesIn(this, spec.scope);
    if (request.of) return advances.findLast(({ object }) => object.metadata.name === request.of.rollout);
    const last = frozenRollouts(this).findLast(({ scope, plan }) => scope === spec.scope && !plan.catchesUpAfter);
    return last?.undone ?? advances.at(-1);
  }

  private planOf({ metadata, status }: WaveRollout) {
    return decodePlan(chunkNames(metadata.name, status.plan).map((name) => this.chunks.get(name)));
  }

  private frozen({ object, scope, created, undone }: RolloutHistory, frozen: Moment) {
    const plan = this.planOf(object);
    // A rollback lists the sets of the rollout that it takes back, those that have left too.
    const sets = (plan.sets ?? [scope]).filter((set) => !undone || this.pauses.seatOf(set).present === scope);
    const versions = sets.map((set) => [set, this.sets.versions(set, created.horizon.read - SET_PASS)] as const);
    const mayMatch = (fleet: SimulatedFleet, index: number) =>
      fleet.waves
        .flat()
        .filter((name) =>
          this.selections.matches(fleet, fleet.rules[index], name, created.horizon.watched).includes(true),
        );
    return {
      plan,
      sets,
      turn: [...this.rollouts.values()].filter((other) => other.plan).length,
      frozen,
      frozenAt: frozen.at,
      places: new Map(plan.members.map(({ name }, place) => [name, place])),
      layouts: undone ? [...this.layoutsAfter(undone), ...undone.layouts] : layoutsOf(versions, plan, mayMatch),
    };
  }

  /** A newer rollout fills the caps anew, and a rollback goes by the waves as they were last shown. */
  private layoutsAfter(undone: RolloutHistory): Layout[] {
    const newest = advancesIn(this, undone.scope).at(-1);
    return newest?.turn > undone.turn ? newest.layouts : [];
  }

  /** Runs `look` with these in place of the rollouts that are known. */
  withRollouts(earlier: ReadonlyMap<string, RolloutHistory>, look: () => void) {
    const fill = (from: typeof earlier) => {
      this.rollouts.clear();
      for (const [uid, rollout] of from) this.rollouts.set(uid, rollout);
    };
    const present = new Map(this.rollouts);
    fill(earlier);
    look();
    fill(present);
  }

  keep(rollout: RolloutHistory) {
    const { object, scope, sets, undone, endedAt, created, syncs } = rollout;
    const wasOpen = this.rollouts.get(object.metadata.uid)?.endedAt === undefined;
    this.rollouts.set(object.metadata.uid, rollout);
    if (!undone || !wasOpen || endedAt === undefined || object.status.next?.undo) return;
    const lastAct = Math.max(...[created, ...syncs.values()].map(({ horizon }) => horizon.watched));
    this.pauses.endRollback(scope, sets, lastAct, endedAt);
  }

  record(fact: TimedFact) {
    this.pauses.record(fact);
    if (fact.type === 'head') this.head(fact.repoURL, fact.ref).set(fact.at, fact.commit);
    else if (fact.type === 'fleet') this.sets.record(fact.set, fact.fleet, fact.at);
    else if (fact.type === 'cluster') this.selections.label(fact.name, fact.labels, fact.at);
    else if (fact.type === 'answered' && fact.call.kind !== 'notification') this.answers.push(fact.call);
    else if ('command' in fact) this.people.record(fact);
    else if (fact.type === 'lost') this.losses.push(fact.at);
    else if (fact.type === 'windows') this.windows.set(fact.at, fact.windows);
    else if (fact.type !== 'wrote' && 'name' in fact) this.recordMember(this.member(fact.name), fact);
  }

  private recordMember(member: MemberHistory, fact: TimedFact) {
    if (isWithdrawal(fact)) this.rollouts.get(member.syncs.at(-1)?.id?.rollout)?.syncs.delete(member.name);
    member.record(fact);
    const request = newRequest(fact);
    if (request && isDeployment(request))
      this.rollouts.get(readOperationId(request)?.rollout)?.syncs.set(member.name, member.syncs.at(-1));
    const ours = member.syncs.findLast(({ id }) => id);
    if (ours && !member.hasComeGood(ours, 'healthy')) this.unsettled.add(member);
    else this.unsettled.delete(member);
    if (member.degradedSince < Infinity) this.degraded.add(member);
    else this.degraded.delete(member);
  }
}
