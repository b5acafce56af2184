import { REFUSAL_STATUS, type RefusalCode } from '../../contract/refusal';

/** A failure whose message is fit for the caller to read. */
export class Refusal extends Error {
  readonly status: number;

  constructor(
    readonly code: RefusalCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
    this.name = 'Refusal';
    this.status = REFUSAL_STATUS[code];
  }
}
