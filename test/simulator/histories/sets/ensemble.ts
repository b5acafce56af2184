import { SyncRefused } from '../../../../server/demo/argocd/argocd';
import type { Content } from '../../../../server/demo/content';
import { advancesIn, missesDeletedSet } from '../../../support/checker/records';
import { groupOf } from '../../../support/fleet-sets';
import type { SimulatedWorld } from '../../../support/simulated/world';
import { Player } from '../player';
import { atTheHeads, outdated, pass } from '../run';
import type { SetsHistory } from './draw';
import { fleetsOf, namesIn, SETS } from './fleets';
import type { Group, SetsAction } from './steps';

type Member = Player & { set: string };

/** Does what a history's steps say to a world of several sets, each of which has a player of its own. */
export class Ensemble {
  readonly players: Member[];

  constructor(
    private readonly world: SimulatedWorld,
    private readonly history: SetsHistory,
  ) {
    const project = { directories: SETS.flatMap(namesIn), commits: [], versions: 0 };
    this.players = fleetsOf(history).map((fleet, place) => {
      const set = SETS[place];
      const player = new Player({ ...world, ...world.set(set) }, { fleet, names: namesIn(set), project });
      return Object.assign(player, { set, isPresent: false });
    });
  }

  present(): Member[] {
    return this.players.filter(({ isPresent }) => isPresent);
  }

  members(): string[] {
    return this.present().flatMap((player) => player.members());
  }

  /** The last set comes first, as it is the likeliest to go ahead of its turn. */
  async install() {
    const { world, history, players } = this;
    await players[0].release(SETS.flatMap(namesIn), {}, true);
    await world.publishChart('1.0.0', { version: 'v0' });
    if (history.adopted) {
      for (const player of players) await player.world.apply({ ...player.fleet, managed: false });
      await world.wait(15);
      for (const name of players.flatMap((player) => player.members())) await this.syncByHand(name);
      await world.wait(10);
    }
    for (const [place, player] of [...players.entries()].reverse()) {
      const { late } = history.sets[place];
      if (late > 0) player.endLater('absent', late, () => this.enter(player));
      else await this.enter(player);
    }
  }

  async play(action: SetsAction) {
    const player = this.at('set' in action ? action.set : 0);
    if (action.do === 'inSet') return player.play(action.action);
    for (const { person } of this.players) await person.undo(this.world.now());
    this.world.stage.trace.note(`STEP ${JSON.stringify(action)}`);
    switch (action.do) {
      case 'commitAcross':
        await this.commit(
          action.to === 'all' ? this.players : action.to.map((place) => this.at(place)),
          action.content,
        );
        return this.notice(action.noticedBy, action.gap);
      case 'editAcross':
        return this.inTurn((each) => each.edit({ parameter: action.parameter }));
      case 'addAcross':
        return this.inTurn((each) => each.addMember(action.wave % each.fleet.waves.length));
      case 'move':
        return this.move(player, action.group);
      case 'deleteSet':
        return this.deleteSet(player, action.seconds);
      case 'pauseScope': {
        const group = action.scope === 'group' && groupOf(player.fleet);
        const scope = group ? `${group}.group` : player.set;
        player.endLater(`paused ${scope}`, action.seconds, () => this.world.pause(false, scope));
        return this.world.pause(true, scope);
      }
      case 'depend': {
        if (action.on === 'nothing') return this.amend(player, { dependsOn: undefined });
        const before = player.fleet.policy.dependsOn as string[] | undefined;
        const added = action.on === 'missing' ? 'missing' : this.at(action.on).set;
        if (action.seconds < 400)
          player.endLater('dependency', action.seconds, () => this.amend(player, { dependsOn: before }));
        return this.amend(player, { dependsOn: [...new Set([...(before ?? []), added])] });
      }
      case 'disagree': {
        const settle = (each: Member, changes: object) => {
          const { settings } = fleetsOf(this.history)[this.players.indexOf(each)];
          return each.edit({ settings: settings.map((own) => ({ ...own, ...changes })) });
        };
        player.endLater('disagreement', action.seconds, () => this.inTurn((each) => settle(each, {})));
        return this.inTurn((each) => settle(each, { maxParallel: each === player ? 1 : 2 }));
      }
      case 'stallGenerators':
        return player.endLater(
          `stalled at ${this.world.now()}`,
          action.seconds,
          this.world.faults.stallGenerators(player.set),
        );
    }
  }

