import type { Application, OperationRequest } from '../objects';
import { keyOf } from '../resources';

export const OPERATION_ID = 'argocd-waves.io/id';
/** The user name on our operations. Unlike the id, it is kept in the history. */
export const INITIATOR = 'argocd-waves';

/** Each operation erases the result of the last. So ours carry on, in their `info`, which leftovers it had to keep. */
export const KEPT = 'argocd-waves.io/kept';
/** Those that run no hooks also carry on which hooks the last sync ran. */
export const HOOKS = 'argocd-waves.io/hooks';
/** Pruning names what it is to remove, since an outage leaves it no result to repeat it from. */
export const PRUNING = 'argocd-waves.io/pruning';

/**
 * `sync` deploys. The others name their resources, and so run no hooks: `prune` removes what a sync found left over,
 * `heal` repairs drift, and `probe` applies whatever is not as pinned, which should be nothing.
 */
const PURPOSES = ['sync', 'prune', 'heal', 'probe'] as const;
export type Purpose = (typeof PURPOSES)[number];

/** Names one of our operations in its `info`. `rollout` and `member` are UIDs. */
export interface OperationId {
  rollout: string;
  member: string;
  purpose: Purpose;
  attempt: number;
}

export function formatOperationId({ rollout, member, purpose, attempt }: OperationId): string {
  return `${rollout}/${member}/${purpose}/${attempt}`;
}

export function readOperationId(request: OperationRequest): OperationId | undefined {
  const [rollout, member, word, attempt] =
    request.info?.find(({ name }) => name === OPERATION_ID)?.value.split('/') ?? [];
  const purpose = PURPOSES.find((known) => known === word);
  return rollout && member && purpose ? { rollout, member, purpose, attempt: Number(attempt) || 1 } : undefined;
}

/** The keys of the leftovers that have `Prune=false`. Only the result of a pruning sync tells which they are. */
export function keptIn(application: Partial<Application>): string[] {
  const results = application.status?.operationState?.syncResult?.resources ?? [];
  const spared = results.filter(({ message }) => message === 'ignored (no prune)');
  return [...carried(application, KEPT), ...spared.map(keyOf)];
}

/** The keys of what the last sync left unpruned, or the pruning after it was sent to remove. */
export function leftToPrune(application: Partial<Application>): string[] {
  const results = application.status?.operationState?.syncResult?.resources ?? [];
  const skipped = results.filter(({ status }) => status === 'PruneSkipped');
  return skipped.length > 0 ? skipped.map(keyOf) : carried(application, PRUNING);
}

/** The names of its hooks. Argo CD shows only those that have run. */
export function hooksIn(application: Partial<Application>): string[] {
  const { resources = [], operationState } = application.status ?? {};
  const { phase, operation, syncResult } = operationState ?? {};
  const ran = syncResult?.resources?.filter(({ hookType }) => hookType) ?? [];
  // A hook that is no longer rendered may stay in the cluster, so those count only where no result has them all.
  const isWhole = operation?.initiatedBy?.username === INITIATOR || !operation?.sync?.resources?.length;
  const live = phase === 'Succeeded' && isWhole ? [] : resources.filter(({ hook }) => hook);
  const names = [...ran, ...live].map(({ name = '' }) => name);
  return [...new Set([...carried(application, HOOKS), ...names])];
}

function carried({ operation, status }: Partial<Application>, key: string): string[] {
  const request = operation ?? status?.operationState?.operation;
  return request?.info?.find(({ name }) => name === key)?.value.split('\n') ?? [];
}
