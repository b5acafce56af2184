import pLimit from 'p-limit';
import type { Dispatcher } from 'undici';
import { version } from '../../package.json';
import { formatDuration } from '../config/duration';
import { dispatcherFor, proxyRefusalIn, proxyVariableOf, type Variables } from '../runtime/proxy';
import { readAddress, type Address } from './address';
import type { Post, Reply, Silence } from './exchange';
import { quoteFor } from './quote';
import type { EndpointSettings } from './settings';

export const MOST_AT_ONCE = 8;
const MOST_MEBIBYTES = 4;

/** Node's own messages name the host, so only an error's code is told. */
const CAUSES: [code: RegExp, cause: string][] = [
  [/^ECONNREFUSED$/, 'The connection was refused'],
  [/^(ENOTFOUND|EAI_\w+)$/, "The endpoint's host name could not be resolved"],
  [/^(ECONNRESET|EPIPE|UND_ERR_SOCKET|UND_ERR_RES_CONTENT_LENGTH_MISMATCH)$/, 'The connection was cut'],
  [/CERT|SIGNATURE/, "The endpoint's certificate is not trusted"],
  [/^(ERR_SSL_\w+|EPROTO)$/, 'The TLS handshake failed'],
];

/** An error whose message is our own. */
class Unanswered extends Error {}

/** HTTP to one endpoint. Each has places and connections of its own, so a slow one holds up no other. */
export class Channel {
  private readonly limit = pLimit(MOST_AT_ONCE);
  private readonly underWay = new Set<AbortController>();
  private current?: { agent: Dispatcher; terms: string };
  private isClosed = false;

  constructor(
    /** A change holds from the next request on. */
    public settings: EndpointSettings,
    private readonly folder: string,
    private readonly env: Variables = {},
  ) {}

  /** Never rejects. The timeout covers all from the wait for a place to the last byte. */
  async post(post: Post): Promise<Reply | Silence> {
    const { timeout } = this.settings;
    const abort = new AbortController();
    const { signal } = abort;
    // undici heeds a signal only once the request has a connection.
    const aborted = new Promise<never>((_, reject) => {
      signal.addEventListener('abort', () => reject(signal.reason as Error));
    });
    const timer = setTimeout(() => {
      abort.abort(new Unanswered(`No whole reply came within ${formatDuration(timeout)}`));
    }, timeout);
    this.underWay.add(abort);
    try {
      return await Promise.race([this.limit(() => Promise.race([this.send(post, signal), aborted])), aborted]);
    } catch (error) {
      return { cause: causeOf(error) };
    } finally {
      clearTimeout(timer);
      this.underWay.delete(abort);
    }
  }

  /** Ends the requests under way, and every later one. */
  async close(): Promise<void> {
    this.isClosed = true;
    for (const abort of this.underWay) abort.abort(stopping());
    await this.current?.agent.destroy();
  }

  private async send({ path, headers, body, firstBytes }: Post, signal: AbortSignal): Promise<Reply> {
    signal.throwIfAborted();
    if (this.isClosed) throw stopping();
    const { address, flaws } = readAddress(this.settings, this.folder);
    if (!address) throw new Unanswered(flaws[0]?.cause);
    const { origin, pathname, search } = address.url;
    const reply = await this.agentFor(address).request({
      origin,
      path: (path ? pathname.replace(/\/+$/, '') + path : pathname) + search,
      method: 'POST',
      headers: { 'user-agent': `argocd-waves/${version}`, ...address.headers, ...headers },
      body,
      signal,
    });
    const [retryAfter] = [reply.headers['retry-after']].flat();
    const bytes = await readBounded(reply.body, firstBytes);
    return {
      status: reply.statusCode,
      body: new TextDecoder().decode(bytes),
      bytes,
      retryAfter,
      quote: quoteFor(address),
    };
  }

  /** Our own deadline stands in for its timeouts. */
  private agentFor({ url, ca }: Address): Dispatcher {
    const { timeout } = this.settings;
    const terms = JSON.stringify([url.protocol, ca, timeout]);
    if (this.current?.terms === terms) return this.current.agent;
    let agent: Dispatcher;
    try {
      agent = dispatcherFor(url, this.env, { connect: { ca, timeout }, headersTimeout: 0, bodyTimeout: 0 });
    } catch {
      throw new Unanswered(`The backend's ${proxyVariableOf(url, this.env) ?? 'proxy'} is not a URL`);
    }
    this.current?.agent.close(() => undefined);
    this.current = { agent, terms };
    return agent;
  }
}

async function readBounded(body: AsyncIterable<Buffer>, enough = Infinity): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of body) {
    bytes += chunk.length;
    if (bytes > MOST_MEBIBYTES * 2 ** 20) throw new Unanswered(`The reply is larger than ${MOST_MEBIBYTES} MiB`);
    chunks.push(chunk);
    if (bytes >= enough) break;
  }
  return Buffer.concat(chunks);
}

function stopping(): Unanswered {
  return new Unanswered('The backend is stopping');
}

function causeOf(error: unknown): string {
  if (error instanceof Unanswered) return error.message;
  const { name, code } = error as NodeJS.ErrnoException;
  const refusal = proxyRefusalIn(error as Error);
  if (refusal) return `The proxy refused, with HTTP ${refusal}`;
  if (name === 'HTTPParserError') return 'The reply is not HTTP';
  const cause = CAUSES.find(([pattern]) => pattern.test(code ?? ''))?.[1] ?? 'The request failed';
  return code ? `${cause} (${code})` : cause;
}
