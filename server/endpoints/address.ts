import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { EndpointSettings, Flaw, Source } from './settings';

/** Where an endpoint is and what proves us to it, as its files stand at one moment. */
export interface Address {
  url: URL;
  headers: Record<string, string>;
  ca?: string;
}

/** Reads an endpoint's files. A relative path starts at `folder`. There is an address only if there are no flaws. */
export function readAddress(settings: EndpointSettings, folder: string): { address?: Address; flaws: Flaw[] } {
  const flaws: Flaw[] = [];
  const read = (what: string, source: Source, faultOf: (text: string) => string | undefined): string => {
    const subject = `${'file' in source ? 'The file with the' : 'The'} ${what} of ${settings.name}`;
    let text = '';
    let fault: string | undefined;
    try {
      // This also drops a byte order mark.
      text = ('file' in source ? readFileSync(resolve(folder, source.file), 'utf8') : source.text).trim();
      fault = text ? faultOf(text) : 'is empty. Give it a value.';
    } catch (error) {
      // Node's message has the path, and what was given as a path may be the secret itself.
      fault = `cannot be read (${(error as NodeJS.ErrnoException).code ?? 'no code'}). Create it, or correct the path.`;
    }
    if (fault) flaws.push({ line: source.line, cause: `${subject} ${fault}` });
    return text;
  };

  const url = read('url', settings.url, faultOfUrl);
  const headers = Object.entries(settings.headers).map(
    ([name, source]) => [name.toLowerCase(), read('header', source, faultOfHeader)] as const,
  );
  const ca = settings.ca && read('ca', settings.ca, faultOfCa);
  Object.values(settings.headers).forEach(({ line }, index) => {
    if (headers.findIndex(([name]) => name === headers[index]?.[0]) === index) return;
    flaws.push({ line, cause: 'This header is given twice: case does not count. Remove one.' });
  });
  if (settings.ca && /^http:/i.test(url)) {
    flaws.push({ line: settings.ca.line, cause: `The ca of ${settings.name} needs a url that starts with https://.` });
  }
  return flaws.length > 0
    ? { flaws }
    : { address: { url: new URL(url), headers: Object.fromEntries(headers), ca }, flaws };
}

function faultOfUrl(text: string): string | undefined {
  if (!/^https?:\/\/[^\s\p{C}]+$/iu.test(text) || !URL.canParse(text)) {
    return 'is not usable. Write one URL, which starts with http:// or https:// and has no spaces.';
  }
  const { username, password } = new URL(text);
  return username || password ? 'has a user or a password. Move them to an Authorization header.' : undefined;
}

function faultOfHeader(text: string): string | undefined {
  return /^[\x20-\x7e]+$/.test(text)
    ? undefined
    : 'holds text that an HTTP header cannot carry. Write one line of printable ASCII.';
}

/** TLS would skip what it cannot read, and then trust nobody. */
function faultOfCa(text: string): string | undefined {
  try {
    new X509Certificate(text);
    return undefined;
  } catch {
    return 'holds no certificate. Write one or more in PEM.';
  }
}
