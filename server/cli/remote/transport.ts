import nodeTls, { type SecureContext } from 'node:tls';
import type { Dispatcher } from 'undici';
import type { Send } from '../../client/http';
import { Trouble } from '../../client/trouble';
import { objectIn } from '../../contract/json';
import { dispatcherFor, proxyRefusalIn, proxyVariableOf } from '../../runtime/proxy';
import { badSetting } from './fault';
import type { Settings } from './settings';
import { version } from '../../../package.json';

const TIMEOUT = 30_000;

export interface Transport {
  send: Send;
  /** Ends the requests under way, and refuses any more. */
  close(): void;
}

/** Requests to one server. No redirect is followed, so the token goes nowhere else. */
export function openTransport(settings: Settings): Transport {
  const { base, token } = settings;
  const agent = agentFor(settings);
  let isClosed = false;

  const send: Send = async (path, own, body) => {
    if (isClosed) throw new Trouble('slow');
    const headers = {
      'user-agent': `argocd-waves/${version}`,
      ...settings.headers,
      accept: 'application/json',
      // The proxy reads no Authorization header, and Argo CD's own API takes the cookie too.
      cookie: [settings.headers.cookie, `argocd.token=${token.value}`].filter(Boolean).join('; '),
      // That API would take a gateway's bearer token before the cookie, and takes this before both.
      ...(settings.headers.authorization && path.startsWith('api/') && { 'grpc-metadata-token': token.value }),
      ...(body && { 'content-type': 'application/json' }),
      ...own,
    };
    const signal = AbortSignal.timeout(TIMEOUT);
    const { origin, pathname, search } = new URL(path, base);
    let response: Dispatcher.ResponseData, text: string;
    try {
      const content = body ? { method: 'POST', body: JSON.stringify(body) } : { method: 'GET' };
      response = await agent.request({ origin, path: pathname + search, headers, signal, ...content });
      text = await response.body.text();
    } catch (error) {
      throw signal.aborted
        ? new Trouble('slow')
        : unreachable(settings, causeOf(error as NodeJS.ErrnoException, base) + proxyRemark(settings));
    }
    const { statusCode: status } = response;
    const [location, etag] = [response.headers.location, response.headers.etag].map((value) => [value].flat()[0]);
    if (status >= 300 && status < 400 && status !== 304) throw unreachable(settings, redirection(base, location));
    if (status === 400 && /HTTP request .*to (an )?HTTPS/i.test(text)) throw unreachable(settings, EXPECTS_TLS);
    // Only a failure's text is ever quoted, and a gateway may have echoed the request in it.
    return { status, etag, text: text.replaceAll(token.value, '<token>'), json: objectIn(text) };
  };

  return {
    send,
    close() {
      isClosed = true;
      void agent.destroy();
    },
  };
}

function agentFor({ base, env, tls }: Settings): Dispatcher {
  const secureContext = base.protocol === 'https:' ? contextOf(tls) : undefined;
  const connect = { secureContext, rejectUnauthorized: tls.rejectUnauthorized, timeout: TIMEOUT };
  try {
    return dispatcherFor(base, env, { connect, proxyTls: { secureContext } });
  } catch {
    // The value may hold a password.
    throw badSetting(
      `${proxyVariableOf(base, env) ?? 'The proxy'} must be a URL, such as http://proxy.example.com:3128.`,
    );
  }
}

/** The argocd CLI trusts the system's store besides --server-crt. Node.js can read that from 22.15 on. */
function contextOf({ ca, cert, key }: Settings['tls']): SecureContext {
  const { getCACertificates: read } = nodeTls as { getCACertificates?: (store: string) => string[] };
  const all = read && [...new Set([...read('default'), ...read('system'), ...(ca ? [ca] : [])])];
  // As in Go, a trusted certificate need not be a root: --server-crt may be the server's own.
  return nodeTls.createSecureContext({ ca: all ?? ca, cert, key, allowPartialTrustChain: true });
}

function proxyRemark({ base, env }: Settings): string {
  const variable = proxyVariableOf(base, env);
  return variable ? ` ${variable} is set, and applies unless NO_PROXY names ${base.hostname} or that is loopback.` : '';
}

const EXPECTS_TLS = 'It expects TLS. Leave out --plaintext, or write https://.';

function unreachable({ base, serverFrom }: Settings, cause: string): Trouble {
  return new Trouble('unreachable', `Argo CD cannot be reached at ${base.href}, from ${serverFrom}. ${cause}`);
}

function redirection(base: URL, location = ''): string {
  const to = URL.canParse(location, base.href) ? new URL(location, base) : base;
  if (base.protocol === 'http:' && to.protocol === 'https:' && to.hostname === base.hostname) return EXPECTS_TLS;
  return (
    `It redirects to ${to.origin}${to.pathname}, and the token is not sent on. If Argo CD is there, give that as ` +
    '--server. If it is a login page, give the gateway its own credentials with --header.'
  );
}

function causeOf(error: NodeJS.ErrnoException, { protocol }: URL): string {
  const { code = '', name, message } = error;
  const refusal = proxyRefusalIn(error);
  if (refusal)
    return `The proxy refuses, with HTTP ${refusal}.${refusal === '407' ? ' Put user:password@ in its URL.' : ''}`;
  if (code === 'ENOTFOUND' || code === 'EAI_AGAIN') return 'Its name does not resolve. Check the spelling, and DNS.';
  if (code === 'ECONNREFUSED') return 'The connection is refused. Check the port, and that argocd-server is running.';
  if (/alert (certificate required|bad certificate|unknown ca|handshake failure)/.test(message)) {
    return 'It wants a client certificate that it trusts. Give --client-crt and --client-crt-key.';
  }
  // TLS 1.3 judges a client's certificate after the handshake.
  if (code === 'UND_ERR_SOCKET' && protocol === 'https:')
    return 'It closed the connection. If it wants a client certificate, give --client-crt and --client-crt-key.';
  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID') {
    return `Its certificate is for another name (${message}). Use that name, or skip the check with --insecure.`;
  }
  if (/CERT|UNABLE_TO_VERIFY|INVALID_CA/.test(code)) {
    return `Its certificate is not trusted (${message}). Give its CA with --server-crt, or skip the check with --insecure.`;
  }
  if (code === 'EPROTO' || code.startsWith('ERR_SSL_') || message.includes('before secure TLS connection')) {
    return 'The TLS handshake failed. If the server has no TLS, give --plaintext.';
  }
  const hint =
    protocol === 'https:' ? 'If it has no TLS, give --plaintext.' : 'If it expects TLS, leave out --plaintext.';
  return `The connection failed (${message || code}). ${/^(ECONNRESET|UND_ERR_SOCKET)$/.test(code) || name === 'HTTPParserError' ? hint : 'Check the network.'}`;
}
