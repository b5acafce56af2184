import { request as send } from 'node:http';
import type { RequestHandler } from 'express';
import { SECRET_HEADER } from '../../api/routes/caller';
import { groupsOf, userOf } from './users';

export interface Backend {
  url: string;
  secret: string;
}

/** Like Argo CD's proxy, it keeps the caller's cookies from the backend, and adds the secret and who the caller is. */
export function proxyTo({ url, secret }: Backend): RequestHandler {
  return (request, response) => {
    const user = userOf(request.headers.cookie);
    const identity = { 'argocd-user-id': user, 'argocd-username': user, 'argocd-user-groups': groupsOf(user) };
    const headers = { ...request.headers, ...identity, [SECRET_HEADER.toLowerCase()]: secret };
    delete headers.cookie;
    delete headers.authorization;
    const forwarded = send(url, { method: request.method, path: request.url, headers }, (answer) => {
      answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.headers));
    });
    forwarded.on('error', () => (response.headersSent ? response.destroy() : response.status(502).end()));
    request.pipe(forwarded);
  };
}
