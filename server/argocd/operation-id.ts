import type { OperationRequest } from './objects';

export const OPERATION_ID = 'argocd-waves.io/id';
/** The user name on our operations. Unlike the id, it is kept in the history. */
export const INITIATOR = 'argocd-waves';

/**
 * `sync` deploys, and `heal` repairs drift. The other two are dry runs at the pins: `probe` lists what differs, `render`
 * lists everything.
 */
const PURPOSES = ['sync', 'heal', 'probe', 'render'] as const;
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
