import type { Member } from '../argocd/member';
import type { ApplicationView, SetView } from '../view/view';
import type { Rights } from './rights';
import type { Verb } from './subject';

/** An Application of the set. The project is empty if it has been deleted and its project is not on record. */
export type Named = Pick<Member, 'name' | 'project'>;

const APPLICATION_NAME = /^[a-z0-9][a-z0-9.-]*$/;
/** A name or a project that only a wildcard matches. */
const ANY = '*';

/** One caller's rights, applied to one set at one moment. */
export class Standing {
  /** The Applications that an action can touch. */
  readonly members: readonly Named[];
  /** How many of the set's Applications, deleted ones in the view too, the caller may not get. */
  readonly hidden: number;
  readonly seesAny: boolean;
  /** Text that may tell of any Application of the set is fit for this caller. */
  readonly seesAll: boolean;
  private readonly projects: readonly string[];
  private readonly visibleByName = new Map<string, boolean>();

  /** `view` is the whole one. It lists no Application while the set has no plan, so `generated` is needed too. */
  constructor(
    readonly rights: Rights,
    readonly view: SetView,
    generated: readonly Named[],
  ) {
    const shown = applicationsOf(view);
    const all = [...generated, ...shown];
    this.members = distinct([...generated, ...shown.filter(exists)]);
    const projects = [...new Set(all.map(({ project }) => project))].filter(Boolean);
    this.projects = projects.length > 0 ? projects : [ANY];
    for (const application of all) {
      const { name } = application;
      this.visibleByName.set(name, this.visibleByName.get(name) !== false && this.sees(application));
    }
    this.hidden = [...this.visibleByName.values()].filter((isVisible) => !isVisible).length;
    this.seesAny = all.some((application) => this.sees(application));
    this.seesAll = all.length > 0 ? this.hidden === 0 : this.sees({ name: ANY, project: ANY });
  }

  may(verb: Verb, { name, project }: Named): boolean {
    const { namespace } = this.view;
    if (project) return this.rights.may(verb, { namespace, name, project });
    return this.projects.every((each) => this.rights.may(verb, { namespace, name, project: each }));
  }

  sees(application: Named): boolean {
    return this.may('get', application);
  }

  /** `about` is an Application's name, present or past. Anything else stands for several Applications. */
  mayHearOf(about: string): boolean {
    const isVisible = this.visibleByName.get(about);
    if (isVisible !== undefined) return isVisible;
    return this.seesAll && (!APPLICATION_NAME.test(about) || this.sees({ name: about, project: '' }));
  }
}

export function applicationsOf({ waves, leftOut, newcomers }: SetView): ApplicationView[] {
  return [...waves.flatMap(({ applications }) => applications), ...leftOut, ...newcomers];
}

export function exists({ state }: ApplicationView): boolean {
  return state !== 'dropped';
}

function distinct(applications: readonly Named[]): Named[] {
  return [...new Map(applications.map((each) => [`${each.project}/${each.name}`, each])).values()];
}
