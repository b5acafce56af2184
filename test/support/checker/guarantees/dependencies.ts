import type { Source } from '../../../../server/argocd/objects';
import { sourcesOf } from '../../../../server/demo/argocd/requests';
import { isSame } from '../../../../server/demo/memory/json';
import { render, type Rendering } from '../../../../server/demo/render';
import { clusterNameOf } from '../../fleet-clusters';
import { sourcesOfFleet, type SimulatedFleet } from '../../fleet-manifest';
import { declaredWeight, isOptedIn } from '../declared';
import { wasAsked } from '../content/delivery';
import type { Guarantee, Sent } from '../guarantee';
import type { History, RolloutHistory } from '../history';
import type { MemberHistory } from '../member-history';
import {
  advancesIn,
  advancesOf,
  frozenSources,
  isCatchUp,
  isRelease,
  offeredTo,
  pinOf,
  seatOf,
  unprovedSync,
} from '../records';
import type { Constellation } from '../sets';

interface Gate {
  rollout: RolloutHistory;
  /** See `changeTime`. */
  since: number;
  history: History;
  isOfCounterpart?: boolean;
}

/**
 * A rollout syncs nothing before the sets that it depends on, and those that they depend on, have had what its pins bring
 * them, are Healthy with it, and have proved it in their own waves. None is frozen on a cycle.
 */
export const dependencies: Guarantee = {
  *onRecord({ object, scope, plan, frozen, undone }, before, history) {
    if (!plan || before?.plan || undone) return;
    const isCyclic = (sets: Constellation) => sets.dependenciesOf(scope).some((set) => sets.scopeOf(set) === scope);
    if (history.sets.during(frozen.horizon.watched).every(isCyclic)) {
      yield `${object.metadata.name} was frozen, though ${scope} depends on itself.`;
    }
  },

  *onSync(sent, history) {
    const { member, rollout, revisions } = sent;
    const gate = { rollout, since: changeTime(rollout, history), history };
    for (const [set, fault] of [...faultsOfWholeSets(gate), ...faultsOfCounterparts(sent, gate)]) {
      if (fault && !mayGoWithout(set, gate))
        yield `${member.name} was synced at ${revisions} and depends on ${set}, but ${fault}.`;
    }
  },
};

/** Only the start is gated. */
function faultsOfWholeSets(gate: Gate) {
  const { rollout, since, history } = gate;
  if (rollout.syncs.size > 0) return [];
  const known = history.sets.during(rollout.frozen.horizon.watched, rollout.frozenAt);
  return inAll(known.map((sets) => sets.dependenciesOf(rollout.scope, ({ per }) => !per))).map((set) => {
    const faults = history.sets.versions(set, since).map((fleet) => faultIn(set, fleet, fleet.waves.flat(), gate));
    return [set, faults.length === 0 ? 'it does not exist' : (common(faults) ?? faultAhead(set, gate))];
  });
}

/** Each sync is gated, by the Applications that surely share its cluster or its label. */
function faultsOfCounterparts({ member, horizon }: Sent, gate: Gate) {
  const { rollout, history } = gate;
  const known = history.sets.during(Math.min(rollout.frozen.horizon.watched, horizon.watched));
  const own = known[0].fleets.get(history.setOf(member.name));
  const pers = known[0].setsOf(rollout.scope).flatMap((set) => known[0].entriesOf(set).flatMap(({ per }) => per ?? []));
  return pers.flatMap((per) => {
    const placeOf = (fleet: SimulatedFleet | undefined, name: string) =>
      per === 'cluster' ? fleet && clusterNameOf(fleet, name) : fleet?.labels?.[name]?.[per.label];
    const isAlike = (fleet: SimulatedFleet, name: string) =>
      placeOf(fleet, name) === placeOf(own, member.name) && history.member(name).createdAt < rollout.created.at;
    const faultOf = (set: string, fleet: SimulatedFleet) =>
      faultIn(
        set,
        fleet,
        fleet.waves.flat().filter((name) => isAlike(fleet, name)),
        { ...gate, isOfCounterpart: true },
      );
    return inAll(known.map((sets) => sets.dependenciesOf(rollout.scope, (entry) => isSame(entry.per, per)))).map(
      (set) => [set, common(history.sets.versions(set, gate.since).map((fleet) => faultOf(set, fleet)))],
    );
  });
}

