import { pathOf } from '../../server/client/http';

/** Argo CD may be served under a path, which only `<base>` tells. */
export function hostUrl(segments: string[], query: Record<string, string> = {}): string {
  return new URL(pathOf(segments, query), document.baseURI).href;
}
