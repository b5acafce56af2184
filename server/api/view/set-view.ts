import type { Conversion } from '../../argocd/application-set/set';
import { inSet } from '../../config/diagnostics';
import { reason } from '../../contract/reasons';
import type { RolloutView, SetView } from '../../contract/set-view';
import type { Inspection } from '../../controller/scope/command';
import { countsOf, listedSets } from '../../engine/model/counts';
import { shownPins } from '../../engine/model/pins';
import { hasEnded, isFrozen, type Rollout } from '../../engine/model/rollout';
import { rollbackTarget } from '../../engine/rollback/request';
import { isAwaitingStart, standingOf } from '../../engine/standing';
import { rollingSyncDiagnostic } from '../../plan/diagnostics/order';
import { setDiagnostics } from '../../plan/set-diagnostics';
import { countsView } from '../../store/history';
import { frozenLayout, plannedLayout } from './layout';
import { resolutionOf, setOffers } from './offers';
import { dependenciesOf, groupOf } from './relations';

export function viewOf({ snapshot, report, trouble }: Inspection, name: string): SetView | undefined {
  const { sets, parsed, plan, latest, paused } = snapshot;
  const set = sets.find((other) => other.name === name);
  if (!set) return undefined;
  const running = isFrozen(latest) && !hasEnded(latest) ? latest : undefined;
  const awaitsStart = isAwaitingStart(snapshot, report);
  const standing = standingOf(snapshot, awaitsStart);
  const offers = setOffers(snapshot);
  const notices = (parsed.managed ? sets.filter(({ rollingSync }) => rollingSync) : []).map((each) =>
    parsed.group === undefined ? rollingSyncDiagnostic() : inSet(each.name, rollingSyncDiagnostic()),
  );
  const diagnostics = [...notices, ...parsed.diagnostics, ...setDiagnostics(snapshot), ...(plan?.diagnostics ?? [])];
  const layout = running ? frozenLayout(snapshot, running, report) : plannedLayout(snapshot, awaitsStart);
  return {
    namespace: set.namespace,
    name: set.name,
    managed: parsed.managed,
    paused,
    phase: standing.phase,
    reason: trouble === undefined ? standing.reason : reason('BackendError', trouble),
    group: groupOf(snapshot),
    dependencies: dependenciesOf(snapshot),
    rollout: latest && rolloutView(latest),
    newerChange: running ? report?.newerChange === true || layout.newcomers.length > 0 : awaitsStart,
    offers,
    rollbackOf: offers.includes('rollback') ? rollbackTarget(snapshot)?.name : undefined,
    resolution: resolutionOf(snapshot, { phase: standing.phase, reason: standing.reason, offers }),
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