function inAll([first, ...others]: string[][]): string[] {
  return first.filter((name) => others.every((names) => names.includes(name)));
}

/** A rollout of that set was taken back, and a person has named it since, or a release has done without it. */
function mayGoWithout(set: string, { rollout, history }: Gate): boolean {
  const takenBack = [...history.rollouts.values()].flatMap((other) =>
    ['AbortedBy', 'RejectedBy'].includes(other.object.status.reason) ? other : (other.undone ?? []),
  );
  const scopes = history.sets.during(-Infinity).map((sets) => sets.scopeOf(set));
  return takenBack
    .filter(({ scope }) => scopes.includes(scope))
    .some(
      ({ object, created }) =>
        wasAsked(history, created.at, ({ accept }) => accept === object.metadata.name) ||
        advancesIn(history, rollout.scope).some(
          (own) =>
            own.object.status.phase === 'Succeeded' &&
            !own.object.status.counts.behind &&
            own.plan.despite?.some((each) => each.rollout === object.metadata.name),
        ),
    );
}

/** When the rollout and all that it brings had come to be. Whatever a dependency had pending by then goes first. */
function changeTime(rollout: RolloutHistory, history: History): number {
  const { created, plan, frozenAt } = rollout;
  const pushes = plan.pins.map(({ repoURL, targetRevision, revision }) =>
    history.head(repoURL, targetRevision).firstBecame((head) => head === revision, created.at),
  );
  const edits = plan.members.map(({ name }) => {
    const member = history.member(name);
    const frozen = frozenSources(member, rollout);
    return member.sources.firstBecame((sources) => isSame(sources, frozen), created.at);
  });
  return Math.max(created.at, ...[...pushes, ...edits].filter((time) => time <= frozenAt));
}

/** A fault counts only if it is one under every version of the set. */
function common(faults: (string | undefined)[]): string | undefined {
  return faults.every(Boolean) ? faults.at(-1) : undefined;
}

/** In a group, the other sets' waves before the last of this one count too. Whom a cap puts there is not known here. */
function faultAhead(set: string, gate: Gate): string | undefined {
  const { rollout, since, history } = gate;
  const from = Math.min(since, rollout.frozen.horizon.watched);
  const known = history.sets.during(from);
  const scope = known[0].scopeOf(set);
  const isSteered = (sets: Constellation) => sets.setsOf(scope).every((each) => isOptedIn(sets.fleets.get(each)));
  const isSeated = (each: string) =>
    known.every((sets) => sets.scopeOf(each) === scope) &&
    history.pauses
      .seatOf(each)
      .during(from)
      .every((seat) => seat === scope);
  if (!isSeated(set) || !known.every(isSteered)) return undefined;
  const lastOf = (fleet: SimulatedFleet) =>
    declaredWeight(fleet, fleet.rules ? 0 : fleet.waves.findLastIndex((names) => names.length > 0));
  const last = Math.min(...history.sets.versions(set, from).map(lastOf));
  const ahead = (fleet: SimulatedFleet) =>
    fleet.rules ? [] : fleet.waves.filter((_, index) => declaredWeight(fleet, index) < last).flat();
  const faultOf = (mate: string) =>
    common(history.sets.versions(mate, from).map((fleet) => faultIn(mate, fleet, ahead(fleet), gate)));
  return known[0]
    .setsOf(scope)
    .filter((mate) => mate !== set && isSeated(mate))
    .map(faultOf)
    .find(Boolean);
}

