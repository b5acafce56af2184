import { viewOf } from '../../../server/api/view/set-view';
import { LaneWorker } from '../../../server/controller/scope/lane-worker';

/** From now on, after each pass of any scope, holds the views of all against the last ones of the same edition. */
export function auditEditions() {
  const { publish } = LaneWorker.prototype;
  const audit = { differences: [] as string[], repeats: 0, stop: () => (LaneWorker.prototype.publish = publish) };
  const shown = new Map<LaneWorker, { edition?: object; text?: string }>();
  LaneWorker.prototype.publish = function () {
    publish.call(this);
    if (!shown.has(this)) shown.set(this, {});
    for (const [worker, before] of shown) {
      const { state } = worker;
      const edition = state.mayDecide() && !worker.loop.stopped ? worker.edition() : undefined;
      const text =
        edition &&
        JSON.stringify(
          state
            .snapshot()
            .sets.map(({ name }) =>
              viewOf({ ...worker.inspect(), whole: state.scope.whole(), dependants: [], deeds: () => [] }, name),
            ),
        );
      shown.set(worker, { edition, text });
      if (!edition || edition !== before.edition) continue;
      audit.repeats += 1;
      if (text !== before.text) audit.differences.push(`Within one edition, ${before.text} became ${text}`);
    }
  };
  return audit;
}
