import type { WaveScope } from '../../../server/store/objects';
import type { Horizon, Moment, TimedFact } from './facts';
import type { Sets } from './sets';
import { Timeline } from './timeline';

interface Mark {
  since: number;
  /** The backend set it as it ended a rollout, so no move can have been on its way. */
  isOwn?: boolean;
  /** It was asked of a set that was moving, so nobody can tell which WaveScope has it. */
  isLoose?: boolean;
}

/** Which scopes must be paused by all that has happened, which ones the WaveScopes say are, and which group has which set. */
export class Pauses {
  /** Whether anything has happened that may pause a scope. */
  hasCause = false;
  /** When someone last tried to lift a pause, by scope. */
  private readonly resumes = new Map<string, number>();
  private readonly marks = new Map<string, Mark>();
  private readonly said = new Set<string>();
  private readonly stored = new Map<string, Timeline<boolean>>();
  private readonly seats = new Map<string, Timeline<string>>();
  private readonly asked = new WeakMap<object, Horizon>();

  constructor(private readonly sets: Sets) {}

  /** The scope that has the set, by the set's own WaveScope. */
  seatOf(set: string): Timeline<string> {
    return this.seats.get(set) ?? new Timeline(set);
  }

  /** Whether the scope's WaveScope, or that of one of its sets, says so. */
  storedFor(scope: string): Timeline<boolean> {
    return this.stored.get(scope) ?? new Timeline(false);
  }

  /** `sets` are those that the scope is sure to know of. It hears of others that join from its watch. */
  binds(scope: string, sets: string[], { read, watched }: Horizon): boolean {
    const joined = this.seatedIn(scope).filter((set) => this.seatOf(set).since < watched);
    return [scope, ...sets, ...joined].some((name) => this.marks.get(name)?.since < read);
  }

  /** A rollback pauses the scope just before it ends, so a resume after its last act may have come after the pause. */
  endRollback(scope: string, sets: string[], lastAct: number, at: number) {
    if (![scope, ...sets].some((name) => this.resumes.get(name) >= lastAct))
      this.mark(scope, { since: at, isOwn: true });
  }

  record(fact: TimedFact) {
    this.hasCause ||= mayPause(fact);
    if ('command' in fact && 'wave' in fact.command) return;
    if (fact.type === 'scope') this.recordScope(fact.object, fact);
    else if (fact.type === 'lost') this.forgetIfRemoved(fact.scope, fact.kind);
    else if (fact.type === 'paused' && fact.paused) this.mark(fact.scope, { since: fact.at });
    else if (fact.type === 'paused') {
      const loose = [...this.marks].filter(([, { isLoose }]) => isLoose).map(([name]) => name);
      this.lift([fact.scope, ...loose], fact.at);
    } else if (fact.type === 'asked') {
      this.asked.set(fact.command, fact.horizon);
      if (fact.command.action !== 'resume') return;
      const scopes = this.placesOf(fact.set, fact.horizon);
      const mates = [...this.seats.keys()].filter((set) =>
        this.placesOf(set, fact.horizon).some((it) => scopes.includes(it)),
      );
      this.lift([fact.set, ...scopes, ...mates], fact.at);
    } else if (fact.type === 'acknowledged') {
      const { action } = fact.command;
      if (action !== 'pause' && !(action === 'abort' && fact.changed)) return;
      const [scope, ...others] = this.placesOf(fact.set, this.asked.get(fact.command));
      this.mark(others.length > 0 ? fact.set : scope, { since: fact.at, isLoose: others.length > 0 });
    }
  }

  /** To delete a set and then its WaveScope is the way to start afresh, so the pause need not outlast that. */
  private forgetIfRemoved(set: string, deleted: string) {
    if (deleted === 'WaveScope' && !this.sets.constellations.present.fleets.has(set)) this.marks.delete(set);
  }

  /** Each scope that a backend may take the set to be in. */
  private placesOf(set: string, { watched }: Horizon): string[] {
    const declared = this.sets.during(watched).map((constellation) => constellation.scopeOf(set));
    return [...new Set([...declared, ...this.seatOf(set).during(watched)])];
  }

  private seatedIn(scope: string): string[] {
    return [...this.seats].filter(([, seat]) => seat.present === scope).map(([set]) => set);
  }

  private mark(scope: string, mark: Mark) {
    if (!this.marks.has(scope)) this.marks.set(scope, mark);
  }

  private lift(scopes: string[], at: number) {
    for (const scope of scopes) {
      this.marks.delete(scope);
      this.resumes.set(scope, at);
    }
  }

  private recordScope({ metadata: { name }, spec, status }: WaveScope, moment: Moment) {
    const group = status?.group;
    const [from, to] = [this.seatOf(name).present, group === undefined ? name : `${group}.group`];
    if (from !== to) {
      if (from !== name) this.leave(name, from, moment);
      this.seats.set(name, this.seatOf(name));
      this.seatOf(name).set(moment.at, to);
    }
    if (spec?.paused) this.said.add(name);
    else this.said.delete(name);
    for (const scope of new Set([name, from, to])) {
      const isPaused = [scope, ...this.seatedIn(scope)].some((each) => this.said.has(each));
      this.stored.set(scope, this.storedFor(scope));
      this.storedFor(scope).set(moment.at, isPaused);
    }
  }

  /** A pause stays on both sides, unless someone has tried to lift it from one while it may have been on its way there. */
  private leave(set: string, group: string, { horizon }: Moment) {
    const pass = (from: string, to: string) => {
      const mark = this.marks.get(from);
      const isKnown = mark && !mark.isLoose && (mark.isOwn || mark.since < horizon.read);
      if (isKnown && !(this.resumes.get(to) >= mark.since)) this.mark(to, mark);
    };
    pass(set, group);
    for (const from of [group, ...this.seatedIn(group)]) pass(from, set);
  }
}

function mayPause(fact: TimedFact): boolean {
  if (fact.type === 'asked') return ['pause', 'abort'].includes(fact.command.action);
  return (
    fact.type === 'paused' ||
    fact.type === 'lost' ||
    (fact.type === 'rollout' && fact.object.status.request?.undo === true)
  );
}
