import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readAddress } from '../../../server/endpoints/address';
import { parseSettings } from '../../../server/endpoints/settings';
import { readEndpointsFile } from '../../../server/endpoints/settings-file';
import { useBench } from './bench';
import { issue } from './certificates';

const { write } = useBench();

function read(text: string) {
  const { endpoints, folder, problems } = readEndpointsFile(write('endpoints.yaml', text));
  expect(problems).toEqual([]);
  return endpoints.map((settings) => {
    const { url, headers, ca } = readAddress(settings, folder).address;
    return { name: settings.name, url: url.href, headers, ca, timeout: settings.timeout };
  });
}

const problemsOf = (text: string | Buffer) => readEndpointsFile(write('endpoints.yaml', text)).problems;
const qa = (...lines: string[]) =>
  ['endpoints:', '  qa:', ...[...lines, 'projects: [shop]'].map((line) => `    ${line}`)].join('\n');
const URL_LINE = 'url: https://qa.invalid/';

test('values come from the file itself or from files beside it, as Windows saves them too', () => {
  const { ca } = issue('ours');
  write('token', '\uFEFFBearer abc\r\n');
  write('ca.pem', ca.replaceAll('\n', '\r\n'));
  const url = write('url', 'https://chat.invalid/T1?x=y\n');
  const text = `\uFEFF${qa(URL_LINE, 'headers: {Authorization: {file: token}, X-Tenant: 007}', 'ca: {file: ca.pem}', 'timeout: 1m30s')}
  chat: {url: {file: ${JSON.stringify(url)}}, projects: [shop]}`;
  expect(read(text.replaceAll('\n', '\r\n'))).toEqual([
    {
      name: 'qa',
      url: 'https://qa.invalid/',
      headers: { authorization: 'Bearer abc', 'x-tenant': '007' },
      ca: expect.stringContaining('BEGIN CERTIFICATE'),
      timeout: 90_000,
    },
    { name: 'chat', url: 'https://chat.invalid/T1?x=y', headers: {}, timeout: 10_000 },
  ]);
});

test('a line may end in CR alone', () => {
  expect(read(`# A comment\n${qa(URL_LINE)}`.replaceAll('\n', '\r'))).toMatchObject([{ url: 'https://qa.invalid/' }]);
});

test('anchors and merges work', () => {
  const text =
    'endpoints:\n  a: &a {url: "http://a.invalid", timeout: 3s, projects: [shop]}\n  b: {<<: *a, url: "http://b.invalid"}';
  expect(read(text)[1]).toMatchObject({ name: 'b', url: 'http://b.invalid/', timeout: 3000 });
});

test.each(['endpoints: {}', 'endpoints:\n  # none yet\n'])('%j names no endpoint', (text) => {
  expect(read(text)).toEqual([]);
});

test('no file is no endpoint, and a missing one is a problem', () => {
  expect(readEndpointsFile(undefined)).toMatchObject({ endpoints: [], problems: [] });
  const absent = `${write('present', '')}-not`;
  expect(readEndpointsFile(absent).problems).toEqual([expect.stringMatching(`${absent} cannot be read .*ENOENT`)]);
});

test('UTF-16 is refused by name', () => {
  expect(problemsOf(Buffer.from('\uFEFFendpoints: {}', 'utf16le'))).toEqual([
    expect.stringMatching('Save it as UTF-8'),
  ]);
});

