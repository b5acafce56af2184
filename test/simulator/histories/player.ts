import { SyncRefused } from '../../../server/demo/argocd/argocd';
import type { Content } from '../../../server/demo/content';
import { REPOSITORY, type SimulatedFleet } from '../../support/fleet-manifest';
import type { Match } from '../../support/simulated/network';
import type { SimulatedWorld } from '../../support/simulated/world';
import type { DrawnHistory, Features } from './draw';
import { withClusters, withFeatures } from './features';
import { Person } from './person';
import { Services } from './services';
import type { Action } from './steps';

/** Not in order, so that the order of the names is not that of the waves. */
const NAMES = ['m', 'c', 'x', 'a', 'r', 'f', 'z', 'k', 'b', 'u', 'h', 'p'].map((letter) => `app-${letter}`);

/** What the players of one world share of its repository. */
export interface Project {
  /** Every Application that there may come to be. */
  directories: string[];
  /** Newest first. */
  commits: string[];
  versions: number;
}

/** The set that a player plays. */
export interface Part {
  fleet: SimulatedFleet;
  /** Those that its Applications take. */
  names: string[];
  project: Project;
  features?: Features;
}

/** The part in a history of one set. */
export function soloPart(history: DrawnHistory): Part {
  const { sizes, style, sources, defaults, settings, mode, onNewChange, prune, retries, finalizers } = history.fleet;
  const names = [...NAMES];
  const plain: SimulatedFleet = {
    waves: sizes.map((size) => names.splice(0, size)),
    ...(style === 'directories' ? { generator: style } : { style }),
    sources,
    parameter: 'p0',
    settings,
    finalizers,
    policy: {
      ...defaults,
      mode,
      onNewChange,
      timeout: history.healthy ? '1h' : '3m',
      ...(prune === 'policy' && { prune: true }),
    },
    syncPolicy: {
      retry: { limit: retries },
      ...(prune === 'application' && { automated: { enabled: false, prune: true } }),
    },
  };
  const project = { directories: NAMES, commits: [], versions: 0 };
  return { fleet: withFeatures(plain, history), names: NAMES, project, features: history.features };
}

/** Does what a history's steps say to a world, and to one set in it. */
export class Player {
  fleet: SimulatedFleet;
  /** While its set does not exist, edits wait for it. */
  isPresent = true;
  readonly person: Person;
  private readonly project: Project;
  /** Ends each trouble that lasts a while, by its name. */
  private readonly troubles = new Map<string, () => unknown>();
  private readonly unmatched = new Set<string>();
  private readonly services: Services;

  constructor(
    readonly world: SimulatedWorld,
    private readonly part: Part,
  ) {
    this.fleet = part.fleet;
    this.project = part.project;
    this.person = new Person(world);
    this.services = new Services(world, part.features?.replies);
  }

  /** With `isAdopted`, Argo CD has deployed everything before the annotations are added. */
  async install(isAdopted: boolean) {
    const { world, fleet } = this;
    const content = { version: 'v0' };
    await world.publishChart('1.0.0', content);
    await this.push(fleet.generator ? fleet.waves.flat() : this.project.directories, content);
    if (isAdopted) {
      await world.apply({ ...fleet, managed: false });
      await world.wait(15);
      for (const name of this.members()) await world.syncByHand(name);
      await world.wait(10);
    }
    await world.apply(fleet);
    if (isAdopted) await world.wait(20);
  }

  members(): string[] {
    const listed = this.fleet.waves.flat();
    return this.fleet.generator ? listed.filter((name) => this.directoriesAt(0).has(name)) : listed;
  }

  /** A good commit that changes every member. */
  async mend() {
    await this.release(this.members(), {});
  }

  async endTroubles() {
    this.world.faults.disarm();
    this.services.mend();
    for (const name of [...this.troubles.keys()]) await this.end(name);
    await this.world.startBackend();
    await this.world.until('the backend to be ready', () => this.world.isReady());
    await this.person.undo(Infinity);
  }

  async play(action: Action) {
    await this.person.undo(this.world.now());
    this.world.stage.trace.note(`STEP ${JSON.stringify(action)}`);
    await (this.change(action) ??
      this.rearrange(action) ??
      this.interfere(action) ??
      this.command(action) ??
      this.breakDown(action));
    if (!('polled' in action)) return;
    const { argocd } = this.world.stage;
    if (action.polled === 'all') argocd.sets.refreshAll();
    for (const name of this.pick(action.polled)) void argocd.refresh(name, 'level' in action ? action.level : 3);
  }

