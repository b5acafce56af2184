import { approvals } from './approvals';
import { arrival } from './arrival';
import { badReleases } from './bad-releases';
import { bake } from './bake';
import { betweenRollouts } from './between-rollouts';
import { busyRepository } from './busy-repository';
import { caps } from './caps';
import { catchUp } from './catch-up';
import { changedRules } from './changed-rules';
import { checks } from './checks';
import { deferral } from './deferral';
import { counterparts } from './counterparts';
import { dependencies } from './dependencies';
import { dependencyChanges } from './dependency-changes';
import { dependencyStates } from './dependency-states';
import { failureBudget } from './failure-budget';
import { falseSuccess } from './false-success';
import { falseTraces } from './false-traces';
import { freezes } from './freezes';
import { gateEvasion } from './gate-evasion';
import { completeGroups } from './group-completion';
import { groupMoves } from './group-moves';
import { groupProof } from './group-proof';
import { groupSettings } from './group-settings';
import { groupSides } from './group-sides';
import { groups } from './groups';
import { handSyncs } from './hand-syncs';
import { hooks } from './hooks';
import { hydrator } from './hydrator';
import { loops } from './loops';
import { lostRecords } from './lost-records';
import { notifications } from './notifications';
import { optIn } from './opt-in';
import { ordering } from './ordering';
import { ordinaryManifests } from './ordinary-manifests';
import { outages } from './outages';
import { people } from './people';
import { promotion } from './promotion';
import { requests } from './requests';
import { revisions } from './revisions';
import { rollback } from './rollback';
import { rollbackTargets } from './rollback-targets';
import { rollbackTrouble } from './rollback-trouble';
import { selfHeal } from './self-heal';
import { setAside } from './set-aside';
import { staleStatus } from './stale-status';
import { stuck } from './stuck';
import { syncPolicy } from './sync-policy';
import { takenBack } from './taken-back';
import { whatIsShown } from './what-is-shown';
import { windows } from './windows';
import { inFlight } from './in-flight';
import { lanes } from './lanes';
import { laneChanges } from './lane-changes';
import { hotfixes } from './hotfixes';
import { deletion } from './deletion';

export const SIMULATOR_THEMES = {
  ordering,
  'stale status': staleStatus,
  revisions,
  'false success': falseSuccess,
  stuck,
  loops,
  'sync policy': syncPolicy,
  'sync windows': windows,
  people,
  approvals,
  'what is shown': whatIsShown,
  requests,
  'set aside': setAside,
  'between rollouts': betweenRollouts,
  'opt-in': optIn,
  'clusters and caps': caps,
  'failure budget': failureBudget,
  bake,
  deferral,
  checks,
  'ways round a gate': gateEvasion,
  rollback,
  'rollback targets': rollbackTargets,
  'rollback in trouble': rollbackTrouble,
  'self-heal': selfHeal,
  notifications,
  promotion,
  groups,
  'when a group is complete': completeGroups,
  'settings in a group': groupSettings,
  'joining and leaving a group': groupMoves,
  'both sides of a move': groupSides,
  dependencies,
  'changes to a dependency and its dependant': dependencyChanges,
  counterparts,
  'the state of a dependency': dependencyStates,
  'proof across sets': groupProof,
  'false traces': falseTraces,
  'bad releases': badReleases,
  'ordinary manifests': ordinaryManifests,
  outages,
  'a busy repository': busyRepository,
  freezes,
  'source hydrator': hydrator,
  'taken back': takenBack,
  'syncs by hand': handSyncs,
  'changed rules': changedRules,
  'lost records': lostRecords,
  hooks,
  'several changes in flight': inFlight,
  'catching up': catchUp,
  arrival,
  lanes,
  'changes of lane': laneChanges,
  hotfixes,
  deletion,
};

/** The scenarios that every back end runs. */
export const THEMES = Object.fromEntries(
  Object.entries(SIMULATOR_THEMES)
    .map(([theme, all]) => [theme, all.filter(({ isSimulatorOnly }) => !isSimulatorOnly)] as const)
    .filter(([, shared]) => shared.length > 0),
);