test.each<[string, number, RegExp]>([
  ['', 1, /needs the field "endpoints"/],
  ['hunter2', 1, /needs the field "endpoints"/],
  ['endpoints: [hunter2]', 1, /a mapping from each name/],
  ['endpoints: {}\n---\nhunter2: x', 2, /second YAML document/],
  ['endpoints:\n\tqa: hunter2', 2, /Indent with spaces/],
  ['endpoints:\n  qa: https://qa.invalid/hunter2', 2, /An endpoint is a mapping/],
  ['endpoints:\n  "Bearer hunter2": {url: "http://a.invalid"}', 2, /at most 63 letters/],
  [`endpoints:\n  ${'a'.repeat(64)}: {url: "http://a.invalid"}`, 2, /at most 63 letters/],
  ['endpoints:\n  __proto__: {url: "http://a.invalid"}', 2, /Give it another/],
  [qa('timeout: 1s'), 2, /needs a url/],
  [qa(URL_LINE, 'url: https://hunter2.invalid'), 4, /given twice/],
  [qa(URL_LINE, 'header: {A: hunter2}'), 4, /Did you mean "headers"/],
  [qa(URL_LINE, 'hunter2: x'), 4, /Here you can write url, headers, ca, timeout, git or projects/],
  [`endpoints:\n  qa: {${URL_LINE}hunter2}`, 2, /does not say whose sets may use it/],
  ['endpoints: {}\nprojects: hunter2', 2, /as a list/],
  ['endpoints: {}\nprojects: ["Bearer hunter2"]', 2, /as a list/],
  [qa('url: qa.invalid/hunter2'), 3, /url of qa is not usable/],
  [qa('url: ftp://qa.invalid/hunter2'), 3, /starts with http/],
  [qa('url: https://qa.invalid:hunter2/'), 3, /is not usable/],
  [qa('url: https://me:hunter2@qa.invalid/'), 3, /Authorization header/],
  [qa('url: {file: "https://qa.invalid/hunter2"}'), 3, /file with the url of qa cannot be read \(ENOENT\)/],
  [qa('url: {file: .}'), 3, /EISDIR/],
  [qa('url: "https://qa.invalid/hunter2'), 4, /not valid YAML/],
  [qa(URL_LINE, 'headers:', '  A: *hunter2'), 5, /not valid YAML/],
  [qa(URL_LINE, 'headers:', '  A: !hunter2 x'), 5, /not valid YAML/],
  [qa(URL_LINE, '<<: hunter2'), 4, /not valid YAML/],
  [qa(URL_LINE, 'headers: ["A: hunter2"]'), 4, /as a mapping/],
  [qa(URL_LINE, 'headers: {Authorization Bearer hunter2}'), 4, /not the name of a header/],
  [qa(URL_LINE, 'headers:', '  A: {value: hunter2}'), 5, /its value, or \{file: PATH\}/],
  [qa(URL_LINE, 'headers:', '  A:'), 5, /its value/],
  [qa(URL_LINE, 'headers:', '  A: ""'), 5, /is empty/],
  [qa(URL_LINE, 'headers:', '  A: "hunter2\\r\\nB: c"'), 5, /one line of printable ASCII/],
  [qa(URL_LINE, 'headers:', '  A: hunter2', '  a: hunter2'), 6, /case does not count/],
  [qa(URL_LINE, 'headers: {Content-Length: 3}'), 4, /decides this header itself/],
  [qa(URL_LINE, 'ca: hunter2'), 4, /Give \{file: PATH\}/],
  [qa(URL_LINE, 'ca: {file: secret}'), 4, /holds no certificate/],
  [qa('url: http://qa.invalid', 'ca: {file: ca.pem}'), 4, /needs a url that starts with https/],
  ...['10', '0s', '-1s', '6m', '[]'].map((timeout): [string, number, RegExp] => [
    qa(URL_LINE, `timeout: ${timeout}`),
    4,
    /Write it as in 10s/,
  ]),
])('%j is refused at line %i, without a word of it', (text, line, cause) => {
  write('secret', 'hunter2');
  write('ca.pem', issue('ours').ca);
  const problems = problemsOf(text);
  expect(problems).toEqual([expect.stringMatching(cause)]);
  expect(problems[0]).toContain(`endpoints.yaml, line ${line}: `);
  expect(problems[0]).not.toContain('hunter2');
});

test('every unusable file is told at once', () => {
  expect(problemsOf(qa('url: {file: a}', 'headers: {A: {file: b}}'))).toHaveLength(2);
});

test("the manual's file is valid", () => {
  const manual = readFileSync(join(__dirname, '../../../docs/checks.md'), 'utf8');
  const { endpoints, flaws } = parseSettings(/^```yaml\n(endpoints:.*?)^```/ms.exec(manual)[1]);
  expect(flaws).toEqual([]);
  expect(endpoints).toHaveLength(3);
});
