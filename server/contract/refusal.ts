/** The body of every 4xx and 5xx answer. */
export interface RefusalBody {
  /** After a 4xx, the same request would be refused again. After a 5xx it is worth sending again. */
  phase: 'Refused' | 'Unavailable';
  code: RefusalCode;
  message: string;
}

export const REFUSAL_STATUS = {
  'bad-request': 400,
  'lane-needed': 400,
  'proxy-secret-refused': 401,
  'identity-refused': 401,
  'application-refused': 403,
  'permission-denied': 403,
  'override-needed': 403,
  'set-not-found': 404,
  'lane-not-found': 404,
  'application-not-found': 404,
  'route-not-found': 404,
  'method-not-allowed': 405,
  'stale-rollout': 409,
  'not-applicable': 409,
  'revision-unknown': 409,
  'body-too-large': 413,
  'json-required': 415,
  'internal-error': 500,
  'not-ready': 503,
  'policy-unreadable': 503,
  'cluster-unavailable': 503,
  'outcome-unknown': 503,
} as const;

export type RefusalCode = keyof typeof REFUSAL_STATUS;
