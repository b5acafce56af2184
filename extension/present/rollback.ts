/** How a rollback is told from a rollout. */
import type { ApplicationView, RolloutView, SetView, StreamView } from '../../server/contract/set-view';

/** The latest rollout is a rollback, open or ended, so the states in the view are its own. */
export function isRollback({ rollout }: Pick<SetView, 'rollout'>): boolean {
  return rollout?.undoes !== undefined;
}

/** The waves stand in reverse order, as they do only in a rollback that is open and frozen. */
export function isReversed(view: SetView): boolean {
  return isRollback(view) && !view.rollout?.endedAt && view.rollout?.counts !== undefined;
}

/** A pause from before a rollback was asked for does not stop it. */
export function outrunsPause(view: SetView): boolean {
  return isRollback(view) && !view.rollout?.endedAt && view.paused && view.phase !== 'Paused';
}

/** A rollback counts in steps, so that the last wave is never called the first. */
export function placeOf(view: SetView, index: number): string {
  return `${isReversed(view) ? 'Step' : 'Wave'} ${index + 1} of ${view.waves.length}`;
}

/** Rollbacks, promotions and catch-ups are numbered along with the rollouts. */
export function titleOf(rollout: Pick<RolloutView, 'number' | 'undoes' | 'promotes' | 'catchesUp'>): string {
  const { number, undoes, promotes, catchesUp } = rollout;
  if (catchesUp) return `Catch-up ${number}`;
  if (promotes !== undefined) return `Promotion ${number}`;
  return `${undoes === undefined ? 'Rollout' : 'Rollback'} ${number}`;
}

/** A rollout's name ends in its number. */
export function undoneTitle(name: string): string {
  const number = /-(\d+)$/.exec(name)?.[1];
  return number ? `rollout ${number}` : name;
}

export interface Landing {
  revision: string;
  stream?: StreamView;
}

/** The revisions that a rollback takes its Applications back to. Each has its own, so there may be several per stream. */
export function landingsOf({ waves, streams }: SetView): Landing[] {
  const landings = new Map<string, Landing>();
  for (const application of waves.flatMap(({ applications }) => applications.filter(goesBack))) {
    application.to.forEach((revision, source) => {
      if (!landings.has(revision))
        landings.set(revision, { revision, stream: streams[application.streams[source] ?? -1] });
    });
  }
  return [...landings.values()];
}

function goesBack({ state }: ApplicationView): boolean {
  return state !== 'idle' && state !== 'left' && state !== 'dropped';
}
