import { isOperation, subjectOf, type Action, type ActionResult, type Twin } from '../model/actions';

/**
 * Every open rollout wants a look at an Application that has changed, and only one write can land on a version of it. The
 * others would meet a conflict and come again, one after another, in the way of the rollout whose turn it is.
 */

/** `wanted` has the actions of each rollout. A refresh that gives way to another kind of write is asked for again by the next step. */
export function shareWrites(wanted: readonly (readonly Action[])[]): { actions: Action[]; twins: Twin[] } {
  const writers = new Map(wanted.flatMap((own) => own.filter(goesFirst).map((action) => [subjectOf(action).uid, own])));
  const refreshes = new Map<string, Action>();
  const twins: Twin[] = [];
  const actions = wanted.flatMap((own) =>
    own.filter((action) => {
      if (action.type !== 'refresh') return true;
      const { uid, resourceVersion } = action.member;
      if ((writers.get(uid) ?? own) !== own) return false;
      const write = `${uid} ${resourceVersion} ${action.value}`;
      const sent = refreshes.get(write);
      if (sent) twins.push({ asked: action, sent });
      else refreshes.set(write, action);
      return !sent;
    }),
  );
  return { actions, twins };
}

function goesFirst(action: Action): boolean {
  return isOperation(action) || action.type === 'tidy';
}

/** What came of a write came of its twins too. */
export function withTwins(results: readonly ActionResult[], twins: readonly Twin[]): ActionResult[] {
  const byAction = new Map(results.map((result) => [result.action, result]));
  const ofTwins = twins.flatMap(({ asked, sent }) => {
    const result = byAction.get(sent);
    return result ? { ...result, action: asked } : [];
  });
  return [...results, ...ofTwins];
}
