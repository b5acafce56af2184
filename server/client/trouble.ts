export type TroubleKind =
  | 'no-applications'
  | 'no-readable-application'
  | 'set-not-visible'
  | 'nothing-readable'
  | 'every-application-refused'
  | 'no-invoke'
  | 'application-refused'
  | 'not-served'
  | 'signed-out'
  | 'proxy-off'
  | 'not-configured'
  | 'wrong-secret'
  | 'too-old'
  | 'identity-refused'
  | 'policy-unreadable'
  | 'permission-denied'
  | 'refused'
  | 'outcome-unknown'
  | 'backend-down'
  | 'not-ready'
  | 'set-not-found'
  | 'unreachable'
  | 'slow'
  | 'unexpected';

/** Why a request came to nothing. */
export class Trouble extends Error {
  constructor(
    readonly kind: TroubleKind,
    /** What the server said, where that adds to the kind. */
    readonly detail?: string,
    /** The backend's own, if it was the one to refuse. */
    readonly code?: string,
  ) {
    super(detail ?? kind);
  }
}

export function troubleOf(error: unknown): Trouble {
  return error instanceof Trouble ? error : new Trouble('unexpected', String(error));
}

/** Whether the last view is still worth showing. It is not once the set, or the right to see it, has gone. */
export function isOutage({ kind }: Trouble): boolean {
  return ['backend-down', 'not-ready', 'unreachable', 'slow', 'unexpected'].includes(kind);
}

/** Whether naming another Application might help. */
export function isAboutWitness({ kind }: Trouble): boolean {
  return kind === 'application-refused' || kind === 'not-served';
}