function faultIn(set: string, fleet: SimulatedFleet, names: string[], gate: Gate) {
  const { rollout, since, history, isOfCounterpart } = gate;
  for (const name of names) {
    const member = history.member(name);
    const renderings = sharesOf(member, fleet, gate);
    if (isExcused(member, set, fleet, renderings, since, history)) continue;
    const isAside = mayBeAway(name, rollout, history);
    // Drift is no pending change, so what it ran just after its last sync counts too.
    const from = Math.min(
      since - rollout.created.cacheLag,
      member.syncs.findLast(({ endedAt }) => endedAt < since)?.endedAt ?? -Infinity,
    );
    const terms = { waitFor: isAside ? 'synced' : 'healthy', prune: false };
    if (!renderings.some((rendering) => member.hasProved(rendering, terms, from))) {
      return `${name} has not been Healthy with its share of that`;
    }
    if (isAside) continue;
    if (member.degradedSince < Math.min(since, rollout.frozen.horizon.watched)) return `${name} is Degraded`;
    const unproved =
      isOptedIn(fleet) && unprovedSync(member, isOfCounterpart ? { ...rollout, turn: Infinity } : rollout, history);
    if (unproved && unproved.requestedAt < rollout.frozen.horizon.watched) {
      return `the wave of ${name} has not succeeded since it was given ${unproved.revisions}`;
    }
  }
  return undefined;
}

/** It is gone or going, left out, skipped, or was away all through a release of its set: if held, of this very change. */
function isExcused(
  member: MemberHistory,
  set: string,
  fleet: SimulatedFleet,
  shares: Rendering[],
  since: number,
  history: History,
) {
  const { name } = member;
  if (fleet.generator === 'directories' ? !member.application : member.wasDeletedSince(since)) return true;
  if (!isOptedIn(fleet)) return false;
  const all = advancesOf(history, set);
  const recent = all.slice(
    Math.max(
      0,
      all.findLastIndex(({ frozenAt }) => frozenAt < since),
    ),
  );
  const isUnplaced = fleet.rules !== undefined || fleet.policy?.unmatched === 'never';
  return recent.some((rollout) => {
    const seat = seatOf(rollout, name);
    if (!seat) return false;
    if (isUnplaced && seat.weight === undefined) return true;
    if (history.people.mayHaveSkipped(name, rollout)) return true;
    const isSameChange =
      seat.state !== 'held' || shares.some((share) => isSame(share, offeredTo(member, rollout, history)));
    return isSameChange && isRelease(rollout) && seat.state !== 'passed' && mayBeAway(name, rollout, history);
  });
}

function mayBeAway(name: string, rollout: RolloutHistory, { people, selections }: History): boolean {
  return (
    people.mayHaveHeld(name, rollout) || selections.deferrals(name, rollout.created.horizon.watched).includes(true)
  );
}

/** What the change may be for a member of a dependency: on a stream that the rollout follows too, just its pin. */
function sharesOf(member: MemberHistory, fleet: SimulatedFleet, gate: Gate): Rendering[] {
  const { rollout, since, history, isOfCounterpart } = gate;
  const isManual = isOfCounterpart && rollout.plan.onNewChange === 'ignore';
  const { pin, samePins } = rollout.object.status.request ?? {};
  const revisionsFor = (source: Source) => {
    const pinned = pinOf(rollout, source);
    const heads = history.head(source.repoURL, source.targetRevision).during(since);
    // Where a person has chosen an older revision, the dependency is at the head all the same.
    if (pinned && !pin && !samePins && !isManual && !isCatchUp(rollout)) return [pinned];
    return pinned && isOfCounterpart ? [pinned, ...heads] : heads;
  };
  const isTemplated = fleet.applicationsSync !== 'create-only';
  const candidates = isTemplated ? [sourcesOf(sourcesOfFleet(fleet, member.name))] : member.sources.during(since);
  return candidates.flatMap((sources) => {
    let choices: string[][] = [[]];
    for (const source of sources)
      choices = choices.flatMap((chosen) => revisionsFor(source).map((it) => [...chosen, it]));
    return choices.map((revisions) => render(history.git, member.name, sources, revisions));
  });
}
