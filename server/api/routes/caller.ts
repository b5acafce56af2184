import { createHash, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import type { Ref } from '../../kube/cluster';
import { identify, type Caller } from '../access/caller';
import type { Policy } from '../access/policy';
import { Refusal } from './refusal';

export const SECRET_HEADER = 'Waves-Proxy-Secret';
export const APPLICATION_HEADER = 'Argocd-Application-Name';

/** Kubernetes names only, because they become part of a request to the cluster. */
const APPLICATION = /^([a-z0-9][a-z0-9-]{0,62}):([a-z0-9][a-z0-9.-]{0,252})$/;

/** Throws unless the request has come through argocd-server, which alone knows the secret. */
export function requireProxySecret(request: IncomingMessage, secret: string): void {
  const given = soleHeader(request, SECRET_HEADER);
  // Digests have one length, so the time taken says nothing of the secret's.
  if (!given || !timingSafeEqual(digest(given), digest(secret))) {
    throw new Refusal('proxy-secret-refused', `The ${SECRET_HEADER} header is missing, repeated or wrong.`);
  }
}

/** Who argocd-server says is asking. */
export function callerOf(request: IncomingMessage, policy: Policy): Caller {
  // Argo CD sends UTF-8, which Node reads as Latin-1.
  const valuesOf = (name: string): string[] =>
    (request.headersDistinct[name.toLowerCase()] ?? []).map((value) => Buffer.from(value, 'latin1').toString());
  const caller = identify(valuesOf, policy);
  if ('refused' in caller) throw new Refusal('identity-refused', caller.refused);
  return caller;
}

/** The one Application that Argo CD has checked that the caller may read. */
export function checkedApplication(request: IncomingMessage): Ref {
  const [, namespace, name] = APPLICATION.exec(soleHeader(request, APPLICATION_HEADER) ?? '') ?? [];
  if (!namespace || !name) {
    throw new Refusal('application-refused', `The ${APPLICATION_HEADER} header must be given once, as namespace:name.`);
  }
  return { namespace, name };
}

/** Argo CD checks only the first of repeated headers, and passes them all on. */
function soleHeader(request: IncomingMessage, name: string): string | undefined {
  const values = request.headersDistinct[name.toLowerCase()];
  return values?.length === 1 ? values[0] : undefined;
}

function digest(text: string): Buffer {
  return createHash('sha256').update(text).digest();
}
