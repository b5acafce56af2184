/** The body of every answer that is not a view. This file imports nothing, so the browser can use it. */
export interface RefusalBody {
  code: RefusalCode;
  message: string;
}

const STATUS = {
  BadRequest: 400,
  ProxySecretRefused: 401,
  ApplicationRefused: 403,
  SetNotFound: 404,
  RouteNotFound: 404,
  MethodNotAllowed: 405,
  InternalError: 500,
  NotReady: 503,
  ClusterUnavailable: 503,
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
