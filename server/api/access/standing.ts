import type { Member } from '../../argocd/application/member';
import { everyApplication } from '../../contract/applications';
import type { ApplicationView, SetView, WaveView } from '../../contract/set-view';
import type { RelatedObjects } from '../../controller/cache/related';
import type { Rights } from './rights';
import type { Verb } from './subject';

/** An Application of the set. The project is empty if it has been deleted and its project is not on record. */
export type Named = Pick<Member, 'name' | 'project' | 'set'>;

/** Which texts are fit for a caller. */
export interface Hearing {
  /** Text that may tell of any Application of the set, or of its group. */
  readonly seesAll: boolean;
  /** `about` is an Application's name, present or past. Anything else stands for several Applications. */
  mayHearOf(about: string): boolean;
}

const APPLICATION_NAME = /^[a-z0-9][a-z0-9.-]*$/;
/** A name or a project that only a wildcard matches. */
const ANY = '*';

/** One caller's rights, applied to one set, with the rest of its group, at one moment. */
export class Standing implements Hearing {
  /** The Applications that an action can touch: in the view of a lane, that lane's. */
  readonly members: readonly Named[];
  /** Those of other scopes that it can touch too. */
  readonly reached: readonly Named[];
  /** How many of the Applications, deleted ones in the view too, the caller may not get. */
  readonly hidden: number;
  /** They may get a member, the set's parent, or whatever the set is going to generate. */
  readonly isAdmitted: boolean;
  readonly seesAll: boolean;
  /** The lanes in which they may get an Application. */
  private readonly visibleLanes = new Set<string | undefined>();
  private readonly membersOf: (set: string) => Iterable<Named>;
  private readonly projects: readonly string[];
  private readonly lackings = new Map<string, Named[]>();
  private readonly byName = new Map<string, Named>();
  /** A name is hidden if any Application that has or had it is. */
  private readonly hiddenNames = new Set<string>();
  private readonly visibleBySet = new Map<string, boolean>();

  /** `view` is the whole one. It lists no Application while the set has no plan, so `generated` is needed too. */
  constructor(
    readonly rights: Rights,
    readonly view: SetView,
    generated: readonly Named[],
    { sets = [], parents = new Map(), reached = [], membersOf = () => [] }: Partial<RelatedObjects> = {},
  ) {
    const shown = everyApplication(view);
    for (const member of generated) this.byName.set(member.name, member);
    // Nearly all that are shown are members, and need no second verdict.
    const others = shown.filter(({ name, project, set }) => {
      const member = this.byName.get(name);
      return member?.project !== project || member.set !== set;
    });
    const all = generated.concat(others);
    const templateOf = (set: string): string => sets.find(({ name }) => name === set)?.project ?? ANY;
    // A lane lists no Application while there is no plan, and any may then be in it.
    const isWhole = view.lane === undefined || shown.length === 0;
    this.members = isWhole ? joined(generated, others.filter(exists)) : distinct(shown.filter(exists));
    this.reached = reached;
    this.membersOf = membersOf;
    const projects = [...new Set(all.map(({ project }) => project))].filter(Boolean);
    // A group's sets come and go, and each may have projects of its own.
    if (view.group) this.projects = [ANY];
    else this.projects = projects.length > 0 ? projects : [templateOf(view.name)];

    let seesAny = false;
    for (const application of all) {
      const isVisible = this.sees(application);
      seesAny ||= isVisible;
      if (!isVisible) this.hiddenNames.add(application.name);
      narrow(this.visibleBySet, application.set ?? view.name, isVisible);
    }
    for (const other of others) this.byName.set(other.name, other);
    const { hiddenNames } = this;
    this.hidden = view.lane === undefined ? hiddenNames.size : shown.filter(({ name }) => hiddenNames.has(name)).length;
    for (const each of view.lane === undefined && !view.lanes ? [] : shown)
      if (this.sees(each)) this.visibleLanes.add(each.lane ?? view.lane);
    const isEmpty = !this.visibleBySet.has(view.name);
    // An empty set's annotations and errors may tell of the Applications that it is to have.
    for (const { name } of [view, ...sets]) {
      if (!this.visibleBySet.has(name)) this.visibleBySet.set(name, this.seesWhole([], templateOf(name)));
    }
    this.seesAll = [...this.visibleBySet.values()].every(Boolean);

    for (const parent of parents.values()) {
      this.byName.set(parent.name, parent);
      if (!this.sees(parent)) hiddenNames.add(parent.name);
    }
    const parent = parents.get(view.name);
    this.isAdmitted = seesAny || (parent !== undefined && this.sees(parent)) || (isEmpty && this.seesAllOf(view.name));
  }

