/** The call to our backend, through Argo CD's proxy. */
import type { RefusalBody, RefusalCode } from '../../server/api/refusal';
import type { SetView } from '../../server/view/view';
import { hostUrl } from '../host';
import { unexpected, type Answer, type Get } from './http';
import type { Target, Witness } from './target';
import { Trouble, type TroubleKind } from './trouble';

export interface Reading {
  view: SetView;
  etag?: string;
}

const BACKEND_REFUSALS: Partial<Record<RefusalCode, TroubleKind>> = {
  'proxy-secret-refused': 'wrong-secret',
  'application-refused': 'not-served',
  'set-not-found': 'set-not-found',
  'not-ready': 'not-ready',
  'cluster-unavailable': 'not-ready',
};

/** Returns `known` itself if the view has not changed. */
export async function readView(get: Get, set: Target, witness: Witness, known?: Reading): Promise<Reading> {
  const answer = await get(hostUrl(['extensions', 'waves', 'api', 'v1', 'sets', set.namespace, set.name]), {
    'Argocd-Application-Name': `${witness.namespace}:${witness.name}`,
    'Argocd-Project-Name': witness.project,
    ...(known?.etag && { 'If-None-Match': known.etag }),
  });
  if (answer.status === 304 && known) return known;
  if (answer.status === 200 && answer.json && 'waves' in answer.json) {
    return { view: answer.json as SetView, etag: answer.etag };
  }
  const kind = answer.json ? backendTrouble(answer.json) : proxyTrouble(answer);
  throw kind ? new Trouble(kind) : unexpected(answer);
}

function backendTrouble({ code }: Partial<RefusalBody>): TroubleKind | undefined {
  return code && BACKEND_REFUSALS[code];
}

/** argocd-server refuses in plain text, and uses one status for several causes. */
function proxyTrouble({ status, text }: Answer): TroubleKind | undefined {
  if (status === 401) return text.startsWith('Unauthorized extension request') ? 'application-refused' : 'signed-out';
  if (status === 404) return text.startsWith('Extension not found') ? 'not-configured' : 'proxy-off';
  if (status === 400 && text.startsWith('Auth cookie not found')) return 'signed-out';
  if (status === 400 && text.startsWith('invalid extension')) return 'not-configured';
  return status >= 502 && status <= 504 ? 'backend-down' : undefined;
}
