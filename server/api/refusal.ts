/** The body of every answer that is not a view. This file imports nothing, so the browser can use it. */
export interface RefusalBody {
  code: RefusalCode;
  message: string;
}

const STATUS = {
  'bad-request': 400,
  'proxy-secret-refused': 401,
  'application-refused': 403,
  'set-not-found': 404,
  'route-not-found': 404,
  'method-not-allowed': 405,
  'internal-error': 500,
  'not-ready': 503,
  'cluster-unavailable': 503,
} as const;

export type RefusalCode = keyof typeof STATUS;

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
    this.status = STATUS[code];
  }
}
