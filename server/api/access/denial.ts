import { actionName, type ActionName } from '../../contract/commands';
import type { ApproversView, InFlightView, SetView, WaveView } from '../../contract/set-view';
import { isInGroup } from './caller';
import { POLICY_CONFIG_MAP } from './policy';
import type { Rights } from './rights';
import { exists, type Named, type Standing } from './standing';
import type { Verb } from './subject';

/** `override` is a start at a revision that is not the target. `wave` is the weight of the wave that it is for. */
export interface Intent {
  action: ActionName | 'override';
  wave?: number;
  accept?: string;
  rollout?: string;
}

/** Argo CD's own sync reads the Application first. */
const TO_SYNC: Verb[] = ['get', 'sync'];

/** What the caller lacks for an action, if anything. */
type Rule = (standing: Standing, wave?: number) => string | undefined;

const syncOnSet: Rule = (standing) => lackOnAny(standing, TO_SYNC);

const RULES: Record<Intent['action'], Rule> = {
  start: syncOnSet,
  approve: (standing, wave) => lackOnAny(standing, TO_SYNC, wave),
  reject: (standing, wave) => lackOnAny(standing, TO_SYNC, wave),
  pause: lackOnAll,
  resume: syncOnSet,
  abort: syncOnSet,
  retry: syncOnSet,
  skip: syncOnSet,
  hold: syncOnSet,
  release: syncOnSet,
  rollback: (standing) => lackOnAny(standing, standing.rights.enforcesRollback ? ['get', 'rollback'] : TO_SYNC),
  promote: (standing, wave) => lackOnAny(standing, [...TO_SYNC, 'override'], wave),
  override: (standing) => lackOnAny(standing, [...TO_SYNC, 'override']),
};

/** Why the caller may not take an action, or undefined if they may. It names no Application that is hidden. */
export function denialOf(standing: Standing, { action, wave, accept, rollout }: Intent): string | undefined {
  const { members, rights } = standing;
  if (members.length === 0)
    return `Actions need the sync permission on Applications of the ${wholeOf(standing)}, and it has none.`;
  const open = standing.view.inFlight.find(({ name }) => name === rollout);
  // What an approval with `accept` lifts may bear on any wave.
  const isOfOneWave = accept === undefined && !open?.hasOtherWaves;
  const lack =
    RULES[action](standing, isOfOneWave ? (wave ?? open?.wave) : undefined) ??
    (action === 'approve' ? lackAsApprover(rights, open?.approvers) : undefined);
  return lack && withRemarkOnGroups(lack, rights);
}

/** Every action that the caller may not take, whether or not it applies now. */
export function denials(standing: Standing): SetView['denied'] {
  const { resolution, waves, rollout, inFlight } = standing.view;
  const wave = resolution?.wave ?? waves.find(({ approval }) => approval === 'awaited')?.weight;
  const byRule = new Map<Rule, string | undefined>();
  const denied: SetView['denied'] = {};
  for (const action of [...actionName.options, 'override'] as const) {
    const rule = RULES[action];
    const accept = action === 'reject' ? undefined : resolution?.accept;
    if (!byRule.has(rule)) byRule.set(rule, denialOf(standing, { action, wave, accept, rollout: rollout?.name }));
    const denial = byRule.get(rule);
    if (denial) denied[action] = denial;
  }
  // The right to one wave is enough for it to be offered.
  if (waves.some(({ weight }) => !denialOf(standing, { action: 'promote', wave: weight }))) delete denied.promote;
  // So is the right to one candidate.
  const mayTake = (action: ActionName, { name, offers }: InFlightView, accept?: string): boolean =>
    offers.includes(action) && !denialOf(standing, { action, rollout: name, accept });
  if (denied.approve && inFlight.some((open) => mayTake('approve', open, open.resolution?.accept)))
    delete denied.approve;
  if (denied.reject && inFlight.some((open) => mayTake('reject', open))) delete denied.reject;
  return denied;
}

/** Of what an open rollout offers. In the view of all lanes the rights on one are not known, and only `approvers` count. */
export function denialsOfRollout(standing: Standing, open: InFlightView): InFlightView['denied'] {
  const { rights, view } = standing;
  const { name: rollout, offers, resolution, approvers, approvals } = open;
  return denialsAmong(offers, (action) => {
    const accept = action === 'approve' ? resolution?.accept : undefined;
    const lack = view.lanes ? undefined : denialOf(standing, { action, rollout, accept });
    if (lack !== undefined || action !== 'approve') return lack;
    const hasApproved = approvals?.includes(rights.caller.name);
    return hasApproved ? 'You have approved it. It needs someone else too.' : lackAsApprover(rights, approvers);
  });
}

export function denialsOfWave(standing: Standing, { offers, weight }: WaveView): WaveView['denied'] {
  return denialsAmong(offers, (action) => denialOf(standing, { action, wave: weight }));
}

function denialsAmong(offers: ActionName[], deny: (action: ActionName) => string | undefined): WaveView['denied'] {
  const denied = offers.map((action) => [action, deny(action)] as const).filter(([, denial]) => denial !== undefined);
  return denied.length > 0 ? Object.fromEntries(denied) : undefined;
}

function lackAsApprover({ caller }: Rights, approvers: ApproversView | undefined): string | undefined {
  if (!approvers) return undefined;
  if (caller.id.startsWith('proj:'))
    return "The rules ask for people to approve this wave, and this is a project's token.";
  const { groups } = approvers;
  const isNamed = groups.length === 0 || groups.some((group) => isInGroup(caller, group));
  return isNamed ? undefined : `Only members of ${groups.join(' or ')} may approve this wave.`;
}

/** Someone whose rights come through a group can do in Argo CD what they are refused here, and must be told why. */
export function withRemarkOnGroups(denial: string, { ignoresGroups }: Rights): string {
  if (!ignoresGroups) return denial;
  return `${denial} Permissions given through groups do not count until an administrator adds iss to scopes in ${POLICY_CONFIG_MAP}.`;
}

function wholeOf({ view, reached }: Standing): string {
  if (view.lane !== undefined) return 'lane';
  return view.group || reached.length > 0 ? 'group' : 'set';
}

function lackOnAll(standing: Standing): string | undefined {
  const maySync = (member: Named): boolean => TO_SYNC.every((verb) => standing.may(verb, member));
  if (standing.members.some(maySync)) return undefined;
  return `You need the sync permission, with get, on at least one Application of the ${wholeOf(standing)}.`;
}

function lackOnAny(standing: Standing, verbs: Verb[], wave?: number): string | undefined {
  // A wave that is empty or unknown must not be open to everyone.
  const own = standing.view.waves.find(({ weight, applications }) => weight === wave && applications.some(exists));
  const where = own ? 'wave' : wholeOf(standing);
  for (const verb of verbs) {
    const lacking = standing.lacking(verb, own);
    const [first] = lacking;
    if (!first) continue;
    const needed = verb === 'get' ? `get and ${verbs[1] ?? 'sync'} permissions` : `${verb} permission`;
    // Get comes first, so the Applications on which a later verb is lacking are all visible.
    const others = lacking.length > 1 ? ` and ${lacking.length - 1} more` : '';
    const which = verb === 'get' ? `get on ${lacking.length} of them` : `it on ${first.name}${others}`;
    return `You need the ${needed} on every Application of the ${where}, and lack ${which}.`;
  }
  return undefined;
}
