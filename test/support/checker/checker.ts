import { readOperationId } from '../../../server/argocd/application/operation-id';
import { revisionsOf } from '../../../server/demo/argocd/requests';
import type { SimulatedGit } from '../../../server/demo/git';
import { newRequest, type TimedFact } from './facts';
import type { Guarantee, Sent } from './guarantee';
import { caps } from './guarantees/caps';
import { content } from './guarantees/content';
import { dependencies } from './guarantees/dependencies';
import { evidence } from './guarantees/evidence';
import { gates } from './guarantees/gates';
import { groups } from './guarantees/groups';
import { limit } from './guarantees/limit';
import { memory } from './guarantees/memory';
import { noSilence } from './guarantees/no-silence';
import { once } from './guarantees/once';
import { optIn } from './guarantees/opt-in';
import { order } from './guarantees/order';
import { pin } from './guarantees/pin';
import { respect } from './guarantees/respect';
import { rollback } from './guarantees/rollback';
import { selfHeal } from './guarantees/self-heal';
import { sequence } from './guarantees/sequence';
import { stop } from './guarantees/stop';
import { storage } from './guarantees/storage';
import { History, type RolloutHistory } from './history';
import { seatOf } from './records';
import { waveCommands } from './guarantees/wave-commands';

type Question = (guarantee: Guarantee) => Iterable<string> | undefined;

/** These hold one rollout against the records of those before it, which the backend no longer has once they are deleted. */
const RESTS_ON_RECORDS = ['Memory', 'Caps', 'Rollback', 'Self-heal', 'Storage'];

export interface Violation {
  guarantee: string;
  message: string;
}

/** Judges each fact as it happens, against the guarantees and the rules for groups, dependencies, caps, gates, rollbacks, repairs and what is stored. */
export class Checker {
  readonly violations: Violation[] = [];
  readonly history: History;
  /** Judges only by what reached the clusters from now on. */
  isContentOnly = false;
  private readonly waiting: TimedFact[] = [];
  /** For each waiting record that has been taken out of turn, what is left to do when its turn comes. */
  private readonly secondLooks = new Map<TimedFact, () => void>();
  private readonly guarantees: [string, Guarantee][] = Object.entries({
    Content: content,
    Order: order,
    Sequence: sequence,
    Evidence: evidence,
    Pin: pin,
    Memory: memory,
    Limit: limit,
    Stop: stop,
    Once: once,
    Respect: respect,
    'Opt-in': optIn,
    'No silence': noSilence,
    Groups: groups,
    Dependencies: dependencies,
    Caps: caps,
    Gates: gates,
    Rollback: rollback,
    'Wave commands': waveCommands,
    'Self-heal': selfHeal,
    Storage: storage,
  });

  constructor(
    git: SimulatedGit,
    private readonly onViolation: (violation: Violation) => void = () => undefined,
  ) {
    this.history = new History(git);
  }

  /**
   * A real API server orders the events of one kind only. So a sync waits here for the record of its claim, with all
   * that came after it, and a record for its chunks.
   */
  observe(fact: TimedFact) {
    if (fact.type === 'chunk') this.history.chunks.set(fact.object.metadata.name, fact.object);
    this.waiting.push(fact);
    while (this.waiting.length > 0) {
      if (this.isReady(this.waiting[0])) {
        const next = this.waiting.shift();
        this.secondLooks.get(next)?.();
        if (!this.secondLooks.delete(next)) this.judge(next);
        continue;
      }
      const record = this.waiting.find((each) => each.type === 'rollout' && !this.secondLooks.has(each));
      if (!record || !this.isReady(record)) return;
      this.judgeOutOfTurn(record);
    }
  }

  /** Why facts are still waiting. At the end of a history there must be none. */
  unjudged(): string[] {
    const [fact] = this.waiting;
    if (!fact) return [];
    if (fact.type === 'rollout') return [`${fact.object.metadata.name} names a plan that was never stored.`];
    return [`An operation on ${'name' in fact && fact.name} names a rollout that never claimed it.`];
  }

  private isReady(fact: TimedFact): boolean {
    if (fact.type === 'rollout') return this.history.hasChunksOf(fact.object);
    const id = readOperationId(newRequest(fact) ?? {});
    if (!id || id.purpose === 'heal' || fact.type !== 'application') return true;
    const rollout = this.history.rollouts.get(id.rollout);
    return rollout !== undefined && (id.purpose !== 'sync' || seatOf(rollout, fact.name)?.synced === true);
  }

  /**
   * A watch that had to list again has missed versions, so the record may rest on facts that still wait ahead of it. It
   * is only noted now. It is judged in its turn, against the records as they were before it.
   */
  private judgeOutOfTurn(record: TimedFact & { type: 'rollout' }) {
    const { history } = this;
    const before = new Map(history.rollouts);
    history.keep(history.advanced(record));
    history.record(record);
    this.secondLooks.set(record, () => history.withRollouts(before, () => this.judgeRecord(record)));
  }

  private judgeRecord(record: TimedFact & { type: 'rollout' }): RolloutHistory {
    const { history } = this;
    const rollout = history.advanced(record);
    this.ask((guarantee) => guarantee.onRecord?.(rollout, history.rollouts.get(record.object.metadata.uid), history));
    return rollout;
  }

  private judge(fact: TimedFact) {
    const { history } = this;
    this.ask((guarantee) => guarantee.onFact?.(fact, history));
    const request = newRequest(fact);
    const id = request && readOperationId(request);
    if (id && fact.type === 'application') {
      const revisions = revisionsOf(request.sync, request.sync);
      const rollout = history.rollouts.get(id.rollout);
      const sent = {
        ...fact,
        member: history.member(fact.name),
        replaced: fact.previous,
        request,
        id,
        revisions,
        rollout,
      };
      this.ask((guarantee) => guarantee[occasionOf(sent)]?.(sent, history));
    }
    if (fact.type === 'rollout') history.keep(this.judgeRecord(fact));
    history.record(fact);
  }

  private ask(question: Question) {
    for (const [name, guarantee] of this.guarantees) {
      if (this.isContentOnly && name !== 'Content') continue;
      if (this.history.losses.length > 0 && RESTS_ON_RECORDS.includes(name)) continue;
      for (const message of question(guarantee) ?? []) {
        const violation = { guarantee: name, message };
        this.violations.push(violation);
        this.onViolation(violation);
      }
    }
  }
}

function occasionOf({ id, rollout }: Sent) {
  if (id.purpose === 'heal') return 'onHeal';
  if (id.purpose !== 'sync') return 'onFollowUp';
  if (rollout.plan.promotes) return 'onPromote';
  return rollout.undone ? 'onUndo' : 'onSync';
}
