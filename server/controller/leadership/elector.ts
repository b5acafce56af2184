import { isNewerVersion } from '../../argocd/identity';
import { isOutdated, RESOURCES, type Cluster, type Lease } from '../../kube/cluster';
import type { Clock } from '../../runtime/clock';
import { messageOf, type Logger } from '../../runtime/logger';
import { Loop } from '../../runtime/loop';
import { claimed, leaderUrlIn, LEASE_NAME, released, type Candidate } from './lease';

/** Shares of the Lease's duration. A leader stops well before anyone else may take over, in case clocks run apart. */
const RENEW_AFTER = 1 / 5;
const VALID_FOR = 2 / 3;

const RETRY_AFTER = 250;

export interface ElectorOptions {
  cluster: Pick<Cluster, 'get' | 'watch' | 'create' | 'replace'>;
  /** Only its intervals count. No time is compared with another machine's. */
  clock: Clock;
  log: Logger;
  namespace: string;
  candidate: Candidate;
  /** A replica that cannot work neither takes the Lease nor keeps it. */
  isFit: () => boolean;
  onElected: () => void;
}

/** Takes the Lease when it is free, and keeps it. */
export class Elector {
  private readonly loop: Loop;
  private stopWatch?: () => void;
  private lease?: Lease;
  private changedAt = 0;
  /** When we sent the last write that was acknowledged. */
  private renewedAt = -Infinity;
  private terms = 0;
  private hasToldOfLoss = true;
  private lastFailure?: string;

  constructor(private readonly options: ElectorOptions) {
    const { clock, log } = options;
    this.loop = new Loop(
      clock,
      () => this.pass(),
      (error) => log.error({}, messageOf(error)),
    );
  }

  /** The watch only makes a handover prompt. Without it, a failed write brings the same news. */
  start(): void {
    const { cluster, namespace } = this.options;
    const hear = (lease: Lease | undefined): void => {
      this.observe(lease);
      this.loop.wake();
    };
    const ignore = (): void => undefined;
    const to = { changed: hear, deleted: () => hear(undefined), interrupted: ignore, resumed: ignore };
    this.stopWatch = cluster.watch(
      'Lease',
      namespace,
      (lease) => lease,
      { ...to, listed: ({ items }) => hear(items[0]) },
      LEASE_NAME,
    );
    this.loop.wake();
  }

  /** Counts the unbroken spells in which we have led. Undefined unless we can be sure that we lead at this moment. */
  term(): number | undefined {
    const { clock, candidate } = this.options;
    return this.isOurs() && clock.now() < this.renewedAt + VALID_FOR * candidate.duration ? this.terms : undefined;
  }

  /** Where another replica leads. */
  leaderUrl(): string | undefined {
    return this.lease && !this.isOurs() && this.options.clock.now() < this.expiry()
      ? leaderUrlIn(this.lease)
      : undefined;
  }

  /** Gives the Lease up, so that another replica need not wait for it to run out. */
  async resign(): Promise<void> {
    const { cluster, log } = this.options;
    this.stopWatch?.();
    await this.loop.stop();
    this.renewedAt = -Infinity;
    try {
      await this.read();
      if (!this.lease || !this.isOurs()) return;
      await cluster.replace('Lease', released(this.lease));
      log.info({}, 'Handed the Lease over');
    } catch (error) {
      log.warn({}, `The Lease is left to run out. ${messageOf(error)}`);
    }
  }

  private async pass(): Promise<number> {
    const { clock, log, candidate, isFit } = this.options;
    if (this.term() === undefined && !this.hasToldOfLoss) {
      this.hasToldOfLoss = true;
      log.warn({ holder: this.lease?.spec?.holderIdentity }, 'No longer leading');
    }
    const due = this.isOurs() ? this.renewedAt + RENEW_AFTER * candidate.duration : this.expiry();
    if (clock.now() < due) return due;
    try {
      if (isFit() && (await this.write())) return clock.now();
    } catch (error) {
      if (messageOf(error) !== this.lastFailure) log.warn({}, messageOf(error));
      this.lastFailure = messageOf(error);
    }
    return clock.now() + RETRY_AFTER;
  }

  private async write(): Promise<boolean> {
    const { cluster, clock, log, namespace, candidate, onElected } = this.options;
    const sentAt = clock.now();
    const blank = { apiVersion: RESOURCES.Lease.apiVersion, kind: 'Lease', metadata: { namespace, name: LEASE_NAME } };
    const wanted = claimed(this.lease ?? blank, candidate, sentAt);
    try {
      const written = await (this.lease ? cluster.replace('Lease', wanted) : cluster.create('Lease', wanted));
      const isUnbroken = this.term() !== undefined;
      this.observe(written);
      this.renewedAt = sentAt;
      this.lastFailure = undefined;
      if (isUnbroken) return true;
    } catch (error) {
      if (!isOutdated(error)) throw error;
      await this.read();
      return false;
    }
    this.terms += 1;
    this.hasToldOfLoss = false;
    log.info({ identity: candidate.identity }, 'Leading');
    onElected();
    return true;
  }

  private async read(): Promise<void> {
    const { cluster, namespace } = this.options;
    this.observe(await cluster.get('Lease', { namespace, name: LEASE_NAME }));
  }

  private observe(lease: Lease | undefined): void {
    const [version = '', known = ''] = [lease, this.lease].map((each) => each?.metadata.resourceVersion);
    if (lease ? !isNewerVersion(version, known) : !this.lease) return;
    this.lease = lease;
    this.changedAt = this.options.clock.now();
    if (!this.isOurs()) this.renewedAt = -Infinity;
  }

  private isOurs(): boolean {
    return this.lease?.spec?.holderIdentity === this.options.candidate.identity;
  }

  /** A holder's time runs from when we saw its last write. */
  private expiry(): number {
    const { holderIdentity, leaseDurationSeconds = 0 } = this.lease?.spec ?? {};
    return holderIdentity ? this.changedAt + leaseDurationSeconds * 1000 : -Infinity;
  }
}
