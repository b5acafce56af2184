import { X509Certificate } from 'node:crypto';
import { existsSync } from 'node:fs';
import { validateHeaderName, validateHeaderValue } from 'node:http';
import { createSecureContext } from 'node:tls';
import { fieldsOf } from '../../api/access/csv';
import type { Environment } from '../terminal';
import { badSetting } from './fault';
import { loginPath, readLogins, readSettingFile, type Login } from './login';
import { Sources, type ConnectionFlags, type Given } from './sources';

export interface Settings {
  /** Where Argo CD is served, with a slash at its end. */
  base: URL;
  serverFrom: string;
  token: Given;
  tls: { rejectUnauthorized: boolean; ca?: string; cert?: string; key?: string };
  headers: Record<string, string>;
  /** For its proxy. */
  env: Environment;
}

interface Address {
  /** Absent unless it was written. */
  scheme?: string;
  host: string;
  path: string;
}

/** What `argocd login --port-forward` stores in place of a server. */
const PORT_FORWARD = 'port-forward';

/** The argocd CLI's login comes last, and counts only for the server that it was made for. */
export async function resolveSettings(flags: ConnectionFlags, env: Environment): Promise<Settings> {
  const sources = new Sources(flags, env);
  const [named, ownToken, rootPath] = [
    await sources.get('server'),
    await sources.get('auth-token'),
    await sources.get('grpc-web-root-path'),
  ];
  const login = await findLogin(sources, env, flags.argocdContext, named && addressOf(named, rootPath?.value));
  const from = `the argocd CLI's login ${login?.name ?? ''}`;
  const missing = (what: string, flag: string, variable: string, login: string): Error =>
    badSetting(`${what} Give ${flag}, set ${variable}, put it in ${sources.folder}/${variable}, or run \`${login}\`.`);

  const server = named ?? (login && { value: login.server.server, from });
  if (!server) throw missing('No Argo CD server is named.', '--server', 'ARGOCD_SERVER', 'argocd login');
  if (login?.server.core) {
    throw badSetting(`${from} is in core mode, which has no argocd-server to reach Waves through. Give --server.`);
  }
  if (server.value === PORT_FORWARD) {
    throw badSetting(
      `${from} goes through a port-forward, which this program does not open. Run \`kubectl -n argocd port-forward ` +
        `service/argocd-server 8080:443\`, and give --server localhost:8080 --argocd-context ${login?.name ?? PORT_FORWARD}.`,
    );
  }
  const { scheme, host, path } = addressOf(server, rootPath?.value ?? (login && placeOf(login).path));
  const token = ownToken ?? (login?.token === undefined ? undefined : { value: login.token, from });
  if (!token) {
    throw missing(`There is no token for ${host}.`, '--auth-token', 'ARGOCD_AUTH_TOKEN', `argocd login ${host}`);
  }
  if (!/^[\w.~+/=-]+$/.test(token.value)) {
    throw badSetting(`The token from ${token.from} has characters that no token has. It must be the token alone.`);
  }

  const plaintext = await sources.isOn('plaintext');
  if (plaintext && scheme === 'https') throw badSetting(`--plaintext contradicts the https:// in ${server.from}.`);
  const base = new URL(
    `${scheme ?? ((plaintext ?? login?.server['plain-text']) ? 'http' : 'https')}://${host}${path}/`,
  );
  return { base, serverFrom: server.from, token, tls: await tlsOf(sources, login), headers: headersOf(sources), env };
}

function addressOf({ value, from }: Given, rootPath?: string | null): Address {
  const scheme = /^([a-z][a-z\d+.-]*):\/\//i.exec(value)?.[1]?.toLowerCase();
  // A scheme that has no default port keeps the one that was written.
  const text = `waves://${value.slice(scheme ? scheme.length + 3 : 0)}`;
  const url = URL.canParse(text) && !/[\s\\]/.test(value) ? new URL(text) : undefined;
  const isPlain =
    url && URL.canParse(`https://${url.host}`) && !url.username && !url.password && !url.search && !url.hash;
  if (!isPlain || !/^https?$/.test(scheme ?? 'https')) {
    throw badSetting(`${from} must be a host, as in argocd.example.com:443, or a URL without a password or a query.`);
  }
  const segments = (url.pathname.length > 1 ? url.pathname : (rootPath ?? '')).split('/').filter(Boolean);
  return { scheme, host: url.host.toLowerCase(), path: segments.map((segment) => `/${segment}`).join('') };
}

