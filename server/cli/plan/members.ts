import { trimApplicationSet, type AppSet } from '../../argocd/application-set/set';
import { trimForPlan, type Member } from '../../argocd/application/member';
import type { Application, ApplicationSet } from '../../argocd/objects';
import { listed } from '../../common/text';
import type { Diagnostic } from '../../config/config';
import { quoted } from '../../config/diagnostics';
import { inputError } from '../input/files';
import type { InputObject } from './objects';

/** A set of the input, with the Applications that it is planned with. */
export interface GivenSet {
  set: AppSet;
  object: ApplicationSet;
  where: () => string;
  members: Member[];
  /** None was given, so they come from its list generator. */
  isExpanded: boolean;
  /** In what way `members` may not be those that it has in a cluster. */
  doubts: Diagnostic[];
}

interface Owner {
  set: AppSet;
  found: Extract<InputObject, { set: unknown }>;
  members: Map<string, Member>;
}

/** Gives each Application to its set. The sets keep the order of the input. */
export function setsIn(objects: readonly InputObject[]): GivenSet[] {
  const owners: Owner[] = [];
  for (const found of objects) {
    if (!('set' in found)) continue;
    const set = { ...trimApplicationSet(found.set), autoSync: found.autoSync };
    if (ownersNamed(owners, set.name, set.namespace).length > 0) throw givenTwice(found, 'ApplicationSet', set.name);
    owners.push({ set, found, members: new Map() });
  }

  const unowned: string[] = [];
  for (const found of objects) {
    if (!('application' in found)) continue;
    const member = trimForPlan(found.application);
    const hasOwner = Boolean(found.application.metadata.ownerReferences?.length);
    const [owner, other] = hasOwner ? ownersNamed(owners, member.set, member.namespace) : nearestTo(found, owners);
    if (other && hasOwner) {
      const text = `sets in several namespaces could own the Application ${quoted(member.name)}. Give it a namespace.`;
      throw inputError(found.where(), text);
    }
    if (other) unowned.push(member.name);
    else if (owner?.members.has(member.name)) throw givenTwice(found, 'Application', member.name);
    else owner?.members.set(member.name, member);
    if (owner && !other && found.application.spec?.syncPolicy?.automated?.enabled) blamePatch(owner.set);
  }

  const sets = owners.map(complete);
  const planned = new Set(sets.flatMap(({ members }) => members.map(({ name }) => name)));
  const strays = noOwner(unowned.filter((name) => !planned.has(name)));
  return sets.map((given) => ({ ...given, doubts: [...given.doubts, ...strays] }));
}

/** An `enabled: true` that the set does not spell out can only have come through its patch, from a parameter. */
function blamePatch(set: AppSet): void {
  const { hasPatch, blockers } = set.autoSync;
  if (hasPatch && blockers.length === 0) set.autoSync = { ...set.autoSync, blockers: ['templatePatch'] };
}

export function givenTwice({ where }: InputObject, kind: string, name: string): Error {
  return inputError(where(), `the ${kind} ${quoted(name)} is given a second time. Leave one of them out.`);
}

/** A manifest often leaves its namespace to `kubectl -n`, so none is taken to be any. */
function ownersNamed(owners: readonly Owner[], name: string | undefined, namespace: string): Owner[] {
  return owners.filter(({ set }) => set.name === name && (set.namespace === namespace || !set.namespace || !namespace));
}

/** The sets that an Application without an owner could belong to: those of its file, or else all. */
function nearestTo({ file }: InputObject, owners: readonly Owner[]): readonly Owner[] {
  const neighbours = owners.filter(({ found }) => found.file === file);
  return neighbours.length > 0 ? neighbours : owners;
}

function complete({ set, found, members }: Owner): GivenSet {
  const expansion = found.expand();
  const generated = 'applications' in expansion ? expansion.applications : [];
  const isExpanded = members.size === 0 && 'applications' in expansion;
  const given = [...members.values()];
  const doubts = [
    ...(members.size === 0 && 'obstacle' in expansion ? [noApplications(set, expansion.obstacle)] : []),
    ...(isExpanded ? [] : notGiven(generated.filter(({ metadata }) => !members.has(metadata.name)))),
    ...assumed(given),
  ];
  // Files have no UIDs, and a plan tells members apart by them.
  const placed = (isExpanded ? generated.map(trimForPlan) : given).map((member) => ({
    ...member,
    set: set.name,
    namespace: set.namespace,
    uid: `${set.namespace}/${set.name}/${member.name}`,
  }));
  return { set, object: found.set, where: found.where, members: placed, isExpanded, doubts };
}

function noApplications({ name }: AppSet, obstacle: string): Diagnostic {
  const message =
    `Only the annotations of ${name} were checked. None of its Applications was given, and they cannot be worked ` +
    `out offline, because ${obstacle}. If that is intended, add the output of ` +
    '"argocd appset generate FILE -o yaml" or of "kubectl get applications -o yaml".';
  return { severity: 'warning', code: 'no-applications', message };
}

function notGiven(applications: readonly Application[]): Diagnostic[] {
  if (applications.length === 0) return [];
  const message =
    `${listed(applications.map(({ metadata }) => metadata.name))}: in the list generator, but not among the ` +
    'Applications that were given, so not in this plan. Give the set alone to plan what it generates.';
  return [{ severity: 'warning', code: 'not-given', message }];
}

/** Beside owned Applications, one without an owner is more likely a stranger from the same namespace than a draft. */
function assumed(members: readonly Member[]): Diagnostic[] {
  const names = members.filter(({ set }) => set === undefined).map(({ name }) => name);
  if (names.length === 0 || names.length === members.length) return [];
  const message = `${listed(names)}: no owner reference, so planned with this set here, but not in a cluster.`;
  return [{ severity: 'info', code: 'assumed-member', message }];
}

function noOwner(names: readonly string[]): Diagnostic[] {
  if (names.length === 0) return [];
  const message =
    `${listed(names)}: in no plan, because there are several sets and no owner reference says which. ` +
    'Put each set in one file with its Applications, or add ownerReferences.';
  return [{ severity: 'warning', code: 'no-owner', message }];
}
