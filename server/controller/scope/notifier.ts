import type { Endpoints } from '../../endpoints/endpoints';
import type { Delivery } from '../../endpoints/notification';
import { rolloutsIn } from '../../engine/model/records';
import { messageOf } from '../../runtime/logger';
import { Loop } from '../../runtime/loop';
import { notificationRecord } from '../../store/notification-record';
import type { Scope } from '../../store/trim';
import { endpointsFor } from './endpoint-access';
import type { ScopeState, Services } from './scope-state';
import { termsIn } from './terms';
import { compose } from '../notifications/compose';
import { stopsIn } from '../notifications/edits';
import { Ledger, type Present } from '../notifications/ledger';
import type { News } from '../notifications/news';
import type { Outbox } from '../notifications/outbox';

/** A person's command is guarded by the WaveScope's version, and must find a gap between our writes. */
const GAP = 1000;
/** While the writes fail. Sending goes on meanwhile. */
const LONGEST_GAP = 30_000;

/**
 * Sends one scope's notifications, beside its lanes, which never wait for it. Each is sent first and recorded after, so
 * a crash may repeat one under the same key, and loses none.
 */
export class Notifier {
  private readonly loop: Loop;
  private held?: { ledger: Ledger; term: number };
  private savedAt = -Infinity;
  private gap = GAP;
  private read = { at: -Infinity, rest: 0 };
  /** The lanes have made a pass since their records were last read. */
  private isStale = false;
  private newsAt = Infinity;

  constructor(
    private readonly services: Services,
    private readonly state: ScopeState,
  ) {
    this.loop = new Loop(
      services.clock,
      () => this.pass(),
      (error) => services.log.error(this.where(), messageOf(error)),
    );
  }

  /** A scope without `notify` costs nothing. */
  wake(): void {
    this.isStale = true;
    const hasRecord = this.held !== undefined || this.object()?.notifications !== undefined;
    if (this.services.endpoints && (hasRecord || this.names()?.length)) this.loop.wake();
  }

  stop(): Promise<void> {
    return this.loop.stop();
  }

  undelivered(): Map<string, number> {
    return new Map([...(this.held?.ledger.outboxes ?? [])].map(([name, { waiting }]) => [name, waiting.length]));
  }

  private async pass(): Promise<number> {
    const { services, state } = this;
    const { clock } = services;
    const endpoints = endpointsFor(services, state.caches.namespace, () => this.projects());
    const [term, object, names] = [services.authority()?.term, this.object(), this.names()];
    if (term === undefined || !endpoints || !object || !names || !state.isLoaded()) return Infinity;
    if (names.length === 0) {
      this.held = undefined;
      if (object.notifications !== undefined) await this.save(null);
      return Infinity;
    }
    const now = clock.now();
    const ledger = this.ledgerOf(term, object, names);
    const times = [Math.max(this.read.at + this.read.rest, this.isStale ? now : this.newsAt)];
    for (const [name, outbox] of ledger.outboxes) {
      outbox.dropOverdue(now);
      const isKnown = endpoints.names.has(name);
      const news = isKnown ? outbox.take(now) : undefined;
      if (news) void this.send(endpoints, name, outbox, news);
      times.push(outbox.dueAt(isKnown));
    }
    ledger.isUnsaved ||= object.notifications === undefined;
    if (!ledger.isUnsaved) return Math.min(...times);
    if (now >= this.savedAt && now < this.savedAt + this.gap) return Math.min(...times, this.savedAt + this.gap);
    ledger.isUnsaved = false;
    await this.save(ledger.record).catch((error: unknown) => {
      ledger.isUnsaved = true;
      services.log.warn(this.where(), `Cannot record what has been told yet. ${messageOf(error)}`);
      this.gap = Math.min(2 * this.gap, LONGEST_GAP);
    });
    return clock.now();
  }

