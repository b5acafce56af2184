import { isSameRevision } from '../../argocd/sources';
import type { HistoryView, PastRolloutView } from '../../contract/history';
import { holdsByRecord, isMeant, takes, type PinView } from '../../contract/revision-order';
import type { RevisionsView } from '../../contract/revisions';
import type { SetView, StreamView } from '../../contract/set-view';
import { decisiveRollout, pinnedForward } from '../../engine/history/arrival';
import type { Clock } from '../../runtime/clock';
import { EXIT } from '../command-error';
import { Fault } from './fault';
import type { AskGit, Finding } from './git';
import type { Wanted } from './requests';
import { TimedOut, type Session } from './session';
import { findFailedCatchUp, isAtRest, judge, lags, takesIn, unlessInVain, type Goal, type Verdict } from './verdict';

const ASK_AGAIN_AFTER = 60_000;
/** A rollout succeeds without these. */
const EXCUSED = ['failed', 'held', 'skipped', 'deferred'];
const COMMIT = /^[0-9a-f]{40,64}$/;

/** Finds out whether the revision of `--revision`, or a later one, has arrived. Git's word counts before the history's. */
export class Arrival {
  private readonly findings = new Map<string, { finding: Finding; at: number }>();
  /** Why Git could not tell, the last time that it was needed. */
  private doubt?: string;

  constructor(
    private readonly wanted: Wanted,
    private readonly means: { session: Session; clock: Clock; askGit: AskGit },
  ) {}

  async judge(goal: Goal, view: SetView, history: HistoryView): Promise<Verdict> {
    if (goal.asked) return this.confirm(judge(goal, view, history), history);
    this.requireOneChart(view);
    this.doubt = undefined;
    const { revision } = this.wanted;
    if (lags(history, view)) return { is: 'waiting', message: view.reason.message };
    const holder = await this.holder(view, history);
    if (holder) {
      const asked = { rollout: holder.name };
      return this.confirm(judge({ ...goal, asked, group: view.group?.name }, view, history), history);
    }
    if (await this.changesNothing(view, history)) {
      return { is: 'succeeded', message: `${revision} has nothing to roll out: it changes no Application.` };
    }
    return unlessInVain(
      { is: 'waiting', message: this.whyWaiting(findFailedCatchUp(goal, view, history) ?? view) },
      view,
    );
  }

  async holder(view: SetView, history: HistoryView): Promise<PastRolloutView | undefined> {
    const holding = new Set<PastRolloutView>();
    let isReplaced = false;
    for (const rollout of pinnedForward(history.rollouts)) {
      // Git is asked only about those that can be decisive.
      if (isReplaced && rollout.endedAt) continue;
      if (takesIn(rollout, view) && (await this.findHolding(rollout.pins, history))) holding.add(rollout);
      else isReplaced = true;
      if (decisiveRollout(history, (each) => holding.has(each))?.phase === 'Succeeded') break;
    }
    const holder = decisiveRollout(history, (each) => holding.has(each));
    // A promotion brings the revision to one wave. The rollout that brings it to the set has yet to come.
    if (holder?.promotes !== undefined) return undefined;
    return holder?.phase === 'Succeeded' && isSyncedAway(view) ? undefined : holder;
  }

  /** Returns the stream whose head holds the revision. */
  async requireOnBranch(): Promise<StreamView> {
    const { session } = this.means;
    const { revision } = this.wanted;
    const { streams } = await session.revisions({ refresh: true });
    const heads = streams.flatMap(({ head, compared, ...stream }) =>
      (head === undefined ? compared : [head]).map((each) => ({ ...stream, revision: each })),
    );
    this.doubt = undefined;
    const found = await this.findHolding(heads, await session.history());
    if (found) return { repoURL: found.repoURL, chart: found.chart, targetRevision: found.targetRevision };
    throw this.refusalOf(
      revision,
      streams.filter((stream) => this.isCandidate(stream)),
    );
  }

  private refusalOf(revision: string, streams: readonly StreamView[]): Fault {
    const followed = streams.map(({ repoURL, targetRevision }) => `${targetRevision} of ${repoURL}`).join(', or ');
    if (this.doubt === undefined && COMMIT.test(revision)) {
      const fix = 'Check the SHA, and that it was pushed there. To deploy it all the same, give --exact.';
      return new Fault('revision-not-on-branch', `${revision} is not on ${followed}. ${fix}`);
    }
    const unknown = `${revision} is not the head of ${followed}, and no rollout on record had it.`;
    const fix =
      this.doubt === undefined
        ? 'Leave out --revision to roll out the head, or give --exact to deploy this one.'
        : `Git could not say whether the head holds it: ${this.doubt}. Run this in the checkout that it was pushed from.`;
    return new Fault('revision-unknown', `${unknown} ${fix}`);
  }

