import type { Address } from './address';

const LONGEST_LINE = 200;
const HIDDEN = '[hidden]';
/** Anything shorter is hidden only as a word of its own: `X-Scope-OrgID: 1` must not eat every digit 1. */
const DISTINCTIVE = 8;

/** Text from an endpoint as one short line, without any URL and without any part of the endpoint's address. */
export function quoteFor({ url, headers }: Address): (text: string) => string {
  const parts = [...url.pathname.split('/'), ...Object.values(headers).flatMap((value) => value.split(/[ ,;=]+/))];
  const secrets = [
    url.host,
    url.hostname,
    url.pathname.replace(/^\/$/, ''),
    url.search,
    ...url.searchParams.values(),
    ...Object.values(headers).flatMap((value) => [value, value.replace(/^\S+ +/, '')]),
    ...parts.filter((part) => part.length >= DISTINCTIVE),
  ];
  const patterns = [...new Set(secrets.filter(Boolean).flatMap(spellingsOf))]
    .sort((a, b) => b.length - a.length)
    .map((secret) => {
      const literal = escapeRegex(secret);
      if (secret.length >= DISTINCTIVE) return literal;
      return `${/^\w/.test(secret) ? '\\b' : ''}${literal}${/\w$/.test(secret) ? '\\b' : ''}`;
    });
  const hidden = new RegExp(['https?:\\\\?/\\\\?/[^\\s"<>]*', ...patterns].join('|'), 'gi');
  // Cutting first could leave half of a secret, which would no longer be known for one.
  return (text) => oneLine(text.replace(hidden, HIDDEN));
}

export function oneLine(text: string): string {
  const line = text.replace(/[\s\p{Cc}\p{Cf}]+/gu, ' ').trim();
  if (line.length <= LONGEST_LINE) return line;
  return `${line.slice(0, LONGEST_LINE - 1).replace(/\p{Cs}$/u, '')}…`;
}

/** For JavaScript and for RE2 alike. */
export function escapeRegex(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

/** As it stands, in a JSON string with and without escaped slashes, and in a URL. */
function spellingsOf(secret: string): string[] {
  const json = JSON.stringify(secret).slice(1, -1);
  return [secret, json, json.replaceAll('/', '\\/'), encodeURIComponent(secret)];
}
