import type { Conversion } from '../../argocd/application-set/set';
import { inSet } from '../../config/diagnostics';
import type { SetView } from '../../contract/set-view';
import type { SetInspection } from '../../controller/controller';
import type { DeletionStanding } from '../../engine/deletion/step';
import { rollingSyncDiagnostic } from '../../plan/diagnostics/order';
import { setDiagnostics } from '../../plan/set-diagnostics';
import { laneViewOf } from './lane-view';
import { overviewOf } from './overview';
import { dependantsOf, dependenciesOf, groupOf } from './relations';
import { withWhoStopped } from './stops';

export function viewOf(inspection: SetInspection, name: string): SetView | undefined {
  const { snapshot, whole, lane, lanes, deletion } = inspection;
  const { sets, parsed, plan } = whole;
  const set = sets.find((other) => other.name === name);
  if (!set) return undefined;
  const notices = (parsed.managed ? sets.filter(({ rollingSync }) => rollingSync) : []).map((each) =>
    parsed.group === undefined ? rollingSyncDiagnostic() : inSet(each.name, rollingSyncDiagnostic()),
  );
  const diagnostics = [
    ...notices,
    ...parsed.diagnostics,
    ...setDiagnostics(whole),
    ...(deletion?.diagnostics ?? []),
    ...(plan?.diagnostics ?? []),
  ];
  const view: SetView = {
    namespace: set.namespace,
    name: set.name,
    managed: parsed.managed,
    lane,
    ...withWhoStopped(lanes ? overviewOf(inspection, lanes) : laneViewOf(inspection), inspection),
    group: groupOf({ ...snapshot, members: whole.members }),
    dependencies: dependenciesOf(lanes ? { ...snapshot, members: whole.members, latest: undefined } : snapshot),
    dependants: dependantsOf(inspection),
    denied: {},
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
  return deletion?.standing ? asDeleting(view, deletion.standing) : view;
}

function asDeleting(view: SetView, { reason, lanes }: DeletionStanding): SetView {
  const standingOf = (lane?: string): Pick<SetView, 'phase' | 'reason' | 'resolution'> => ({
    phase: 'Deleting',
    reason: (lane === undefined ? undefined : lanes?.get(lane)) ?? reason,
    resolution: undefined,
  });
  return {
    ...view,
    ...standingOf(view.lane),
    lanes: view.lanes?.map((lane) => ({ ...lane, ...standingOf(lane.name) })),
  };
}

function conversionView({ syncset, policy, diagnostics }: Conversion): SetView['conversion'] {
  return { annotations: { syncset, policy }, diagnostics };
}
