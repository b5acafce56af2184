/** One call to our backend, through Argo CD's proxy. */
import { DIFFERENCE, IM_USED } from '../contract/delta-encoding';
import type { DifferenceAnswer } from '../contract/difference';
import type { RefusalBody, RefusalCode } from '../contract/refusal';
import { applyChange } from './difference';
import { pathOf, unexpected, type Answer, type Send } from './http';
import type { Witness } from './target';
import { Trouble, type TroubleKind } from './trouble';

export interface Reading<Value> {
  value: Value;
  etag?: string;
}

export interface Call<Value> {
  /** What follows the path of the set, or of the list. */
  path: string[];
  query?: Record<string, string>;
  /** A field that every proper answer has, and a gateway's own JSON has not. */
  expects: keyof Value & string;
  /** The one lane that it is about. The empty name is a lane's too. */
  lane?: string;
  body?: object;
  known?: Reading<Value>;
  /** It will be asked again, so the backend is to send only what has changed since `known`. */
  takesDifference?: boolean;
}

/** The advice for these says more than the backend's sentence does. */
const EXPLAINED: Partial<Record<RefusalCode, TroubleKind>> = {
  'proxy-secret-refused': 'wrong-secret',
  'application-refused': 'not-served',
  'set-not-found': 'set-not-found',
  'not-ready': 'not-ready',
  'cluster-unavailable': 'not-ready',
};

const QUOTED: Partial<Record<RefusalCode, TroubleKind>> = {
  'identity-refused': 'identity-refused',
  'policy-unreadable': 'policy-unreadable',
  'permission-denied': 'permission-denied',
  'outcome-unknown': 'outcome-unknown',
};

/** `set` is its namespace and name, or nothing for the list. Returns `known` itself if that has not changed. */
export async function callBackend<Value>(
  send: Send,
  set: string[],
  witness: Witness,
  { path, query, expects, lane, body, known, takesDifference }: Call<Value>,
): Promise<Reading<Value>> {
  const headers = {
    'Argocd-Application-Name': `${witness.namespace}:${witness.name}`,
    'Argocd-Project-Name': witness.project,
    ...(known?.etag && { 'If-None-Match': known.etag }),
    ...(takesDifference && { 'A-IM': DIFFERENCE }),
  };
  const segments = ['extensions', 'waves', 'api', 'v1', 'sets', ...set, ...path];
  const route = pathOf(segments, { ...query, ...(lane !== undefined && { lane }) });
  const answer = await send(route, headers, body);
  if (answer.status === 304 && known) return known;
  if (answer.status === IM_USED && known && answer.json && 'difference' in answer.json) {
    const { difference } = answer.json as DifferenceAnswer;
    return { value: applyChange(known.value, difference) as Value, etag: answer.etag };
  }
  if (answer.status === 200 && answer.json && expects in answer.json) {
    return { value: answer.json as Value, etag: answer.etag };
  }
  throw backendTrouble(answer) ?? proxyTrouble(answer) ?? unexpected(answer);
}

function backendTrouble({ status, json }: Answer): Trouble | undefined {
  const { code, message } = (json ?? {}) as Partial<RefusalBody>;
  if (typeof code !== 'string' || typeof message !== 'string') return undefined;
  const explained = EXPLAINED[code];
  if (explained) return new Trouble(explained, undefined, code);
  const quoted = QUOTED[code] ?? (status >= 400 && status < 500 ? 'refused' : undefined);
  return quoted && new Trouble(quoted, message, code);
}

/** argocd-server refuses in plain text, and uses one status for several causes. */
function proxyTrouble({ status, text }: Answer): Trouble | undefined {
  if (status === 401) {
    return new Trouble(text.startsWith('Unauthorized extension request') ? 'application-refused' : 'signed-out');
  }
  if (status === 404) return new Trouble(text.startsWith('Extension not found') ? 'not-configured' : 'proxy-off');
  if (status === 400 && text.startsWith('Auth cookie not found')) return new Trouble('signed-out');
  if (status === 400 && text.startsWith('invalid extension')) return new Trouble('not-configured');
  return status >= 502 && status <= 504 ? new Trouble('backend-down') : undefined;
}
