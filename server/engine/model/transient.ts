import type { JobOutcome } from '../../argocd/application/jobs';
import type { Member } from '../../argocd/application/member';
import { markOf } from '../../argocd/application/operation';
import type { Identity } from '../../argocd/identity';
import { excerpt } from '../../common/text';
import { reason, type Reason } from '../../contract/reasons';
import { subjectOf, type Action, type ActionResult, type Confirmation, type Twin } from './actions';
import type { Pin } from './rollout';
import type { Verdict } from './verdict';

/**
 * What the engine knows between two steps without storing it. Losing it in a crash costs a few more refreshes and
 * never a guarantee. Unless said otherwise the keys are Applications' UIDs.
 */
export interface Transient {
  /** The UID of the open rollout that all this is about; empty between rollouts. */
  rollout: string;
  refreshes: Map<string, Confirmation & { answered: boolean }>;
  /** The last verdict on it, and the mark of the operation before that. */
  verdicts: Map<string, { mark: string; verdict: Verdict }>;
  /** The revisions at which it was OutOfSync in the version that our sync was written to. */
  wereOutOfSync: Map<string, string[]>;
  /** The mark of its last hydration when we asked for another. */
  hydrations: Map<string, string>;
  /** What the Events said of its unwatched Jobs, after the operation of this mark. */
  jobs: Map<string, { mark: string; outcome: JobOutcome }>;
  /** The counterparts that have had their share of the pins. */
  served: Set<string>;
  /** By topic. */
  timers: Map<string, Timer>;
  failures: Map<string, { cause: string; at: number; count: number }>;
  /** Comparisons that looked like a change and proved to be none. This alone outlasts a rollout. */
  dismissed: Map<string, string>;
  /** By set: the latest round trip of its refresh annotation, its number, and the reading taken before the first. */
  trips: Map<string, { reading: string; number: number; state: 'sent' | 'back' | 'spoilt' }>;
  /** The readings after whose round trips the cache of the Applications was brought up to date. */
  cached: Set<string>;
  /** This step has looked at a set's refresh annotation. */
  heedsRoundTrips?: true;
  /** The UIDs of a group's sets, and since when it has had just those. */
  gathered?: { sets: string; since: number };
  /** The pins after which the other sets that a rollout waits for were asked. */
  examined?: string;
  /** Something has been waited for long since the pins were taken. */
  pinsAreOld?: true;
  /** How often the pins were taken anew for the sake of a dependency. */
  repins?: number;
  /** The members as they were when two readings agreed. */
  settled?: { reading: string; members: ReadonlyMap<string, Member> };
  /** By stream. */
  pins: Map<string, Pin>;
  /** That of the lane's other rollouts, each with the actions that it has asked for. */
  others: readonly { transient: Transient; actions: readonly Action[] }[];
  /** Of all the lane's rollouts, in the last step. */
  twins: readonly Twin[];
}

export type ReadonlyTransient = {
  readonly [Field in keyof Transient]: Transient[Field] extends Map<infer Key, infer Value>
    ? ReadonlyMap<Key, Value>
    : Transient[Field];
};

/** Since when something has been in one state, and how often we have acted on that. */
export interface Timer {
  readonly topic: string;
  readonly state: string;
  readonly since: number;
  readonly count: number;
}

export function emptyTransient(rollout = ''): Transient {
  return {
    rollout,
    refreshes: new Map(),
    verdicts: new Map(),
    wereOutOfSync: new Map(),
    hydrations: new Map(),
    jobs: new Map(),
    served: new Set(),
    timers: new Map(),
    failures: new Map(),
    dismissed: new Map(),
    trips: new Map(),
    cached: new Set(),
    pins: new Map(),
    others: [],
    twins: [],
  };
}

/** A copy of one rollout's, for one step to write in, with the outcome of its last actions entered. */
export function carryOver(all: Transient, outcomes: readonly ActionResult[], rollout: string, now: number): Transient {
  const dismissed = new Map(all.dismissed);
  const other = all.others.find(({ transient }) => transient.rollout === rollout);
  const last = other?.transient ?? all;
  if (last.rollout !== rollout) return { ...emptyTransient(rollout), dismissed };
  const results = outcomes.filter(({ action }) => all.others.find(({ actions }) => actions.includes(action)) === other);
  const transient: Transient = {
    ...last,
    refreshes: new Map(last.refreshes),
    verdicts: new Map(last.verdicts),
    wereOutOfSync: new Map(last.wereOutOfSync),
    hydrations: new Map(last.hydrations),
    jobs: new Map(last.jobs),
    served: new Set(last.served),
    timers: new Map(last.timers),
    failures: new Map(last.failures),
    dismissed,
    trips: new Map(last.trips),
    cached: new Set(last.cached),
    heedsRoundTrips: undefined,
    pins: new Map(last.pins),
    others: [],
    twins: [],
  };
  for (const outcome of results) enter(transient, outcome, now);
  return transient;
}

function enter(transient: Transient, outcome: ActionResult, now: number): void {
  const { action } = outcome;
  const { uid } = subjectOf(action);
  if (outcome.result === 'failed') {
    transient.failures.set(uid, {
      cause: outcome.cause,
      at: now,
      count: (transient.failures.get(uid)?.count ?? 0) + 1,
    });
    return;
  }
  transient.failures.delete(uid);
  if (outcome.result === 'outdated') return;
  if (action.type === 'refresh' && action.confirmation !== undefined) {
    transient.refreshes.set(uid, { ...action.confirmation, answered: false });
  } else if (action.type === 'refreshSet') {
    transient.trips.set(uid, { reading: action.reading, number: action.number, state: 'sent' });
  } else if (action.type === 'hydrate') {
    transient.hydrations.set(uid, action.member.hydration?.mark ?? '');
  } else if (action.type === 'readJobs' && outcome.jobs) {
    transient.jobs.set(uid, { mark: markOf(action.member.operation), outcome: outcome.jobs });
  } else if (action.type === 'updateCache') {
    transient.cached.add(action.reading);
  }
}

/** A failing request explains a wait better than what the request was for. */
export function explainWait({ failures }: ReadonlyTransient, subject: Identity, wait: Reason): Reason {
  const failure = failures.get(subject.uid);
  return failure ? reason('WriteFailed', subject.name, excerpt(failure.cause)) : wait;
}
