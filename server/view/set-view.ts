import { inSet } from '../config/diagnostics';
import type { Conversion } from '../convert/rolling-sync';
import { rollingSyncDiagnostic } from '../plan/order-warnings';
import { setDiagnostics } from '../plan/set-diagnostics';
import { shownPins } from '../rollout/hydration';
import { reason } from '../rollout/reasons';
import { hasEnded, isFrozen, type Rollout } from '../rollout/record';
import { rollbackTarget } from '../rollout/rollback-request';
import type { Report } from '../rollout/run';
import type { Situation } from '../rollout/situation';
import { countsOf, listedSets } from '../rollout/tally';
import { countsView } from './history-view';
import { frozenLayout, plannedLayout } from './layout';
import { resolutionOf, setOffers } from './offers';
import { dependenciesOf, groupOf } from './relations';
import { isAwaitingStart, standingOf } from './standing';
import type { RolloutView, SetView } from './view';

/** The whole view, for a caller who may see and do everything. `trouble` is why the backend's last pass failed. */
export function viewOf(
  situation: Situation,
  name: string,
  report: Report | undefined,
  trouble?: string,
): SetView | undefined {
  const { sets, parsed, plan, latest, paused } = situation;
  const set = sets.find((other) => other.name === name);
  if (!set) return undefined;
  const running = isFrozen(latest) && !hasEnded(latest) ? latest : undefined;
  const awaitsStart = isAwaitingStart(situation, report);
  const standing = standingOf(situation, awaitsStart);
  const offers = setOffers(situation);
  const notices = (parsed.managed ? sets.filter(({ rollingSync }) => rollingSync) : []).map((each) =>
    parsed.group === undefined ? rollingSyncDiagnostic() : inSet(each.name, rollingSyncDiagnostic()),
  );
  const diagnostics = [...notices, ...parsed.diagnostics, ...setDiagnostics(situation), ...(plan?.diagnostics ?? [])];
  const layout = running ? frozenLayout(situation, running, report) : plannedLayout(situation, awaitsStart);
  return {
    namespace: set.namespace,
    name: set.name,
    managed: parsed.managed,
    paused,
    phase: standing.phase,
    reason: trouble === undefined ? standing.reason : reason('BackendError', trouble),
    group: groupOf(situation),
    dependencies: dependenciesOf(situation),
    rollout: latest && rolloutView(latest),
    newerChange: running ? report?.newerChange === true || layout.newcomers.length > 0 : awaitsStart,
    offers,
    rollbackOf: offers.includes('rollback') ? rollbackTarget(situation)?.name : undefined,
    resolution: resolutionOf(situation, { phase: standing.phase, reason: standing.reason, offers }),
    denied: {},
    ...layout,
    hidden: 0,
    diagnostics: diagnostics.map(({ severity, code, message, set, annotation, line, column }) => ({
      severity,
      code,
      message,
      set,
      annotation,
      line,
      column,
    })),
    annotations: { syncset: set.syncset, policy: set.policy },
    conversion: parsed.managed ? undefined : set.conversion && conversionView(set.conversion),
  };
}

function conversionView({ syncset, policy, diagnostics }: Conversion): SetView['conversion'] {
  return { annotations: { syncset, policy }, diagnostics };
}

function rolloutView(rollout: Rollout): RolloutView {
  const { name, number, phase, reason, trigger, startedAt, endedAt, plan } = rollout;
  return {
    name,
    number,
    phase,
    reason,
    trigger,
    undoes: plan?.undoes,
    sets: plan && listedSets(plan),
    startedAt: new Date(startedAt).toISOString(),
    endedAt: endedAt === undefined ? undefined : new Date(endedAt).toISOString(),
    pins: shownPins(plan?.pins ?? []).map(({ repoURL, chart, targetRevision, revision }) => ({
      repoURL,
      chart,
      targetRevision,
      revision,
    })),
    counts: isFrozen(rollout) ? countsView(countsOf(rollout)) : undefined,
  };
}
