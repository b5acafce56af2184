import { createHash } from 'node:crypto';
import type { Request, Response } from 'express';
import type { Rights } from '../access/rights';

/** Returns the body's ETag. */
export function sendUnlessKnown(request: Request, response: Response, body: object): string {
  const json = Buffer.from(JSON.stringify(body));
  const etag = `"${createHash('sha256').update(json).digest('base64url')}"`;
  if (!confirmIfKnown(request, response, etag)) response.set('ETag', etag).type('json').send(json);
  return etag;
}

/** Express's own check yields to `Cache-Control: no-cache`, which `fetch` adds to every conditional request. */
export function confirmIfKnown(request: Request, response: Response, etag: string): boolean {
  // A proxy that compresses the answer marks its tag as weak.
  const known = request.get('If-None-Match')?.split(',') ?? [];
  const isKnown = known.some((tag) => tag.trim().replace(/^W\//, '') === etag);
  if (isKnown) response.set('ETag', etag).status(304).end();
  return isKnown;
}

/** The tags of the views that were sent, so that a 304 costs no view. Another policy or other groups are other rights. */
export class SentTags {
  private readonly byEdition = new WeakMap<object, WeakMap<Rights, Map<string, string>>>();

  /** By the name of the set, since those of a group share their edition. */
  of(edition: object, rights: Rights): Map<string, string> {
    const byRights = this.byEdition.get(edition) ?? new WeakMap<Rights, Map<string, string>>();
    const tags = byRights.get(rights) ?? new Map<string, string>();
    this.byEdition.set(edition, byRights.set(rights, tags));
    return tags;
  }
}
