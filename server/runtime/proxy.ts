import { EnvHttpProxyAgent, type Dispatcher } from 'undici';

export type Variables = Record<string, string | undefined>;

/** As in Go, and so in the argocd CLI: a port-forward or a sidecar is never behind the proxy. */
const LOOPBACK = 'localhost,127.0.0.1,[::1]';

/** The name of the variable that has the proxy for this URL's scheme, if one is set. */
export function proxyVariableOf({ protocol }: URL, env: Variables): string | undefined {
  const name = `${protocol.slice(0, -1)}_proxy`;
  return [name.toUpperCase(), name].find((each) => env[each]);
}

/** For requests to that URL's server. It follows no redirect. Throws if the proxy's address is no URL. */
export function dispatcherFor(url: URL, env: Variables, options: EnvHttpProxyAgent.Options): Dispatcher {
  const written = env[proxyVariableOf(url, env) ?? ''] ?? '';
  const proxy = written && !written.includes('://') ? `http://${written}` : written;
  const except = env.NO_PROXY || env.no_proxy || '';
  const noProxy = except === '*' ? except : `${except},${LOOPBACK}`;
  return new EnvHttpProxyAgent({ ...options, httpProxy: proxy, httpsProxy: proxy, noProxy, proxyTunnel: false });
}

/** The status with which a proxy has turned a request down, if that is the error. */
export function proxyRefusalIn({ message }: Error): string | undefined {
  return /^Proxy .*\((\d+)\)/.exec(message)?.[1];
}