  may(verb: Verb, { name, project }: Named): boolean {
    const { namespace } = this.view;
    if (project) return this.rights.may(verb, { namespace, name, project });
    return this.projects.every((each) => this.rights.may(verb, { namespace, name, project: each }));
  }

  /** Those of a wave on which the caller lacks a verb; without one, of the members and the Applications reached. */
  lacking(verb: Verb, wave?: WaveView): readonly Named[] {
    if (verb === 'get' && this.hiddenNames.size + this.reached.length === 0) return [];
    const key = `${verb} ${wave?.weight ?? ''}`;
    const among = (): readonly Named[] => wave?.applications.filter(exists) ?? joined(this.members, this.reached);
    const lacking = this.lackings.get(key) ?? among().filter((each) => !this.may(verb, each));
    this.lackings.set(key, lacking);
    return lacking;
  }

  sees(application: Named): boolean {
    return this.may('get', application);
  }

  /** A lane's name, which its rollouts have too, is a label or the cluster of its Applications. */
  seesLane(lane: string | undefined): boolean {
    return lane === undefined || this.seesAll || this.visibleLanes.has(lane);
  }

  /** Text that may tell of any Application of that one set is fit for this caller. */
  seesAllOf(set: string): boolean {
    return this.visibleBySet.get(set) === true;
  }

  /** Of any set of the namespace. */
  seesAnyOf(set: string): boolean {
    for (const member of this.membersOf(set)) if (this.sees(member)) return true;
    return false;
  }

  /** The same as `seesAllOf` for any set, given its Applications and its template's project. */
  seesWhole(applications: readonly Named[], project = ANY): boolean {
    return (applications.length > 0 ? applications : [{ name: ANY, project }]).every((each) => this.sees(each));
  }

  mayHearOf(about: string): boolean {
    if (this.byName.has(about)) return !this.hiddenNames.has(about);
    return this.seesAll && (!APPLICATION_NAME.test(about) || this.sees({ name: about, project: '' }));
  }

  /** For what a group's rollout says. Nothing is known of the projects of a set that has left since. */
  hearingOf(sets: readonly string[] | undefined): Hearing {
    const areKnown = sets?.every((set) => this.visibleBySet.has(set)) ?? false;
    if (!this.view.group || areKnown || this.sees({ name: ANY, project: ANY })) return this;
    return { seesAll: false, mayHearOf: (about) => APPLICATION_NAME.test(about) && this.mayHearOf(about) };
  }
}

export function exists({ state }: ApplicationView): boolean {
  return state !== 'dropped';
}

function narrow(verdicts: Map<string, boolean>, key: string, isVisible: boolean): void {
  if (!isVisible || !verdicts.has(key)) verdicts.set(key, isVisible);
}

function joined(applications: readonly Named[], more: readonly Named[]): readonly Named[] {
  return more.length > 0 ? distinct(applications.concat(more)) : applications;
}

export function distinct(applications: readonly Named[]): Named[] {
  const kept: Named[] = [];
  const placesByProject = new Map<string, Map<string, number>>();
  for (const application of applications) {
    const { project, name } = application;
    let places = placesByProject.get(project);
    if (!places) placesByProject.set(project, (places = new Map<string, number>()));
    const place = places.get(name) ?? kept.length;
    places.set(name, place);
    kept[place] = application;
  }
  return kept;
}
