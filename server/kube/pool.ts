import { isDeepStrictEqual } from 'node:util';
import { Agent, ProxyAgent, type Dispatcher } from 'undici';
import type { TlsSettings } from './credentials';

/** Shorter than the idle limits of the API server and of common load balancers, so that we are the side that closes. */
const KEEP_IDLE = 30_000;

/** Kept-alive connections to one API server. The client's own make a TLS handshake for every request. */
export class Pool {
  private current?: { dispatcher: Dispatcher; tls: TlsSettings };
  private readonly open = new Set<Dispatcher>();

  constructor(private readonly options: { proxyUrl?: string; connections?: number }) {}

  dispatcherFor(tls: TlsSettings): Dispatcher {
    if (this.current && !isDeepStrictEqual(this.current.tls, tls)) this.retire(this.current.dispatcher);
    this.current ??= { dispatcher: this.create(tls), tls };
    return this.current.dispatcher;
  }

  /** Lets the requests under way end, and gives later ones new connections. */
  retire(dispatcher: Dispatcher): void {
    if (this.current?.dispatcher !== dispatcher) return;
    this.current = undefined;
    dispatcher.close(() => this.open.delete(dispatcher));
  }

  async destroy(): Promise<void> {
    this.current = undefined;
    await Promise.all([...this.open].map((dispatcher) => dispatcher.destroy()));
  }

  private create(tls: TlsSettings): Dispatcher {
    const { proxyUrl, connections } = this.options;
    // Our own deadlines stand in for undici's timeouts.
    const settings = { connections, keepAliveTimeout: KEEP_IDLE, headersTimeout: 0, bodyTimeout: 0 };
    const dispatcher = proxyUrl
      ? new ProxyAgent({ ...settings, uri: proxyUrl, requestTls: tls })
      : new Agent({ ...settings, connect: tls });
    this.open.add(dispatcher);
    return dispatcher;
  }
}
