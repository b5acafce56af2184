import { excerpt } from '../../common/text';
import { areAlike } from '../fingerprint';
import { HYDRATE, type Application } from '../objects';
import { isOutage } from '../outage';
import { streamOf, type Stream } from '../sources';

/** What Argo CD's source hydrator last made of an Application's dry source. */
export interface Hydration {
  drySource: Stream;
  /** The newest dry commit that Argo CD has looked at. */
  seen?: string;
  /** The value of the hydrate annotation that makes Argo CD hydrate, whatever it has cached. */
  request: 'hard' | 'normal';
  /** The hydrate annotation has yet to be answered. */
  isPending: boolean;
  isBusy: boolean;
  /** Tells one hydration from the next. */
  mark: string;
  /** Those of the last hydration that succeeded. */
  commits?: { dry: string; hydrated: string };
  /** Why the last one that ended has failed. */
  error?: { isOutage: boolean; message: string };
}

/** The hydrator's writes to one Application, as far as we have seen them. Two hydrations in one second have the same mark. */
export interface HydratorWrites {
  mark: string;
  count: number;
}

export function hydratorWritesOf(application: Application, previous?: HydratorWrites): HydratorWrites | undefined {
  if (!application.status?.sourceHydrator?.currentOperation) return previous;
  const mark = markOfHydration(application);
  return previous?.mark === mark ? previous : { mark, count: (previous?.count ?? 0) + 1 };
}

function markOfHydration({ status }: Application): string {
  const { startedAt, finishedAt, drySHA } = status?.sourceHydrator?.currentOperation ?? {};
  return [startedAt, finishedAt, drySHA].join();
}

/** With `hydrateTo`, something else moves the branch that is synced, so that branch is followed like any other. */
export function hydrationOf(application: Application, previous?: Hydration): Hydration | undefined {
  const { metadata, spec, status } = application;
  const hydrator = spec?.sourceHydrator;
  if (!hydrator || hydrator.hydrateTo?.targetBranch) return undefined;
  const { currentOperation = {}, lastSuccessfulOperation = {}, lastComparedDryRevision } = status?.sourceHydrator ?? {};
  const { phase, message = '' } = currentOperation;
  const { drySHA: dry, hydratedSHA: hydrated, sourceHydrator } = lastSuccessfulOperation;
  const failure = phase === 'Failed' ? { isOutage: isOutage(message), message: excerpt(message) } : undefined;
  return {
    drySource: streamOf(hydrator.drySource ?? {}),
    seen: lastComparedDryRevision || currentOperation.drySHA || dry,
    // Both that field and `hard` came with 3.5. Before, Argo CD ignores `hard`, and `normal` always hydrates.
    request: lastComparedDryRevision ? 'hard' : 'normal',
    isPending: metadata.annotations?.[HYDRATE] !== undefined,
    isBusy: phase === 'Hydrating',
    mark: markOfHydration(application),
    commits: dry && hydrated && areAlike(sourceHydrator, hydrator) ? { dry, hydrated } : undefined,
    // Argo CD tries a failed hydration again every two minutes, and clears the message meanwhile.
    error: phase === 'Hydrating' ? previous?.error : failure,
  };
}
