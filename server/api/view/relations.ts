import type { AppSet } from '../../argocd/application-set/set';
import { append } from '../../common/lists';
import { byName } from '../../common/text';
import { describePer } from '../../config/dependencies';
import { reason, type Reason } from '../../contract/reasons';
import type { DependencyView, GroupView, SetView } from '../../contract/set-view';
import type { ScopeInspection } from '../../controller/scope/command';
import { hasEnded, isFrozen, isRollback } from '../../engine/model/rollout';
import type { Dependency, Snapshot } from '../../engine/model/snapshot';
import { allCounterparts, type Counterpart } from '../../engine/relations/counterparts';
import { standingOfDependency, type DependencyStanding } from '../../engine/relations/dependency-state';
import { isAboutToApply, parentsIn } from '../../engine/relations/parent';

/** How a scope stands with other sets. */

export function groupOf({ parsed, sets, moves, members }: Snapshot): GroupView | undefined {
  if (parsed.group === undefined) return undefined;
  const counts = new Map<string | undefined, number>();
  for (const { set } of members.values()) counts.set(set, (counts.get(set) ?? 0) + 1);
  const states = new Map<string, GroupView['sets'][number]['state']>([
    ...sets.map((set) => [set.name, generationOf(set)] as const),
    ...moves.joining.map((name) => [name, 'joining'] as const),
    ...moves.leaving.map((name) => [name, 'leaving'] as const),
  ]);
  return {
    name: parsed.group,
    expected: parsed.config?.policy.group?.sets,
    sets: [...states].map(([name, state]) => ({ name, state, applications: counts.get(name) ?? 0 })).sort(byName),
  };
}

/** Those that wait come first. */
export function dependantsOf({ dependants }: ScopeInspection): SetView['dependants'] {
  const waiting = new Map<string, boolean>();
  for (const { name, on, waits } of dependants)
    waiting.set(name, waiting.get(name) === true || waits.some((wait) => isWaitFor(on, wait)));
  const views = [...waiting].map(([name, isWaiting]) => ({ name, isWaiting })).sort(byName);
  return views.length > 0 ? views.sort((a, b) => Number(b.isWaiting) - Number(a.isWaiting)) : undefined;
}

/** A stored reason has the set that it waits for only in its sentence. A fresh look takes a moment, and is no wait. */
function isWaitFor(set: string, { code, message }: Reason): boolean {
  const isOfDependency = /^Dependency(?!Checking|Moved)|^AwaitingCounterpart$/.test(code);
  return isOfDependency && message.split(/[.,]?(?: |$)/).includes(set);
}

function generationOf({ reported, error }: AppSet): 'generating' | 'failing' | 'generated' {
  if (error !== undefined) return 'failing';
  return reported ? 'generated' : 'generating';
}

/** Each has every Application that it is awaited for. Redaction picks the few that are shown. */
export function dependenciesOf(snapshot: Snapshot): DependencyView[] {
  const { latest, dependencies } = snapshot;
  const isPast = latest !== undefined && !hasEnded(latest) && (isFrozen(latest) || isRollback(latest));
  const busyParents = parentsIn(snapshot).filter(isAboutToApply);
  const counterparts = new Map<Dependency, Counterpart[]>();
  for (const each of allCounterparts(snapshot)) append(counterparts, each.dependency, each);
  const views = dependencies.map((dependency): DependencyView => {
    const { name, namedBy, per } = dependency;
    const whole = standingOfDependency(dependency);
    const { wait, culprits } = whole.wait || !per ? whole : standingOfCounterparts(name, counterparts.get(dependency));
    const parent = busyParents.find(({ set }) => set === name)?.parent;
    const isMissing = wait?.code === 'DependencyMissing';
    const why =
      (isMissing ? undefined : awaitedGenerators(dependency)) ??
      wait ??
      (parent && reason('AwaitingParent', parent.name, name)) ??
      awaitedLook(snapshot, name);
    const present = isMissing ? 'missing' : why ? 'waiting' : 'ready';
    const awaited = why === wait ? culprits : [];
    return {
      name,
      namedBy,
      per: per && describePer(per),
      state: isPast && !per ? 'passed' : present,
      reason: why,
      awaited: awaited.length,
      applications: awaited
        .toSorted(byName)
        .map(({ name, project, comparison, health }) => ({ name, project, sync: comparison.status, health })),
    };
  });
  const bySet = new Map<string, DependencyView>();
  for (const view of views) {
    const key = JSON.stringify([view.name, view.namedBy, view.per]);
    bySet.set(key, joinLanes(bySet.get(key), view));
  }
  return [...bySet.values()];
}

/** The first lane of a dependency that is waited for speaks for it. The others are added to its view. */
function joinLanes(first: DependencyView | undefined, next: DependencyView): DependencyView {
  if (!first?.reason) return next;
  if (first.reason.code !== next.reason?.code) return first;
  first.awaited += next.awaited;
  for (const application of next.applications) first.applications.push(application);
  return first;
}

function standingOfCounterparts(
  set: string,
  counterparts: readonly Counterpart[] = [],
): Omit<DependencyStanding, 'watched'> {
  const culprits = counterparts
    .filter(({ isBroken, flaw }) => isBroken || (flaw && flaw !== 'takenBack'))
    .map(({ member }) => member);
  return { culprits, wait: culprits.length > 0 ? reason('CounterpartsNotReady', set) : undefined };
}

/** Without this, a set that has generated nothing yet would look like one that has nothing to roll out. */
function awaitedGenerators({ name, set, members }: Dependency): Reason | undefined {
  if (!set || (generationOf(set) === 'generated' && !(set.refreshing && members.size === 0))) return undefined;
  return reason('DependencyGenerating', name, set.error !== undefined);
}

/** What Argo CD last said of the set may be outdated, and only the rollout knows that it has asked again. */
function awaitedLook({ latest }: Snapshot, set: string): Reason | undefined {
  if (!latest || hasEnded(latest)) return undefined;
  const { message, about = '' } = latest.reason;
  const openings = [
    reason('AwaitingParent', about, set),
    reason('DependencyGenerating', set, false),
    reason('DependencyChecking', set),
  ];
  return openings.some((opening) => `${message} `.startsWith(`${opening.message} `)) ? latest.reason : undefined;
}