  private whyWaiting({ reason }: Pick<SetView, 'reason'>): string {
    const doubt = this.doubt === undefined ? '' : ` Git could not say whether one holds it: ${this.doubt}.`;
    return `No rollout has taken up ${this.wanted.revision} yet.${doubt} ${reason.message}`;
  }

  /** The backend takes a later head to hold an earlier one, which a forced push makes untrue. */
  private async confirm(verdict: Verdict, history: HistoryView): Promise<Verdict> {
    const { revision, exact } = this.wanted;
    const { is, rollout } = verdict;
    const pins = rollout?.pins.filter((pin) => this.isCandidate(pin)) ?? [];
    if (is !== 'succeeded' || !rollout || pins.length === 0) return verdict;
    if (pins.some((pin) => isSameRevision(revision, pin.revision))) return verdict;
    for (const pin of exact ? [] : pins) {
      if (pin.chart === undefined ? (await this.ask(pin)).is !== 'no' : holdsByRecord(history, pin, revision))
        return { ...verdict, message: `${verdict.message} It is at a revision after ${revision}.` };
    }
    const at = [...new Set(pins.map((pin) => pin.revision))].join(', ');
    return {
      is: 'failed',
      message: `${rollout.name} has rolled out ${at}, which ${exact ? 'is not' : 'lacks'} ${revision}.`,
    };
  }

  /** The commit may also be to a generator's files, so the set is generated again before it counts as unchanged. */
  private async changesNothing(view: SetView, history: HistoryView): Promise<boolean> {
    const { session } = this.means;
    const isQuiet = isAtRest(view) || view.reason.code === 'Manual';
    if (!isQuiet || view.newerChange || !(await this.isSyncedWithIt(await session.revisions({}), history)))
      return false;
    const fresh = await session.revisions({ refresh: true });
    return fresh.generated && fresh.phase === view.phase && this.isSyncedWithIt(fresh, history);
  }

  private async isSyncedWithIt({ unchanged, streams }: RevisionsView, history: HistoryView): Promise<boolean> {
    for (const { compared, ...stream } of unchanged ? streams : []) {
      let allHold = compared.length > 0;
      for (const revision of compared) allHold &&= await this.holds({ ...stream, revision }, history);
      if (allHold) return true;
    }
    return false;
  }

  private async findHolding(pins: readonly PinView[], history: HistoryView): Promise<PinView | undefined> {
    const same = pins.find((pin) => this.isCandidate(pin) && isSameRevision(this.wanted.revision, pin.revision));
    if (same) return same;
    for (const pin of pins) if (await this.holds(pin, history)) return pin;
    return undefined;
  }

  private async holds(pin: PinView, history: HistoryView): Promise<boolean> {
    const { revision, exact } = this.wanted;
    if (!this.isCandidate(pin)) return false;
    if (isSameRevision(revision, pin.revision)) return true;
    if (exact) return false;
    const finding = await this.ask(pin);
    if (finding.is !== 'unknown') return finding.is === 'yes';
    if (holdsByRecord(history, pin, revision)) return true;
    if (COMMIT.test(revision)) this.doubt = finding.cause;
    return false;
  }

  private async ask(pin: PinView): Promise<Finding> {
    const { session, clock, askGit } = this.means;
    if (!COMMIT.test(pin.revision)) return { is: 'unknown', cause: `${pin.revision} is not a full commit SHA` };
    const known = this.findings.get(pin.revision);
    if (known && (known.finding.is !== 'unknown' || clock.now() - known.at < ASK_AGAIN_AFTER)) return known.finding;
    const finding = await askGit({ ...pin, commit: this.wanted.revision }, session.signal);
    if (session.signal.aborted) throw new TimedOut();
    this.findings.set(pin.revision, { finding, at: clock.now() });
    return finding;
  }

  private isCandidate(stream: StreamView): boolean {
    return takes(stream, this.wanted.revision) && isMeant(stream, this.wanted.stream);
  }

  /** A commit belongs to one history, but any chart may have a version above this one. */
  private requireOneChart({ streams }: SetView): void {
    const { revision, exact } = this.wanted;
    const charts = streams.filter((stream) => stream.chart !== undefined && this.isCandidate(stream));
    const names = [...new Set(charts.map(({ repoURL, chart = '' }) => `${chart} of ${repoURL}`))];
    if (exact || names.length < 2) return;
    const message = `${revision} could be a version of ${names.join(', or of ')}. Say which with --chart or --repo.`;
    throw new Fault('bad-request', message, { exitCode: EXIT.usage });
  }
}

/** A success no longer speaks for an Application that someone has synced elsewhere since. */
function isSyncedAway({ rollout, inFlight, waves }: SetView): boolean {
  // One that is catching up is not yet proved either.
  const applications = waves
    .flatMap((wave) => wave.applications)
    .filter((application) => !inFlight.some(({ name }) => name === application.rollout));
  return (
    rollout?.phase === 'Succeeded' && applications.some(({ state, unproved }) => unproved && !EXCUSED.includes(state))
  );
}
