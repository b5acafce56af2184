import { gunzipSync } from 'node:zlib';
import { request } from 'undici';
import { createClient } from '../../../server/client/client';
import type { Send } from '../../../server/client/http';
import { objectIn } from '../../../server/contract/json';
import { NAMESPACE, SET } from './fleet-objects';

export interface Reply {
  /** From sending the request to the last byte of the answer. */
  milliseconds: number;
  status: number;
  /** Of the headers and the body, as they were sent. */
  bytes: number;
  /** The tab had no view yet. */
  isFirst: boolean;
}

/** The backend, and the Application on whose page the user is. */
export interface Page {
  url: string;
  secret: string;
  application: string;
}

/** The tab's own client. Each request gets the headers that a browser and argocd-server would add. */
export function openTab({ url, secret, application }: Page, user: string) {
  const replies: Reply[] = [];
  const send: Send = async (path, own) => {
    const start = performance.now();
    const { statusCode, headers, body } = await request(`${url}/${path.replace('extensions/waves/', '')}`, {
      // Without TLS a browser offers no Brotli, which is smaller and quicker.
      headers: { ...own, 'Accept-Encoding': 'gzip, deflate', 'Waves-Proxy-Secret': secret, 'Argocd-User-Id': user },
    });
    const content = Buffer.from(await body.arrayBuffer());
    const milliseconds = performance.now() - start;
    const bytes = content.length + JSON.stringify(headers).length;
    replies.push({ milliseconds, status: statusCode, bytes, isFirst: replies.length === 0 });
    const text = String(headers['content-encoding'] ? gunzipSync(content) : content);
    return { status: statusCode, etag: headers.etag as string, text, json: objectIn(text) };
  };
  const onPage = { namespace: NAMESPACE, name: application, project: 'default' };
  const client = createClient(
    () => ({ namespace: NAMESPACE, name: SET, onPage, generated: [] }),
    () => send,
  );
  return { replies, read: () => client.view(new AbortController().signal) };
}
