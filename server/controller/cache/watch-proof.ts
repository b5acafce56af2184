import type { Member } from '../../argocd/application/member';
import { isRunning } from '../../argocd/application/operation';
import { isNewerVersion } from '../../argocd/identity';
import { REFRESH } from '../../argocd/objects';
import { touching } from '../../engine/sync/refresh';
import { isOutdated } from '../../kube/cluster';
import type { Clock } from '../../runtime/clock';
import type { Informer } from './informer';

/** Up to this many Applications a list is one request, and unlike a refresh it asks nothing of Argo CD. */
const FEW = 100;
/** A watch that takes longer is not waited for. */
const PATIENCE = 1_000;
const TRIES = 3;

/** The Applications that a caller may refresh. It is asked just before the write. */
type Candidates = () => readonly Member[];

/**
 * Brings the cache of a namespace's Applications up to date without listing them. A watch delivers in the order of the
 * writes. So once it has delivered a write of ours, it has delivered all that was written before we sent that. A read would
 * not do: the version that it returns may be of any age. The write is a refresh, which changes nothing that is deployed.
 */
export class WatchProof {
  private underWay: Promise<unknown> = Promise.resolve();
  private next?: { done: Promise<void>; callers: Candidates[] };
  private watchedUpTo = '';
  private onWatched?: () => void;

  constructor(
    private readonly applications: Informer<'Application', Member>,
    private readonly clock: Clock,
  ) {
    applications.onWatched = (version) => {
      this.watchedUpTo = version;
      this.onWatched?.();
    };
  }

  /** Has the effect of a list, and falls back on one. Callers that come while a proof is under way share the next. */
  catchUp(candidates: Candidates): Promise<void> {
    if (this.applications.cache.size <= FEW) return this.applications.list();
    if (!this.next) {
      const callers: Candidates[] = [];
      const done = this.underWay.then(async () => {
        this.next = undefined;
        // A request that fails proves nothing. If the list fails too, its error is the one to report.
        if (!(await this.prove(callers).catch(() => false))) await this.applications.list();
      });
      this.next = { done, callers };
      this.underWay = done.catch(() => undefined);
    }
    this.next.callers.push(candidates);
    return this.next.done;
  }

  private async prove(callers: readonly Candidates[]): Promise<boolean> {
    const { applications } = this;
    for (let tries = 0; tries < TRIES; tries++) {
      const member = chooseFor(callers);
      const [touch] = member ? touching(member) : [];
      if (touch?.type !== 'refresh') return false;
      const { name, resourceVersion } = touch.member;
      const annotations = { [REFRESH]: touch.value };
      try {
        const written = await applications.patch(name, { metadata: { resourceVersion, annotations } });
        // An admission webhook may undo the write, and the old version then comes back.
        if (!isNewerVersion(written.resourceVersion, resourceVersion)) return false;
        return await this.untilWatched(written.resourceVersion);
      } catch (error) {
        if (!isOutdated(error)) throw error;
        await applications.read(name);
      }
    }
    return false;
  }

  /** False if that takes too long. */
  private untilWatched(version: string): Promise<boolean> {
    return new Promise((resolve) => {
      const end = (isWatched: boolean): void => {
        this.onWatched = undefined;
        cancel();
        resolve(isWatched);
      };
      const cancel = this.clock.after(PATIENCE, () => end(false));
      this.onWatched = () => {
        if (!isNewerVersion(version, this.watchedUpTo)) end(true);
      };
      this.onWatched();
    });
  }
}

/** One that is to be compared anyway costs Argo CD nothing more. One that is Synced is in the way of no sync. */
function chooseFor(callers: readonly Candidates[]): Member | undefined {
  for (const candidates of callers) {
    const idle = candidates().filter(
      ({ refresh, skipReconcile, operation }) => refresh !== 'hard' && !skipReconcile && !isRunning(operation),
    );
    const member =
      idle.findLast(({ refresh }) => refresh !== undefined) ??
      idle.findLast(({ comparison }) => comparison.status === 'Synced') ??
      idle.at(-1);
    if (member) return member;
  }
  return undefined;
}
