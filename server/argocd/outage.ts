/** Argo CD tells an outage from a bad manifest only in the text of the error. */

const UNREADABLE = new RegExp(
  [
    // The repo server, and then Git.
    'rpc error: code = (Unavailable|DeadlineExceeded|Canceled)',
    'failed to list refs',
    'Failed to fetch default',
    // Chart repositories and remote bases have no wording of their own.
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
/** A hook or an admission webhook may fail in the same words, and that is about the release. */
const FROM_SOURCE =
  /Failed to load target state|failed to (generate|get) manifest|Failed to hydrate|from git|git (files|directories)/i;

/** Whether the sources could not be read at all, which says nothing of what is in them. */
export function isOutage(message: string): boolean {
  return FROM_SOURCE.test(message) && UNREADABLE.test(message);
}
