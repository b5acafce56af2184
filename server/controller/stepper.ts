import type { Receipt } from '../rollout/actions';
import { isFrozen } from '../rollout/record';
import type { Scratch } from '../rollout/scratch';
import type { Situation } from '../rollout/situation';
import { step, type Step } from '../rollout/step';
import { Shortlist } from './shortlist';
import { areSame } from './surveyor';

/** After a step over this many members, a scope rests for a millisecond. That is several times what the step took. */
const MEMBERS_PER_MILLISECOND = 20;

/** What the last whole step left, for as long as nothing but the Applications' status changes. */
interface Shortcut {
  premises: unknown[];
  scratch: Scratch;
  take(situation: Situation, receipts: readonly Receipt[], changed: ReadonlySet<string>): Step | undefined;
}

/**
 * Gives what `step` would, at less cost. Most events need no look at the other members. Steps that do are spaced by
 * their size, so that any number of events cost one, and a huge scope leaves time for the others.
 */
export class Stepper {
  private shortcut?: Shortcut;
  private readonly last = { whole: { at: -Infinity, size: 0 }, short: { at: -Infinity, size: 0 } };

  /** Something has changed that a situation does not show. */
  reconsider(): void {
    this.shortcut = undefined;
  }

  /**
   * `takeChanged` gives the UIDs of the members that have changed since it was last called, or nothing if any may have.
   * A number is the time at which to ask again: nothing was decided, and the receipts were not entered.
   */
  next(
    situation: Situation,
    scratch: Scratch,
    receipts: readonly Receipt[],
    takeChanged: () => ReadonlySet<string> | undefined,
  ): Step | number {
    const { now } = situation;
    const premises = premisesOf(situation);
    const { shortcut, last } = this;
    if (shortcut?.scratch === scratch && areSame(premises, shortcut.premises)) {
      if (restsUntil(last.short, now) > now) return restsUntil(last.short, now);
      const changed = takeChanged();
      const outcome = changed && shortcut.take(situation, receipts, changed);
      if (outcome) return outcome;
    }

    this.shortcut = undefined;
    if (restsUntil(last.whole, now) > now) return restsUntil(last.whole, now);
    takeChanged();
    last.whole = { at: now, size: situation.members.size };
    const outcome = step(situation, scratch, receipts);
    const take = this.shortcutAfter(situation, outcome);
    this.shortcut = take && { premises, scratch: outcome.scratch, take };
    return outcome;
  }

  private shortcutAfter({ now, latest }: Situation, outcome: Step): Shortcut['take'] | undefined {
    const { rollout, scratch, report, isNoNews } = outcome;
    if (isNoNews) {
      return (situation, _receipts, changed) =>
        situation.latest === latest && [...changed].every((uid) => isNoNews(situation.members.get(uid)))
          ? outcome
          : undefined;
    }
    if (!isFrozen(rollout) || !report?.idlers) return undefined;
    const shortlist = new Shortlist(rollout, scratch, report, report.idlers, now);
    return (situation, receipts, changed) => {
      const next = shortlist.step(situation, receipts, changed);
      this.last.short = { at: situation.now, size: shortlist.size };
      return next;
    };
  }
}

/** A clock that was set back ends the rest. */
function restsUntil({ at, size }: { at: number; size: number }, now: number): number {
  return now < at ? now : at + Math.floor(size / MEMBERS_PER_MILLISECOND);
}

/** The plan is made anew whenever a member comes, goes, or has another spec or other labels. */
function premisesOf(situation: Situation): unknown[] {
  const { plan, parsed, watchingSince, paused, held, sets, moves, inherited, basis } = situation;
  const standings = sets.map(({ uid, deleting, rollingSync }) => [uid, deleting, rollingSync]);
  const terms = JSON.stringify([[...held], standings, moves, [...inherited.keys()]]);
  return [plan, parsed, basis?.plan, watchingSince, paused, terms];
}
