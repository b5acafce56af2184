export const EXIT = { failed: 1, usage: 2, timedOut: 3, refused: 4, incomplete: 5 } as const;

/** A failure whose message says all that the user needs, so it is printed without a stack trace. */
export class CommandError extends Error {
  constructor(
    message: string,
    readonly exitCode: (typeof EXIT)[keyof typeof EXIT],
  ) {
    super(message);
    this.name = 'CommandError';
  }
}
