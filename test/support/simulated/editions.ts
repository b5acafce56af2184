import { viewOf } from '../../../server/api/view/set-view';
import type { NamespaceCache } from '../../../server/controller/cache/namespace-cache';
import { editionOf } from '../../../server/controller/scope/editions';
import { LaneWorker } from '../../../server/controller/scope/lane-worker';
import { ScopeWorker } from '../../../server/controller/scope/scope-worker';

/** From now on, after each pass of any lane, holds the views of all scopes against the last ones of the same edition. */
export function auditEditions() {
  const { publish } = LaneWorker.prototype;
  const { wake, stop } = ScopeWorker.prototype;
  const audit = {
    differences: [] as string[],
    repeats: 0,
    stop() {
      Object.assign(LaneWorker.prototype, { publish });
      Object.assign(ScopeWorker.prototype, { wake, stop });
    },
  };
  /** Each backend has caches of its own. */
  const workers = new Map<NamespaceCache, Map<string, ScopeWorker>>();
  const shown = new WeakMap<ScopeWorker, { edition?: object; text?: string }>();

  ScopeWorker.prototype.wake = function (subject) {
    const { caches, name } = this.state;
    workers.set(caches, (workers.get(caches) ?? new Map()).set(name, this));
    wake.call(this, subject);
  };
  ScopeWorker.prototype.stop = function () {
    workers.get(this.state.caches)?.delete(this.state.name);
    return stop.call(this);
  };
  LaneWorker.prototype.publish = function () {
    publish.call(this);
    const peers = workers.get(this.state.caches);
    for (const worker of peers?.values() ?? []) {
      const before = shown.get(worker);
      const edition = this.state.mayDecide() ? editionOf(worker, (scope) => peers.get(scope)) : undefined;
      const text = edition && viewsOf(worker);
      shown.set(worker, { edition, text });
      if (!edition || edition !== before?.edition) continue;
      audit.repeats += 1;
      if (text !== before.text) audit.differences.push(`Within one edition, ${before.text} became ${text}`);
    }
  };
  return audit;
}

function viewsOf(worker: ScopeWorker): string {
  const all = worker.inspect(undefined);
  const inspections = [all, ...(all.lanes ?? []).map(({ snapshot }) => worker.inspect(snapshot.lane))];
  return JSON.stringify(all.whole.sets.flatMap(({ name }) => inspections.map((each) => viewOf(each, name))));
}
