import type { Call } from '../../world';
import type { DeclaredCheck, DeclaredWave } from '../declared';
import { underEveryFleet, type Guarantee } from '../guarantee';
import type { History, RolloutHistory } from '../history';
import type { Layout } from '../layout';
import { isAwaited } from '../proof';
import { isGivenUp, seatOf, unprovedSync } from '../records';

/**
 * No sync comes before its wave's `before` checks have passed. A wave that has a synced or unproved member passes, and
 * lets later ones sync, only after its bake and its `after` checks. All is read from what the endpoints really answered.
 */
export const gates: Guarantee = {
  *onSync({ member, rollout, at }, history) {
    yield* underEveryFleet(rollout, (layout) => {
      const own = layout.waveOf(member.name);
      const { at: since } = rollout.created;
      const unmet = own.before.find(
        (check) => !hasPassed(check, answersTo(check, 'before', own, rollout, history), since, since),
      );
      if (unmet) return `${member.name} was synced before ${endpointOf(unmet)} had let its wave start.`;
      const open = firstOwed(layout.before(member.name), rollout, layout, history, at);
      return open && `${member.name} was synced before ${open}.`;
    });
  },

  *onRecord(rollout, before, history) {
    const { plan, waveEnds, undone, object } = rollout;
    if (undone || plan?.promotes || waveEnds.length === (before?.waveEnds.length ?? 0)) return;
    const passed = plan.members.filter(({ wave }) => wave >= (before?.waveEnds.length ?? 0) && wave < waveEnds.length);
    yield* underEveryFleet(rollout, (layout) => {
      const waves = [...new Set(passed.map(({ name }) => layout.waveOf(name)))];
      const open = firstOwed(waves, rollout, layout, history, waveEnds.at(-1));
      return open && `${object.metadata.name} passed a wave before ${open}.`;
    });
  },
};

function firstOwed(waves: DeclaredWave[], rollout: RolloutHistory, layout: Layout, history: History, now: number) {
  for (const wave of waves) {
    const start = wave.bake > 0 || wave.after.length > 0 ? earliestStart(wave, rollout, layout, history) : undefined;
    if (start === undefined) continue;
    if (now < start + wave.bake) return `${wave.names} had baked for ${wave.bake / 1000} s`;
    const unfit =
      wave.bake > 0 && wave.names.find((name) => wasUnfit(name, start + wave.bake, rollout, layout, history));
    if (unfit) return `${unfit} had been Healthy with the change at the end of its bake`;
    const unmet = wave.after.find((check) => {
      const answers = answersTo(check, 'after', wave, rollout, history);
      return !hasPassed(
        check,
        answers,
        check.prometheus ? start + wave.bake : start,
        mayHaveRestarted(wave, rollout, history) ? Infinity : start,
      );
    });
    if (unmet) return `${endpointOf(unmet)} had passed ${wave.names}`;
  }
  return undefined;
}

/** When the last of the wave's members had come good. Undefined if the wave has nothing to prove. */
function earliestStart(wave: DeclaredWave, rollout: RolloutHistory, layout: Layout, history: History) {
  const times = wave.names.flatMap((name) => {
    const member = history.member(name);
    if (!isAwaited(member, rollout, layout, history) || isGivenUp(rollout, name)) return [];
    const sync = rollout.syncs.get(name);
    if (sync && !sync.isBlank) return member.cameGoodAt(sync, wave.waitFor) ?? Infinity;
    return seatOf(rollout, name) && unprovedSync(member, rollout, history) ? rollout.created.at : [];
  });
  return times.length > 0 ? Math.max(...times) : undefined;
}

/** Whether a member that we synced, and nobody else since, has never been Healthy with the change from `end` on. */
function wasUnfit(name: string, end: number, rollout: RolloutHistory, layout: Layout, history: History): boolean {
  const member = history.member(name);
  const sync = rollout.syncs.get(name);
  if (!sync || sync.isBlank || sync !== member.syncs.at(-1)) return false;
  if (!isAwaited(member, rollout, layout, history) || isGivenUp(rollout, name)) return false;
  // Against another target, status may not tell an edit from the newer change.
  const hasSameTarget =
    member.sources.during(sync.requestedAt).length === 1 &&
    rollout.plan.pins.every(({ repoURL, targetRevision, revision }) => {
      return history
        .head(repoURL, targetRevision)
        .during(sync.requestedAt)
        .every((head) => head === revision);
    });
  const resources = hasSameTarget ? sync.resources : [];
  return !member.hasProved({ resources }, { waitFor: 'healthy', prune: false }, end - rollout.created.cacheLag);
}

/** A member that comes back starts the checks afresh, at a time that only the backend knows. */
function mayHaveRestarted({ names }: DeclaredWave, rollout: RolloutHistory, { people, selections }: History) {
  const wasAside = (name: string) =>
    people.mayHaveHeld(name, rollout) || selections.deferrals(name, rollout.created.horizon.watched).includes(true);
  return names.some(wasAside);
}

/** Outside the simulator a query does not say whose it is. */
function answersTo(
  check: DeclaredCheck,
  when: Call['when'],
  wave: DeclaredWave,
  rollout: RolloutHistory,
  history: History,
) {
  const weights = wave.names.map((name) => seatOf(rollout, name)?.weight);
  return history.answers.filter(
    (call) =>
      call.endpoint === check[call.kind] &&
      (call.rollout === undefined ||
        (call.rollout === rollout.object.metadata.name &&
          call.when === when &&
          call.query === check.query?.trim() &&
          weights.includes(call.wave))),
  );
}

/**
 * Whether one that was asked since `since` passed, with no more than `failureLimit` failures since `countsFrom` before
 * it. A failed answer that a crash lost is asked for again with the same key, and does not count.
 */
function hasPassed(check: DeclaredCheck, answers: Call[], since: number, countsFrom: number): boolean {
  const pass = answers.find((call) => call.askedAt >= since && isPass(check, call));
  if (!pass) return false;
  const failures = answers
    .slice(0, answers.indexOf(pass))
    .filter(
      (call) => call.outcome === 'fail' && call.askedAt >= countsFrom && call.idempotencyKey !== pass.idempotencyKey,
    );
  return new Set(failures.map(({ idempotencyKey }) => idempotencyKey)).size <= (check.failureLimit ?? 0);
}

function isPass({ min = -Infinity, max = Infinity }: DeclaredCheck, { kind, outcome = 'pass', reply }: Call): boolean {
  const isGood =
    kind === 'webhook' || (reply.status === 200 && reply.value !== null && reply.value >= min && reply.value <= max);
  return outcome === 'pass' && isGood;
}

function endpointOf({ webhook, prometheus }: DeclaredCheck): string {
  return webhook ?? prometheus;
}
