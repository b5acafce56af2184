import { AUTO_SYNC_ANNOTATION, BLOCKERS, isHeld, type SetAutoSync } from '../argocd/application-set/auto-sync';
import type { AppSet } from '../argocd/application-set/set';
import type { Member } from '../argocd/application/member';
import { byName, listed } from '../common/text';
import type { Diagnostic } from '../config/config';
import { inSet } from '../config/diagnostics';
import { isOursToOrder, type ScopeSets } from './auto-sync';
import { deletionWarnings } from './deletion';
import { about } from './placement/naming';

// What the ApplicationSets themselves give cause for. None of it makes a plan invalid: it ends with no change to the rules.

const RESTORED = `It was given back with restore-auto-sync. To undo that, remove the annotation ${AUTO_SYNC_ANNOTATION}.`;
const NOT_UPDATED =
  'The template turns it off, but the ApplicationSet controller has not passed that on. If this lasts, ' +
  'check that the controller runs, that its --policy allows updates, and that no templatePatch sets automated.enabled.';

/** For a scope in a cluster. */
export function setDiagnostics(scope: ScopeSets & { members: ReadonlyMap<string, Member> }): Diagnostic[] {
  const { sets, parsed } = scope;
  const members = [...scope.members.values()];
  const ofSets = (parsed.managed ? sets : []).flatMap((set) => {
    const own = parsed.group === undefined ? members : members.filter((member) => member.set === set.name);
    const found = [
      ...autoSyncFaults(scope, set, own, unexplained(set)),
      ...notGenerated(set, own),
      ...deletionWarnings(set, parsed.config?.sets.get(set.name)),
    ];
    return parsed.group === undefined ? found : found.map((each) => inSet(set.name, each));
  });
  return [...ofSets, ...heldNotice(scope)];
}

/** For a set in a file, whose auto-sync the backend has yet to take over. Its Applications may be unknown. */
export function foreseenAutoSync(scope: ScopeSets, set: AppSet, members: readonly Member[]): Diagnostic[] {
  const { autoSync } = set;
  if (members.length > 0) {
    return autoSyncFaults(scope, set, members, autoSync.enabled === false ? NOT_UPDATED : undefined);
  }
  const causes = autoSync.isAsked ? autoSyncCauses(autoSync) : [];
  if (causes.length === 0) return [];
  const message = `Auto-sync cannot be taken over, so order would not be kept. ${causes.join(' ')}`;
  return [{ severity: isOursToOrder(scope) ? 'error' : 'warning', code: 'auto-sync', message }];
}

/** Why an Application of this set would keep auto-sync, each with its fix. */
export function autoSyncCauses({ mark, blockers }: SetAutoSync): string[] {
  return mark === 'restored' ? [RESTORED] : blockers.map((blocker) => BLOCKERS[blocker]);
}

/** `otherwise` is the cause to give if the set shows none. */
function autoSyncFaults(scope: ScopeSets, set: AppSet, members: readonly Member[], otherwise?: string): Diagnostic[] {
  const synced = members
    .filter(({ autoSync }) => autoSync)
    .sort(byName)
    .map((member) => ({ member }));
  const causes = autoSyncCauses(set.autoSync).join(' ');
  if (!isOursToOrder(scope)) {
    const describe = (names: string): string => `Auto-sync cannot be taken over for ${names}. ${causes}`;
    return causes ? about(synced, 'warning', 'auto-sync', describe) : [];
  }
  const cause = causes || otherwise;
  if (cause === undefined) return [];
  return about(synced, 'error', 'auto-sync', (names) => `Order is not kept: auto-sync is on for ${names}. ${cause}`);
}

function unexplained({ autoSync, error, invalid }: AppSet): string {
  const failure = error ?? invalid;
  if (failure !== undefined) return `The ApplicationSet controller cannot update every Application: ${failure}`;
  if (autoSync.enabled === false) return NOT_UPDATED;
  return autoSync.isAsked || autoSync.hasPatch
    ? 'The backend has yet to turn it off in the template.'
    : 'The set does not ask for it, and its controller has not undone it. Turn auto-sync off on each of them.';
}

/** Argo CD's UI shows auto-sync as off while Git says on, and this explains why. */
function heldNotice(scope: ScopeSets): Diagnostic[] {
  const held = scope.sets.filter(({ autoSync }) => isHeld(autoSync) && autoSync.isAnnotated);
  if (held.length === 0) return [];
  const whose = scope.parsed.group === undefined ? '' : ` of ${listed(held.map(({ name }) => name))}`;
  if (isOursToOrder(scope)) {
    const message = `Waves has taken over auto-sync${whose}, so Argo CD shows it as off. Taking the annotations off gives it back.`;
    return [{ severity: 'info', code: 'auto-sync-held', message }];
  }
  const message =
    `Waves still holds auto-sync${whose}, although it syncs nothing here. Taking the annotations off gives it back, ` +
    'and Argo CD then syncs every Application at once.';
  return [{ severity: 'warning', code: 'auto-sync-held', message }];
}

function notGenerated({ invalid, candidates = [] }: AppSet, members: readonly Member[]): Diagnostic[] {
  if (invalid === undefined) return [];
  const existing = new Set(members.map(({ name }) => name));
  // Argo CD gives one cause and counts the rest. An Application that it cannot update stays as it was.
  const isOneCause = !/\(and \d+ more\)$/.test(invalid) && candidates.some(({ isBlamed }) => isBlamed);
  const names = candidates
    .filter(({ name, isBlamed }) => isBlamed || (!isOneCause && !existing.has(name)))
    .map(({ name }) => name);
  const message =
    names.length > 0
      ? `Argo CD cannot generate ${listed(names, 5)}, and the others go on: ${invalid}`
      : `Argo CD cannot generate every Application, and the others go on. The ApplicationSet controller's log names which: ${invalid}`;
  const applications = names.length > 0 ? names.slice(0, 5) : undefined;
  return [{ severity: 'warning', code: 'not-generated', message, applications }];
}
