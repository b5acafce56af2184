export type TroubleKind =
  | 'no-applications'
  | 'no-readable-application'
  | 'no-invoke'
  | 'application-refused'
  | 'not-served'
  | 'signed-out'
  | 'proxy-off'
  | 'not-configured'
  | 'wrong-secret'
  | 'backend-down'
  | 'not-ready'
  | 'set-not-found'
  | 'unreachable'
  | 'slow'
  | 'unexpected';

/** Why there is no fresh view. */
export class Trouble extends Error {
  constructor(
    readonly kind: TroubleKind,
    /** What the server said, where that adds to the kind. */
    readonly detail?: string,
  ) {
    super(detail ?? kind);
  }
}

/** Whether the last view is still worth showing. It is not once the set, or the right to see it, has gone. */
export function isOutage({ kind }: Trouble): boolean {
  return ['backend-down', 'not-ready', 'unreachable', 'slow', 'unexpected'].includes(kind);
}

/** Whether naming another Application might help. */
export function isAboutWitness(error: unknown): error is Trouble {
  return error instanceof Trouble && (error.kind === 'application-refused' || error.kind === 'not-served');
}