  /** Brought up to date, unless that was done a moment ago: it takes every lane's records, so a scope of many rests. */
  private ledgerOf(term: number, object: Scope, names: string[]): Ledger {
    const now = this.services.clock.now();
    const known = this.held?.term === term ? this.held.ledger : undefined;
    const isResting = now >= this.read.at && now < this.read.at + this.read.rest;
    if (known && (isResting || (!this.isStale && now < this.newsAt))) return known;
    const present = this.present(object, names);
    const ledger =
      known ??
      new Ledger(notificationRecord.safeParse(object.notifications).data, present, (...outcome) =>
        this.count(...outcome),
      );
    this.held = { ledger, term };
    this.newsAt = ledger.update(present);
    this.read = { at: now, rest: present.rollouts.length };
    this.isStale = false;
    return ledger;
  }

  private present({ uid, audit }: Scope, endpoints: string[]): Present {
    const { state } = this;
    const stores = [...state.lanes.values()].map(({ records }) => records);
    const terms = termsIn(state.caches, state.name);
    return {
      now: this.services.clock.now(),
      scopeUid: uid,
      endpoints,
      rollouts: stores.flatMap((records) => records.newestFirst()),
      loaded: new Map(stores.flatMap(({ store }) => rolloutsIn(store)).map((rollout) => [rollout.name, rollout])),
      actions: audit,
      stops: terms.sets.length > 0 ? stopsIn(terms) : undefined,
      hasMovingDependency: () => state.hasMovingDependency(),
    };
  }

  private async send(endpoints: Endpoints, endpoint: string, outbox: Outbox, news: News): Promise<void> {
    const { clock, log, projects } = this.services;
    const { caches, name } = this.state;
    const [set] = caches.scopeIndex.membershipOf(name).sets;
    const origin = { namespace: caches.namespace, scope: name, set, argocdUrl: projects.argocdUrl() };
    const attempt = await endpoints.tell(endpoint, await compose(news, origin, endpoints));
    const failures = outbox.settle(attempt, clock.now());
    if (attempt.outcome === 'later' && failures === 1)
      log.warn(this.where(endpoint, news), `A notification will be sent again: ${attempt.cause}`);
    this.loop.wake();
  }

  private count(endpoint: string, news: News, delivery: Delivery, cause?: string): void {
    this.services.endpoints?.countDelivery?.(endpoint, delivery);
    if (cause !== undefined) this.services.log.warn(this.where(endpoint, news), `A notification is lost: ${cause}`);
  }

  /** It needs no guard: to overwrite a newer record only has some notifications sent twice. */
  private async save(notifications: object | null): Promise<void> {
    this.savedAt = this.services.clock.now();
    const stored = await this.state.caches.scopes.patch(this.state.name, { status: { notifications } });
    if (notifications && stored.notifications === undefined)
      throw new Error('The API server drops status.notifications. Apply the CRDs of this release.');
    this.gap = GAP;
  }

  /** While the annotations are invalid or gone, those of the last plan. Undefined if there is none. */
  private names(): string[] | undefined {
    const { caches, name, lanes } = this.state;
    const { config } = caches.scopeIndex.membershipOf(name).parsed;
    if (config) return config.policy.notify ?? [];
    const plans = [...lanes.values()].flatMap(({ records }) => records.store.basis?.plan ?? []);
    const [newest] = plans.sort((a, b) => (b.generation ?? 0) - (a.generation ?? 0));
    return newest && (newest.notify ?? []);
  }

  /** Those of its Applications. Without any: of its templates, and once its sets are gone too, of its last plans. */
  private projects(): (string | undefined)[] {
    const { caches, name, lanes } = this.state;
    const { sets } = termsIn(caches, name);
    const members = caches.membersOf(sets.map((set) => set.name));
    const planned = [...lanes.values()].flatMap(({ records }) => records.store.basis?.plan.members ?? []);
    const known = [members, sets.every(({ project }) => project) ? sets : [], planned].find(({ length }) => length > 0);
    return known?.map(({ project }) => project) ?? [];
  }

  private object(): Scope | undefined {
    return this.state.caches.scopes.cache.get(this.state.name);
  }

  private where(endpoint?: string, news?: News): Record<string, unknown> {
    const { rollout, event } = news?.details ?? {};
    return { namespace: this.state.caches.namespace, scope: this.state.name, rollout, endpoint, event };
  }
}
