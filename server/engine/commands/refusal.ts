export type CommandRefusalCode =
  /** The command names a rollout that is no longer the latest. */
  | 'stale-rollout'
  /** It does not apply to the set as it is now. */
  | 'not-applicable'
  | 'application-not-found'
  | 'lane-needed'
  | 'lane-not-found'
  | 'override-needed';

/** A command that changed nothing. The message names no Application but one that the command itself named. */
export class CommandRefused extends Error {
  constructor(
    readonly code: CommandRefusalCode,
    message: string,
  ) {
    super(message);
    this.name = 'CommandRefused';
  }
}
