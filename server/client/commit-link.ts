import type { StreamView } from '../contract/set-view';

/** Hosts whose pages are known, with what stands between a repository and a commit. */
const HOSTS: [RegExp, string][] = [
  [/^github\./, 'commit'],
  [/^gitlab\./, '-/commit'],
  [/^bitbucket\.org$/, 'commits'],
  [/^codeberg\.org$/, 'commit'],
];

const WEB = /^https?:\/\/(?:[^@/]+@)?([\w.-]+(?::\d+)?)\/(.+)$/;
const SSH = /^ssh:\/\/(?:[^@/]+@)?([\w.-]+)(?::\d+)?\/(.+)$/;
const SCP = /^[\w.-]+@([\w.-]+):(.+)$/;

/** The page of a commit. It is put together from checked parts, so that neither a scheme nor a password gets through. */
export function commitUrl(stream: StreamView | undefined, revision: string): string | undefined {
  if (!stream || stream.chart || !/^([0-9a-f]{40}|[0-9a-f]{64})$/.test(revision)) return undefined;
  const { repoURL } = stream;
  const [, host = '', path = ''] = WEB.exec(repoURL) ?? SSH.exec(repoURL) ?? SCP.exec(repoURL) ?? [];
  const repository = path.replace(/(\.git)?\/?$/, '');
  const between = HOSTS.find(([pattern]) => pattern.test(host.toLowerCase()))?.[1];
  const isPlain = repository.split('/').every((part) => /^[\w.-]+$/.test(part) && !/^\.+$/.test(part));
  const scheme = repoURL.startsWith('http:') ? 'http' : 'https';
  return between && isPlain ? `${scheme}://${host}/${repository}/${between}/${revision}` : undefined;
}