  /** Also does what only an edit can: it cuts cycles, and drops dependencies that will not come. */
  async endTroubles() {
    for (const player of this.players) await player.endTroubles();
    // What one person has kept from a group, they have kept from the sets that have left it since.
    const owesStart = this.players.some(({ person }) => person.owesStart);
    for (const { person } of this.players) person.owesStart = owesStart;
    const { sets } = this.world.stage.checker.history;
    for (const player of this.present()) {
      const declared = sets.constellations.present;
      const scope = declared.scopeOf(player.set);
      const leadsBack = (set: string) =>
        [set, ...declared.dependenciesOf(declared.scopeOf(set))].some((other) => declared.scopeOf(other) === scope);
      const named = declared.named(player.set);
      const kept = named.filter((set) => declared.fleets.has(set) && !leadsBack(set));
      if (kept.length < named.length) await this.amend(player, { dependsOn: kept.length > 0 ? kept : undefined });
    }
  }

  /** A group that has cause to wait for sets that will not come is told not to count on them. */
  async stopCounting() {
    const { history } = this.world.stage.checker;
    const declared = history.sets.constellations.present;
    for (const player of this.present()) {
      const scope = declared.scopeOf(player.set);
      const { sets: count } = (player.fleet.policy.group ?? {}) as { sets?: number };
      const isThere = ({ name, uid }) =>
        history.member(name).application?.metadata.uid === uid && declared.scopeOf(history.setOf(name)) === scope;
      const isInstall = !advancesIn(history, scope).at(-1)?.plan.members.some(isThere);
      if (count > declared.setsOf(scope).length && (isInstall || missesDeletedSet(history, scope, Infinity))) {
        await this.amend(player, { group: groupOf(player.fleet) });
      }
    }
  }

  /** A good commit that changes every member. */
  mend() {
    return this.commit(this.players, {});
  }

  /** The people who look after the sets without annotations sync what is out of date there. */
  async syncUnmanaged() {
    for (const player of this.present().filter(({ fleet }) => fleet.managed === false && !fleet.syncPolicy)) {
      for (const name of await outdated(this.world, player.members())) {
        await this.syncByHand(name);
        // Argo CD may have overlooked the request.
        void this.world.stage.argocd.refresh(name);
      }
    }
  }

  private at(place: number): Member {
    return this.players[place % this.players.length];
  }

  private async inTurn(edit: (player: Member) => Promise<unknown>) {
    for (const player of this.players.toReversed()) await edit(player);
  }

  private commit(players: Player[], content: Partial<Content>) {
    const hasChart = players.some(({ fleet }) => fleet.sources === 'chartRange');
    return this.players[0].release(
      players.flatMap((player) => player.members()),
      content,
      hasChart,
    );
  }

  private async notice(places: number[], gap: number) {
    for (const player of new Set(places.flatMap((place) => this.players[place] ?? []))) {
      for (const name of player.members()) void this.world.stage.argocd.refresh(name);
      await pass(this.world, gap);
    }
  }

  private move(player: Member, group: Group | undefined) {
    // One that stays would make the step idle, so it goes the other way.
    const wanted = group === groupOf(player.fleet) ? (group ? undefined : 'core') : group;
    return this.amend(player, { group: wanted });
  }

  private async deleteSet(player: Member, seconds: number | 'forGood') {
    if (!player.isPresent || this.present().length === 1) return;
    player.isPresent = false;
    await player.world.deleteSet();
    if (seconds !== 'forGood') player.endLater('absent', seconds, () => this.enter(player));
  }

  private enter(player: Player) {
    player.isPresent = true;
    return player.edit({});
  }

  private amend(player: Player, changes: Record<string, unknown>) {
    return player.edit({ policy: { ...player.fleet.policy, ...changes } });
  }

  /** Nobody here ends a person's operation, so people do not start one that would never end. */
  private async syncByHand(name: string) {
    const head = await atTheHeads(this.world, name);
    if ('error' in head || head.hook === 'hangs') return;
    await this.world.syncByHand(name).catch((error) => {
      if (!(error instanceof SyncRefused)) throw error;
    });
  }
}
