import { request } from 'undici';
import type { SetView } from '../../../server/contract/set-view';
import type { BackendProcess } from '../../support/backend-process';
import { NAMESPACE, READER, SET } from './fleet-objects';

export interface Answer {
  /** From sending the request to the last byte of the answer. */
  milliseconds: number;
  status: number;
  etag: string;
  bytes: number;
  view(): SetView;
}

/** Asks for the set's view as argocd-server does on behalf of a user's tab. */
export function tabOn({ url, secret }: BackendProcess, application: string, user = READER) {
  return async (known?: string): Promise<Answer> => {
    const start = performance.now();
    const {
      statusCode: status,
      headers,
      body,
    } = await request(`${url}/api/v1/sets/${NAMESPACE}/${SET}`, {
      headers: {
        'Waves-Proxy-Secret': secret,
        'Argocd-Application-Name': `${NAMESPACE}:${application}`,
        'Argocd-User-Id': user,
        'If-None-Match': known,
      },
    });
    const content = Buffer.from(await body.arrayBuffer());
    const milliseconds = performance.now() - start;
    if (status !== 200 && status !== 304) throw new Error(`The view was refused with ${status}: ${content}`);
    return {
      milliseconds,
      status,
      etag: String(headers.etag),
      bytes: content.length,
      view: () => JSON.parse(String(content)),
    };
  };
}
