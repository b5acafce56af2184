import { isCommit } from '../contract/fixed-revision';
import type { StreamView } from '../contract/set-view';

interface Pages {
  commit: string;
  compare: (from: string, to: string) => string;
}

/** Hosts whose pages are known, with what follows a repository's address. */
const HOSTS: [RegExp, Pages][] = [
  [/^github\.|^codeberg\.org$/, { commit: 'commit', compare: (from, to) => `compare/${from}...${to}` }],
  [/^gitlab\./, { commit: '-/commit', compare: (from, to) => `-/compare/${from}...${to}` }],
  [/^bitbucket\.org$/, { commit: 'commits', compare: (from, to) => `branches/compare/${to}%0D${from}` }],
];

const WEB = /^https?:\/\/(?:[^@/]+@)?([\w.-]+(?::\d+)?)\/(.+)$/;
const SSH = /^ssh:\/\/(?:[^@/]+@)?([\w.-]+)(?::\d+)?\/(.+)$/;
const SCP = /^[\w.-]+@([\w.-]+):(.+)$/;

export function commitUrl(stream: StreamView | undefined, revision: string): string | undefined {
  const site = stream && isCommit(revision) ? siteOf(stream) : undefined;
  return site && `${site.url}/${site.pages.commit}/${revision}`;
}

/** The page with all the commits that `to` has and `from` has not. */
export function compareUrl(stream: StreamView, from: string, to: string): string | undefined {
  const site = isCommit(from) && isCommit(to) ? siteOf(stream) : undefined;
  return site && `${site.url}/${site.pages.compare(from, to)}`;
}

/** It is put together from checked parts, so that neither a scheme nor a password gets through. */
function siteOf({ repoURL, chart }: StreamView): { url: string; pages: Pages } | undefined {
  const { host = '', path = '' } = repositoryIn(repoURL) ?? {};
  const pages = HOSTS.find(([pattern]) => pattern.test(host.toLowerCase()))?.[1];
  const scheme = repoURL.startsWith('http:') ? 'http' : 'https';
  return pages && !chart ? { url: `${scheme}://${host}/${path.replace(/\.git$/, '')}`, pages } : undefined;
}

/** Where a repository is, whichever way its URL is written. Undefined unless its path is plain. */
export function repositoryIn(repoURL: string): { host: string; path: string } | undefined {
  const [, host = '', whole = ''] = WEB.exec(repoURL) ?? SSH.exec(repoURL) ?? SCP.exec(repoURL) ?? [];
  const path = whole.replace(/\/$/, '');
  const isPlain = path.split('/').every((part) => /^[\w.-]+$/.test(part) && !/^\.*(\.git)?$/.test(part));
  return isPlain ? { host, path } : undefined;
}