  /** Changes to Git and to the set. */
  private change(action: Action): Promise<unknown> | undefined {
    const { world } = this;
    switch (action.do) {
      case 'commit':
        return this.release(this.pick(action.to), action.content);
      case 'commitUnrelated':
        return this.push([], null);
      case 'commitValue':
        return world.commitValue(`v${++this.project.versions}`);
      case 'revert': {
        const old = this.directoriesAt(action.back + 1);
        const directories = Object.fromEntries(
          (action.only ? this.pick(action.only) : this.project.directories).map((name) => [
            name,
            old.get(name) ?? null,
          ]),
        );
        return world.commit(directories).then((commit) => this.project.commits.unshift(commit));
      }
      case 'reset':
        this.project.commits.unshift(this.commitAt(action.back + 1));
        return world.reset(this.project.commits[0]);
      case 'editTemplate':
        world.faults.patchOrder(this.pick(action.first));
        return this.edit({ parameter: action.parameter });
      case 'addMember':
        return this.addMember(action.wave % this.fleet.waves.length);
      case 'removeMember':
        return this.removeMember(this.pick([action.member])[0]);
    }
  }

  /** Changes to the rules, and to what the backend remembers. */
  private rearrange(action: Action): Promise<unknown> | undefined {
    const [member] = 'member' in action ? this.pick([action.member]) : [];
    const wave = 'wave' in action ? action.wave % this.fleet.waves.length : undefined;
    switch (action.do) {
      case 'editGate':
        return this.edit({
          settings: this.fleet.settings.with(wave, { ...this.fleet.settings[wave], ...action.gate }),
        });
      case 'moveMember':
        return this.edit({ waves: this.without(member).with(wave, [...this.without(member)[wave], member]) });
      case 'unmatch':
        this.endLater(`unmatched ${member}`, action.seconds, () => (this.unmatched.delete(member), this.edit({})));
        this.unmatched.add(member);
        return this.edit({});
      case 'emptyWave': {
        const waves = this.fleet.waves.with(wave, []);
        return this.edit(waves.flat().length > 0 ? { waves } : {});
      }
      case 'blankRules':
        this.endLater('blank', action.seconds, () => this.edit({ annotations: undefined }));
        return this.edit({ annotations: { syncset: '', policy: JSON.stringify(this.fleet.policy) } });
      case 'deleteRecords':
        return this.world.deleteRecords(action.upTo);
      case 'remakeSet':
        return this.remakeSet(action.withRecords);
    }
  }

  private without(name: string): string[][] {
    return this.fleet.waves.map((names) => names.filter((other) => other !== name));
  }

  private async remakeSet(withRecords: boolean) {
    this.isPresent = false;
    await this.world.deleteSet();
    if (withRecords) await this.world.deleteRecords('WaveScope');
    this.isPresent = true;
    await this.edit({});
  }

  /** What people do beside the backend. */
  private interfere(action: Action): Promise<unknown> | undefined {
    const { world } = this;
    const [member] = 'member' in action ? this.pick([action.member]) : [];
    switch (action.do) {
      case 'deleteApplication':
        return world.deleteApplication(member);
      case 'syncByHand':
        return this.syncByHand(member, action.back);
      case 'drift':
        return world.drift(member, 'drifted');
      case 'degrade':
        return world.setHealth(member, 'Degraded');
      case 'stall':
        this.endLater(`stalled ${member}`, action.seconds, () => world.release(member));
        return world.hold(member);
      case 'closeWindow': {
        const { manualSync } = action;
        this.endLater('window', action.seconds, () => world.setWindows([]));
        return world.setWindows([
          { kind: 'deny', schedule: '* * * * *', duration: '1h', applications: this.pick(action.to), manualSync },
        ]);
      }
      case 'pause':
        this.endLater('pause', action.seconds, () => world.pause(false));
        return world.pause(true);
      case 'drain':
        this.endLater(`drained ${member}`, action.seconds, () => this.drain(member, false));
        return this.drain(member, true);
      case 'unmanage':
        this.endLater('unmanaged', action.seconds, () => this.edit({ managed: true }));
        return this.edit({ managed: false });
    }
  }

  /** What people ask of the backend. */
  private command(action: Action): Promise<unknown> | undefined {
    const { person } = this;
    switch (action.do) {
      case 'approve':
        return person.approve();
      case 'choose':
        return person.choose(action.what, action.which, action.seconds);
      case 'start': {
        const revision = this.fleet.sources === 'chartRange' ? '1.0.0' : this.commitAt(action.back);
        const stream = { repoURL: REPOSITORY, targetRevision: 'main' };
        const pin = action.back !== undefined && {
          revision,
          exact: true,
          ...(this.fleet.sources !== 'chartRange' && { stream }),
        };
        return person.start({ all: action.all, ...pin });
      }
      case 'promote': {
        const isChart = this.fleet.sources === 'chartRange';
        const pin = action.back !== undefined && {
          revision: isChart ? '1.0.0' : this.commitAt(action.back),
          ...(!isChart && { stream: { repoURL: REPOSITORY, targetRevision: 'main' } }),
        };
        return person.promote(this.weightAt(action.wave), pin, action.seconds);
      }
      case 'pauseWave':
        return person.pauseWave(this.weightAt(action.wave), action.seconds);
      case 'retry':
        return person.retry();
      case 'skip':
        return person.skip(this.pick([action.member])[0]);
      case 'hold':
        return person.hold(this.pick([action.member])[0], action.seconds);
      case 'halt':
        return person.halt(action.by, action.seconds);
      case 'rollBack':
        return person.rollBack(action.resumeAfter, action.next, this.members().at(-1));
    }
  }

