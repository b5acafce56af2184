import { fingerprint } from '../../argocd/fingerprint';
import { commitUrl } from '../../client/commit-link';
import { overviewLink } from '../../client/links';
import type { Endpoints } from '../../endpoints/endpoints';
import type { Notification } from '../../endpoints/notification';
import { shortRevisions } from '../../engine/model/pins';
import type { News } from './news';

const COMMITS_IN_TEXT = 3;

export interface Origin {
  namespace: string;
  scope: string;
  /** Whose tab to link to: in a group, any of its sets. */
  set?: string;
  argocdUrl?: string;
}

/** One line for what has happened, one for each further failure and each commit, and one for the tab. Nobody's text can add a line. */
export async function compose(
  { key, at, sentence, remarks = [], details, pins = [] }: News,
  { namespace, scope, set, argocdUrl }: Origin,
  endpoints: Endpoints,
): Promise<Notification> {
  const commits = await Promise.all(
    pins.map(async (pin) => {
      const { repoURL, chart, revision } = pin;
      const subject = chart ? undefined : await endpoints.subjectOf?.(repoURL, revision);
      return { revision, chart, subject, url: commitUrl(pin, revision) };
    }),
  );
  const url = argocdUrl && set && argocdUrl + overviewLink({ namespace, name: set });
  const described = commits
    .filter((commit) => commit.subject ?? commit.url ?? details.event !== 'started')
    .map((commit) => [commit.chart, shortRevisions([commit.revision]), commit.subject, commit.url].join(' '));
  const lines = [
    `${namespace}/${scope}: ${sentence}`,
    ...remarks,
    ...described.slice(0, COMMITS_IN_TEXT),
    ...(url ? [url] : []),
  ];
  return {
    idempotencyKey: fingerprint([namespace, scope, key]),
    text: lines.map((line) => line.replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, ' ').trim()).join('\n'),
    at: new Date(at).toISOString(),
    namespace,
    set: scope,
    ...details,
    url,
    ...(commits.length > 0 && { commits }),
  };
}