async function findLogin(
  sources: Sources,
  env: Environment,
  context: string | undefined,
  wanted: Address | undefined,
): Promise<Login | undefined> {
  const named = await sources.get('config');
  const path = named?.value ?? loginPath(env);
  const logins = path !== undefined && (named || existsSync(path)) ? await readLogins(path) : [];
  const isFor = (login: Login): boolean => !wanted || fits(login, wanted);
  if (context === undefined) {
    const all = logins.filter(isFor);
    const atPath = all.filter((login) => wanted?.path && placeOf(login).path);
    const fitting = atPath.length > 0 ? atPath : all;
    return fitting.find(({ isCurrent }) => isCurrent) ?? (wanted && fitting[0]);
  }
  const login = logins.find(({ name }) => name === context);
  if (!login) throw badSetting(`The argocd CLI has no context ${context}. \`argocd context\` lists them.`);
  const isForwarded =
    login.server.server === PORT_FORWARD && /^(localhost|127\.0\.0\.1|\[::1\]):/.test(wanted?.host ?? '');
  if (!isFor(login) && !isForwarded)
    throw badSetting(`The context ${context} is for another server than ${wanted?.host ?? ''}.`);
  return login;
}

/** With gRPC-Web, the argocd CLI also takes a path as part of the server. */
function placeOf({ server }: Login): Address {
  const [host = '', ...segments] = `${server.server}/${server['grpc-web-root-path'] ?? ''}`.split('/').filter(Boolean);
  return { host: host.toLowerCase(), path: segments.map((segment) => `/${segment}`).join('') };
}

/** Plain gRPC needs no root path, so a login that has none may be for an Argo CD that has one. */
function fits(login: Login, wanted: Address): boolean {
  const port = login.server['plain-text'] ? '80' : '443';
  const hostOf = ({ host, scheme }: Address): string =>
    /:\d+$/.test(host) ? host : `${host}:${scheme === undefined ? port : scheme === 'http' ? 80 : 443}`;
  const own = placeOf(login);
  return hostOf(own) === hostOf(wanted) && (!wanted.path || !own.path || wanted.path === own.path);
}

async function tlsOf(sources: Sources, login: Login | undefined): Promise<Settings['tls']> {
  const pem = async (
    name: 'server-crt' | 'client-crt' | 'client-crt-key',
    stored?: string | null,
  ): Promise<string | undefined> => {
    const file = await sources.get(name);
    if (file) return readSettingFile(file.value);
    return stored ? Buffer.from(stored, 'base64').toString() : undefined;
  };
  const ca = await pem('server-crt', login?.server['certificate-authority-data']);
  const cert = await pem('client-crt', login?.server['client-certificate-data']);
  const key = await pem('client-crt-key', login?.server['client-certificate-key-data']);
  if ((cert === undefined) !== (key === undefined)) throw badSetting('--client-crt and --client-crt-key go together.');
  if (ca !== undefined) check(() => new X509Certificate(ca), '--server-crt must be a certificate in PEM.');
  check(() => createSecureContext({ cert, key }), '--client-crt and --client-crt-key must be a pair, in PEM.');
  // Whoever names a certificate wants it checked, whatever was chosen at the login.
  const isInsecure = (await sources.isOn('insecure')) ?? (!(await sources.get('server-crt')) && login?.server.insecure);
  return { rejectUnauthorized: !isInsecure, ca, cert, key };
}

function headersOf(sources: Sources): Settings['headers'] {
  const entries = sources
    .headers()
    .flatMap(splitHeaders)
    .map((header) => {
      const [, name = '', value = ''] = /^([^:]*):(.*)$/s.exec(header) ?? [];
      check(() => {
        validateHeaderName(name.trim());
        validateHeaderValue(name, value);
      }, 'A --header must be "Name: value", on one line.');
      return [name.trim().toLowerCase(), value.trim()] as const;
    });
  return Object.fromEntries(entries);
}

/** The argocd CLI takes several in one flag, as a line of CSV. It refuses a comma that is not quoted, which we take. */
function splitHeaders(text: string): string[] {
  const parts = fieldsOf(text);
  return parts?.every((part) => /^[\w-]+:(?!\/\/)/.test(part)) ? parts : [text];
}

/** What is thrown may quote a secret, so only the complaint is shown. */
function check(attempt: () => unknown, complaint: string): void {
  try {
    attempt();
  } catch {
    throw badSetting(complaint);
  }
}
