import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { resolveSettings } from '../../../server/cli/remote/settings';
import { EMPTY } from './program';

const LOGIN = `contexts:
- {name: prod, server: argocd.example.com, user: prod}
- {name: lab, server: 'lab.example.com:8080', user: lab}
current-context: prod
servers:
- {server: argocd.example.com, grpc-web-root-path: '', insecure: true}
- {server: 'lab.example.com:8080', grpc-web-root-path: argo, plain-text: true}
users:
- {name: prod, auth-token: prod-token}
- {name: lab, auth-token: lab-token}
`;
const LOGGED_IN = { '.config/argocd/config': LOGIN };
const loginAt = (server: string) => ({ '.argocd/config': LOGIN.replaceAll('argocd.example.com', server) });
const ENV = { ARGOCD_SERVER: 'env.example.com', ARGOCD_AUTH_TOKEN: 'env-token' };
const FILES = { ARGOCD_SERVER_ADDR: 'file.example.com\n', ARGOCD_AUTH_TOKEN: 'file-token\n' };

/** One folder is both the home and the --config-dir. Gives the URL, the token, and whether the certificate is checked. */
async function resolve(flags = {}, env = {}, files: Record<string, string | Buffer> = {}) {
  const home = mkdtempSync(join(EMPTY, 'home-'));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(home, name)), { recursive: true });
    writeFileSync(join(home, name), content);
  }
  const { base, token, tls } = await resolveSettings({ configDir: home, ...flags }, { HOME: home, ...env });
  return `${base.href} ${token.value}${tls.rejectUnauthorized ? '' : ' insecure'}`;
}

test.each([
  ['flags come first', { server: 'flag.example.com', authToken: 't' }, ENV, FILES, 'https://flag.example.com/ t'],
  ['then the environment', {}, ENV, { ...FILES, ...LOGGED_IN }, 'https://env.example.com/ env-token'],
  ['then files', {}, {}, { ...FILES, ...LOGGED_IN }, 'https://file.example.com/ file-token'],
  ['then the login', {}, {}, LOGGED_IN, 'https://argocd.example.com/ prod-token insecure'],
  ['each setting on its own', {}, { ARGOCD_SERVER_ADDR: 'a:1' }, FILES, 'https://a:1/ file-token'],
  [
    'a blank variable is none',
    {},
    { ARGOCD_SERVER: '', ARGOCD_AUTH_TOKEN: ' ' },
    FILES,
    'https://file.example.com/ file-token',
  ],
  [
    'false wins over a later true',
    {},
    { ARGOCD_INSECURE: 'false' },
    LOGGED_IN,
    'https://argocd.example.com/ prod-token',
  ],
  ['a file says insecure', {}, ENV, { ARGOCD_INSECURE: 'True\r\n' }, 'https://env.example.com/ env-token insecure'],
  ['a context', { argocdContext: 'lab' }, {}, LOGGED_IN, 'http://lab.example.com:8080/argo/ lab-token'],
  [
    "a server's own login",
    { server: 'LAB.example.com:8080' },
    {},
    LOGGED_IN,
    'http://lab.example.com:8080/argo/ lab-token',
  ],
  [
    'a default port',
    { server: 'https://argocd.example.com:443/' },
    {},
    LOGGED_IN,
    'https://argocd.example.com/ prod-token insecure',
  ],
  ['the older folder', {}, {}, { '.argocd/config': LOGIN }, 'https://argocd.example.com/ prod-token insecure'],
  ['plaintext', { plaintext: true, rootPath: '/a/b/' }, ENV, {}, 'http://env.example.com/a/b/ env-token'],
  ['a URL', { server: 'http://[::1]:8080/argo' }, ENV, {}, 'http://[::1]:8080/argo/ env-token'],
  [
    'ARGOCD_OPTS',
    {},
    { ...ENV, ARGOCD_OPTS: `--grpc-web --loglevel debug --insecure --grpc-web-root-path 'cd' --server x` },
    {},
    'https://env.example.com/cd/ env-token insecure',
  ],
  [
    'a word after a switch in ARGOCD_OPTS',
    {},
    { ...ENV, ARGOCD_OPTS: '--insecure false --plaintext=false' },
    {},
    'https://env.example.com/ env-token',
  ],
  [
    'a root path that the login did not need',
    { server: 'argocd.example.com', rootPath: 'cd' },
    {},
    LOGGED_IN,
    'https://argocd.example.com/cd/ prod-token insecure',
  ],
  [
    'a login whose server has a path',
    { server: 'argocd.example.com' },
    {},
    loginAt('argocd.example.com/cd'),
    'https://argocd.example.com/cd/ prod-token insecure',
  ],
  [
    'a login by port-forward',
    { server: 'localhost:8080', argocdContext: 'prod' },
    {},
    loginAt('port-forward'),
    'https://localhost:8080/ prod-token insecure',
  ],
  [
    'files from PowerShell and cmd',
    {},
    {},
    { ARGOCD_SERVER: '"a.example.com" \r\n', ARGOCD_AUTH_TOKEN: Buffer.from('\ufeffwide\r\n', 'utf16le') },
    'https://a.example.com/ wide',
  ],
])('%s', async (_what, flags, env, files, expected) => {
  expect(await resolve(flags, env, files)).toBe(expected);
});