  /** What goes wrong with Argo CD, the network and the backend. */
  private async breakDown(action: Action) {
    const { faults } = this.world;
    switch (action.do) {
      case 'failGenerator':
        this.endLater('generator', action.seconds, () => faults.generatorError(undefined));
        return faults.generatorError('the repository does not answer');
      case 'outage':
        await this.end('outage');
        return this.endLater('outage', action.seconds, await this.world.interrupt(action.of));
      case 'overlook':
        return faults.overlook(this.pick([action.member])[0]);
      case 'holdWatch': {
        await this.end(action.kind);
        const release = faults.holdWatch(action.kind);
        return this.endLater(action.kind, action.seconds, () => release(action));
      }
      case 'stickEndpoint':
        return this.endLater(action.endpoint, action.seconds, this.services.stick(action.endpoint, action.reply));
      case 'loseReplies':
        return faults.loseReplies(action.count, matching(action.write));
      case 'failRequests':
        return faults.failRequests(action.count);
      case 'rival':
        await this.end('rival');
        return this.endLater('rival', action.seconds, this.world.startRival());
      case 'crash':
        if (action.when === 'now') return this.world.stopBackend();
        return (action.when === 'after' ? faults.crashAfter : faults.crashBefore)(matching(action.write));
    }
  }

  async release(names: string[], traits: Partial<Content>, hasChart = this.fleet.sources === 'chartRange') {
    const content = { version: `v${++this.project.versions}`, ...traits };
    if (hasChart) await this.world.publishChart(`1.${this.project.versions}.0`, content);
    await this.push(names, content);
  }

  private async push(names: string[], content: Content | null) {
    this.project.commits.unshift(await this.world.commit(Object.fromEntries(names.map((name) => [name, content]))));
  }

  async edit(changes: Partial<SimulatedFleet>) {
    this.fleet = withClusters({ ...this.fleet, ...changes });
    if (this.part.features?.rules === 'names') {
      const matched = (names: string[]) => names.filter((name) => !this.unmatched.has(name));
      this.fleet = { ...this.fleet, rules: this.fleet.waves.map((names) => ({ applications: matched(names) })) };
    }
    if (this.isPresent) await this.world.apply(this.fleet);
  }

  private async drain(name: string, isDrained: boolean) {
    const { defer } = this.part.features;
    if (defer === 'cluster') await this.world.labelCluster(name, { drained: isDrained ? 'true' : null });
    if (defer === 'application') {
      await this.edit({ labels: { ...this.fleet.labels, [name]: { drained: String(isDrained) } } });
    }
  }

  async addMember(wave: number) {
    const { waves, generator } = this.fleet;
    const name = this.part.names.find((candidate) => !waves.flat().includes(candidate));
    if (!name) return;
    await this.edit({ waves: waves.with(wave, [...waves[wave], name]) });
    if (generator) await this.push([name], { version: 'v0' });
  }

  private async removeMember(name: string) {
    const { waves, generator } = this.fleet;
    if (generator && this.members().length > 1) await this.push([name], null);
    else if (!generator && waves.find((names) => names.includes(name)).length > 1) {
      await this.edit({ waves: this.without(name) });
    }
  }

  /** Nobody here ends a person's operation, so people do not start one that would never end. */
  private async syncByHand(name: string, back: number) {
    const { sources } = this.fleet;
    const version = sources === 'chartRange' ? '1.0.0' : this.commitAt(back);
    const content = sources === 'chartRange' ? undefined : this.directoriesAt(back).get(name);
    if (content?.hook === 'hangs') return;
    await this.world.syncByHand(name, version).catch((error) => {
      if (!(error instanceof SyncRefused)) throw error;
    });
  }

  pick(places: 'all' | number[]): string[] {
    const members = this.members();
    return places === 'all' ? members : places.map((place) => members.at(place % members.length));
  }

  private weightAt(place: number) {
    return (place % this.fleet.waves.length) + 1;
  }

  private commitAt(back: number) {
    return this.project.commits[back % this.project.commits.length];
  }

  private directoriesAt(back: number) {
    return this.world.stage.git.tree(REPOSITORY, this.commitAt(back)).directories;
  }

  endLater(trouble: string, seconds: number, end: () => unknown) {
    this.troubles.set(trouble, end);
    this.world.stage.clock.after(seconds * 1000, () => this.troubles.get(trouble) === end && this.end(trouble));
  }

  private async end(trouble: string) {
    const end = this.troubles.get(trouble);
    this.troubles.delete(trouble);
    await end?.();
  }
}

function matching(write: string): Match {
  return ({ kind, purpose }) => write === 'any' || write === kind || write === purpose;
}
