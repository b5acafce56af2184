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

const COMMIT = /^([0-9a-f]{40}|[0-9a-f]{64})$/;
const WEB = /^https?:\/\/(?:[^@/]+@)?([\w.-]+(?::\d+)?)\/(.+)$/;
const SSH = /^ssh:\/\/(?:[^@/]+@)?([\w.-]+)(?::\d+)?\/(.+)$/;
const SCP = /^[\w.-]+@([\w.-]+):(.+)$/;

export function commitUrl(stream: StreamView | undefined, revision: string): string | undefined {
  const site = stream && COMMIT.test(revision) ? siteOf(stream) : undefined;
  return site && `${site.url}/${site.pages.commit}/${revision}`;
}

/** The page with all the commits that `to` has and `from` has not. */
export function compareUrl(stream: StreamView, from: string, to: string): string | undefined {
  const site = COMMIT.test(from) && COMMIT.test(to) ? siteOf(stream) : undefined;
  return site && `${site.url}/${site.pages.compare(from, to)}`;
}

/** It is put together from checked parts, so that neither a scheme nor a password gets through. */
function siteOf({ repoURL, chart }: StreamView): { url: string; pages: Pages } | undefined {
  const [, host = '', path = ''] = WEB.exec(repoURL) ?? SSH.exec(repoURL) ?? SCP.exec(repoURL) ?? [];
  const repository = path.replace(/(\.git)?\/?$/, '');
  const pages = HOSTS.find(([pattern]) => pattern.test(host.toLowerCase()))?.[1];
  const isPlain = repository.split('/').every((part) => /^[\w.-]+$/.test(part) && !/^\.+$/.test(part));
  const scheme = repoURL.startsWith('http:') ? 'http' : 'https';
  return pages && isPlain && !chart ? { url: `${scheme}://${host}/${repository}`, pages } : undefined;
}
