/** Argo CD tells an outage from a bad manifest only in the text of the error. */

const NO_REPO_SERVER = /rpc error: code = (Unavailable|DeadlineExceeded|Canceled)\b/;
const NO_REPOSITORY = /failed to list refs|Failed to fetch default/;
/** Chart repositories and remote bases have no wording of their own. */
const NO_NETWORK = new RegExp(
  [
    'connection (refused|reset)',
    'no such host',
    'i/o timeout',
    'context deadline exceeded',
    'TLS handshake timeout',
    'Could not resolve host',
    "Couldn't connect to server",
    'returned error: (429|5\\d\\d)',
    '429 Too Many Requests',
    '50[0234] (Internal Server Error|Bad Gateway|Service Unavailable|Gateway Time-?out)',
  ].join('|'),
);
const FROM_SOURCE = /Failed to load target state|failed to (generate|get) manifest|Failed to hydrate|params from git/i;

/** Whether the sources could not be read at all, which says nothing of what is in them. */
export function isOutage(message: string): boolean {
  if (NO_REPO_SERVER.test(message) || NO_REPOSITORY.test(message)) return true;
  return FROM_SOURCE.test(message) && NO_NETWORK.test(message);
}
