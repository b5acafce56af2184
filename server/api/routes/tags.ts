import { createHash } from 'node:crypto';
import type { Request, Response } from 'express';
import type { SetRef } from '../../controller/controller';
import type { Rights } from '../access/rights';
import { sendJson } from './send';

export function tagOf(text: string): string {
  return `"${createHash('sha256').update(text).digest('base64url')}"`;
}

/** Express's own check yields to `Cache-Control: no-cache`, which `fetch` adds to every conditional request. */
export function tagsKnownTo(request: Request): string[] {
  // A proxy that compresses the answer marks its tag as weak.
  return (request.get('If-None-Match')?.split(',') ?? []).map((tag) => tag.trim().replace(/^W\//, ''));
}

export function confirm(response: Response, etag: string): void {
  response.set('ETag', etag).status(304).end();
}

/** Returns the body's ETag. */
export function sendUnlessKnown(request: Request, response: Response, body: object): string {
  const json = JSON.stringify(body);
  const etag = tagOf(json);
  if (tagsKnownTo(request).includes(etag)) confirm(response, etag);
  else sendJson(request, response.set('ETag', etag), json);
  return etag;
}

/** The tags of the views that were sent, so that a 304 costs no view. Another policy or other groups are other rights. */
export class SentTags {
  private readonly byEdition = new WeakMap<object, WeakMap<Rights, Map<string, Set<string>>>>();

  /** The sets of a group share their edition, and so do their lanes. Only a view that was sent takes any room. */
  of(edition: object, rights: Rights, { name, lane }: SetRef): Tags {
    const byRights = this.byEdition.get(edition) ?? new WeakMap<Rights, Map<string, Set<string>>>();
    const byView = byRights.get(rights) ?? new Map<string, Set<string>>();
    this.byEdition.set(edition, byRights.set(rights, byView));
    const key = JSON.stringify([name, lane]);
    return {
      has: (etag) => byView.get(key)?.has(etag) === true,
      add: (etag) => byView.set(key, (byView.get(key) ?? new Set<string>()).add(etag)),
    };
  }
}

/** One view has several if it was reached by several differences. */
export interface Tags {
  has: (etag: string) => boolean;
  add: (etag: string) => void;
}
