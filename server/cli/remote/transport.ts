import { once } from 'node:events';
import { request as plainRequest, Agent as PlainAgent, type IncomingMessage } from 'node:http';
import { request as tlsRequest, Agent as TlsAgent } from 'node:https';
import { text as textOf } from 'node:stream/consumers';
import type { Send } from '../../client/http';
import { Trouble } from '../../client/trouble';
import { objectIn } from '../../contract/json';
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
  const { base, token, tls } = settings;
  const isTls = base.protocol === 'https:';
  const agent = isTls ? new TlsAgent({ ...tls, keepAlive: true }) : new PlainAgent({ keepAlive: true });
  let isClosed = false;

  const send: Send = async (path, own, body) => {
    if (isClosed) throw new Trouble('slow');
    const headers = {
      'User-Agent': `argocd-waves/${version}`,
      ...settings.headers,
      accept: 'application/json',
      // The proxy reads no Authorization header, and Argo CD's own API takes the cookie too.
      cookie: [settings.headers.cookie, `argocd.token=${token.value}`].filter(Boolean).join('; '),
      ...(body && { 'content-type': 'application/json' }),
      ...own,
    };
    const signal = AbortSignal.timeout(TIMEOUT);
    const options = { method: body ? 'POST' : 'GET', headers, agent, signal };
    let response: IncomingMessage, text: string;
    try {
      const request = (isTls ? tlsRequest : plainRequest)(new URL(path, base), options);
      [response] = (await once(request.end(body && JSON.stringify(body)), 'response')) as [IncomingMessage];
      // From here on the response reports it.
      request.on('error', () => undefined);
      text = await textOf(response);
    } catch (error) {
      throw signal.aborted
        ? new Trouble('slow')
        : unreachable(settings, causeOf(error as NodeJS.ErrnoException, isTls));
    }
    const { statusCode: status = 0, headers: answered } = response;
    if (status >= 300 && status < 400 && status !== 304)
      throw unreachable(settings, redirection(base, answered.location));
    if (status === 400 && /HTTP request .*to (an )?HTTPS/i.test(text)) throw unreachable(settings, EXPECTS_TLS);
    // Only a failure's text is ever quoted, and a gateway may have echoed the request in it.
    return { status, etag: answered.etag, text: text.replaceAll(token.value, '<token>'), json: objectIn(text) };
  };

  return {
    send,
    close() {
      isClosed = true;
      agent.destroy();
    },
  };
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

function causeOf({ code = '', message }: NodeJS.ErrnoException, isTls: boolean): string {
  if (code === 'ENOTFOUND' || code === 'EAI_AGAIN') return 'Its name does not resolve. Check the spelling, and DNS.';
  if (code === 'ECONNREFUSED') return 'The connection is refused. Check the port, and that argocd-server is running.';
  if (/alert (certificate required|bad certificate|unknown ca|handshake failure)/.test(message)) {
    return 'It wants a client certificate that it trusts. Give --client-crt and --client-crt-key.';
  }
  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID') {
    return `Its certificate is for another name (${message}). Use that name, or skip the check with --insecure.`;
  }
  if (/CERT|UNABLE_TO_VERIFY|INVALID_CA/.test(code)) {
    return `Its certificate is not trusted (${message}). Give its CA with --server-crt, or skip the check with --insecure.`;
  }
  if (code === 'EPROTO' || code.startsWith('ERR_SSL_') || message.includes('before secure TLS connection')) {
    return 'The TLS handshake failed. If the server has no TLS, give --plaintext.';
  }
  const hint = isTls ? 'If it has no TLS, give --plaintext.' : 'If it expects TLS, leave out --plaintext.';
  return `The connection failed (${message || code}). ${/^(ECONNRESET|HPE_)/.test(code) ? hint : 'Check the network.'}`;
}