test.each([
  [
    'no server',
    {},
    {},
    {},
    /No Argo CD server.*--server, set ARGOCD_SERVER, put it in .*\/ARGOCD_SERVER, or run `argocd login`/,
  ],
  [
    "another server than the login's",
    { server: 'other.example.com' },
    {},
    LOGGED_IN,
    /no token for other\.example\.com/,
  ],
  ["another port than the login's", { server: 'argocd.example.com:8443' }, {}, LOGGED_IN, /no token for/],
  ["the login's host without TLS", { server: 'http://argocd.example.com' }, {}, LOGGED_IN, /no token for/],
  ["another path than the login's", { server: 'lab.example.com:8080/other' }, {}, LOGGED_IN, /no token for/],
  ["another server than the context's", { argocdContext: 'lab' }, ENV, LOGGED_IN, /lab is for another server/],
  ['an unknown context', { argocdContext: 'lba' }, {}, LOGGED_IN, /no context lba/],
  [
    'a dangling context',
    {},
    {},
    { '.argocd/config': LOGIN.replace('context: prod', 'context: old') },
    /context old is not defined/,
  ],
  ['a dangling user', {}, {}, { '.argocd/config': LOGIN.replace('user: prod', 'user: me') }, /user me is not defined/],
  ['core mode', {}, {}, { '.argocd/config': LOGIN.replace('insecure', 'core') }, /core mode/],
  [
    'a broken login',
    {},
    {},
    { '.argocd/config': LOGIN.replace('prod-token}', '"prod-token') },
    /config:\d+: this is not valid YAML/,
  ],
  ['a login of another shape', {}, {}, { '.argocd/config': 'users: prod-token' }, /config: users is not as/],
  ['a password in the URL', { server: 'https://me:prod-token@a.example.com' }, ENV, {}, /--server must be a host/],
  ['another scheme', { server: 'grpc://a.example.com' }, ENV, {}, /--server must be a host/],
  ['a port out of range', {}, { ...ENV, ARGOCD_SERVER: 'a:99999' }, {}, /ARGOCD_SERVER must be a host/],
  ['more than the token', { authToken: 'Bearer prod-token' }, ENV, {}, /token from --auth-token has characters/],
  ['a word for a boolean', {}, { ...ENV, ARGOCD_INSECURE: 'maybe' }, {}, /ARGOCD_INSECURE must be true or false/],
  [
    'a flag without its value',
    {},
    { ARGOCD_AUTH_TOKEN: 't', ARGOCD_OPTS: '--server' },
    {},
    /--server in ARGOCD_OPTS needs a value/,
  ],
  [
    'an open quotation mark',
    {},
    { ...ENV, ARGOCD_OPTS: '--auth-token "prod-token' },
    {},
    /ARGOCD_OPTS has a quotation/,
  ],
  [
    'a flag in place of a value',
    {},
    { ...ENV, ARGOCD_OPTS: '--header --insecure' },
    {},
    /--header in ARGOCD_OPTS needs/,
  ],
  [
    'a login by port-forward',
    {},
    {},
    loginAt('port-forward'),
    /kubectl .*--server localhost:8080 --argocd-context prod/,
  ],
  [
    'that login for a remote server',
    { server: 'a:8080', argocdContext: 'prod' },
    {},
    loginAt('port-forward'),
    /for another server/,
  ],
  ['plaintext and https', { plaintext: true, server: 'https://a' }, ENV, {}, /contradicts/],
  ['a missing folder', { configDir: join(EMPTY, 'none') }, ENV, {}, /none is not a directory/],
  ['a missing CA', { serverCrt: join(EMPTY, 'none') }, ENV, {}, /none: cannot be read: there is no such file/],
  ['a CA that is none', { serverCrt: __filename }, ENV, {}, /--server-crt must be a certificate/],
  ['half a client certificate', { clientCrt: __filename }, ENV, {}, /go together/],
  ['a header without a name', { header: ['prod-token'] }, ENV, {}, /"Name: value"/],
])('%s is refused with its fix, and without the token', async (_what, flags, env, files, message) => {
  const error = await resolve(flags, env, files).catch((thrown) => thrown);
  expect(error).toMatchObject({ exitCode: 2, message: expect.stringMatching(message) });
  expect(error.message).not.toContain('prod-token');
});

test.each([
  [`--header 'A: 1,B: 2'`, { a: '1', b: '2' }],
  [`--header='"A: 1,B: 2",C: 3'`, { a: '1,B: 2', c: '3' }],
  [String.raw`--header A:\ 1\'2 -H "B: \"x\" \y"`, { a: "1'2", b: '"x" \\y' }],
  [`--grpc-web \\\n  --header "Accept-Language: en, de"`, { 'accept-language': 'en, de' }],
])('the headers of ARGOCD_OPTS=%s', async (ARGOCD_OPTS, expected) => {
  expect((await resolveSettings({ configDir: EMPTY }, { ...ENV, ARGOCD_OPTS })).headers).toEqual(expected);
});
