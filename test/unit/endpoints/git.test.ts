import { randomBytes } from 'node:crypto';
import { dirname, join } from 'node:path';
import { pathUnder, subjectIn } from '../../../server/endpoints/git';
import { findProgram } from '../../support/programs';
import { serveGit } from '../../support/real/git-server';
import { createGitRepository } from '../../support/real/repositories';
import { plain, useBench } from './bench';

const { serve, open, write, atEnd } = useBench();
const COMMIT = 'a'.repeat(40);

test.each([
  ['https://git.example.com/acme', 'https://git.example.com/acme/shop.git', '/shop.git'],
  ['https://git.example.com/acme/', 'git@Git.example.com:acme/team/shop.git', '/team/shop.git'],
  ['https://git.example.com:8443', 'ssh://git@git.example.com:2222/acme/shop', '/acme/shop'],
  ['https://git.example.com/acme/shop', 'https://me:secret@git.example.com/acme/shop/', ''],
  ['https://git.example.com/acme', 'https://git.example.com/acme-other/shop', undefined],
  ['https://git.example.com/acme', 'https://git.example.com/acme/../other/shop', undefined],
  ['https://git.example.com/acme', 'https://git.example.com/acme/shop?x=1', undefined],
  ['https://git.example.com/acme', 'https://git.example.com:444/acme/shop', undefined],
  ['https://git.example.com', 'https://other.example.com/acme/shop', undefined],
  ['https://git.example.com', 'file:///acme/shop', undefined],
])('under %s, %s is at %j', (endpoint, repoURL, path) => {
  expect(pathUnder(new URL(endpoint), repoURL)).toBe(path);
});

test.each(['true', 'false'])('real Git gives the subject of an older commit, with allowFilter %s', async (filters) => {
  const git = findProgram('git');
  const folder = dirname(write('anchor', ''));
  const repository = await createGitRepository(git, join(folder, 'shop'));
  await repository.configure('uploadpack.allowFilter', filters);
  // More than a reply may have, if it were read to its end.
  const big = randomBytes(5 * 2 ** 20).toString('base64');
  const commit = await repository.commit({ big }, 'Füge <Wichtiges>\thinzu\n\nThe body');
  await repository.commit({}, 'A later one');
  const server = await serveGit(git, folder);
  atEnd(server.stop);
  const { endpoints, log } = open({ code: { url: server.url, git: true } });
  expect(await endpoints.subjectOf(`${server.url}/shop`, commit)).toBe('Füge <Wichtiges> hinzu');
  expect(log.warn).not.toHaveBeenCalled();
  expect(await endpoints.subjectOf(`${server.url}/shop`, COMMIT)).toBeUndefined();
  expect(log.warn).toHaveBeenCalledTimes(1);
});

test('a host that refuses is logged without its secret, and is not asked again at once', async () => {
  const server = await serve(plain(401, 'bad credentials Basic c2VjcmV0'));
  const headers = { Authorization: 'Basic c2VjcmV0' };
  const { endpoints, log } = open({ code: { url: server.url, headers, git: true } });
  for (let times = 0; times < 3; times++)
    expect(await endpoints.subjectOf(`${server.url}/shop`, COMMIT)).toBeUndefined();
  expect(server.received.map((request) => request.headers.authorization)).toEqual(Array(2).fill(headers.Authorization));
  expect(log.warn.mock.calls).toEqual([
    [expect.anything(), expect.stringMatching(/HTTP 401: bad credentials \[hidden]$/)],
  ]);
});

test('only a Git host is asked, only for a commit under its url, and no annotation can name it', async () => {
  const server = await serve(plain(200));
  const { endpoints } = open({ chat: { url: server.url }, code: { url: `${server.url}/acme`, git: true } });
  await endpoints.subjectOf(`${server.url}/other/shop`, COMMIT);
  await endpoints.subjectOf(`${server.url}/acme/shop`, '1.2.0');
  expect(server.received).toEqual([]);
  expect([...endpoints.names]).toEqual(['chat']);
});

test.each(['', '<html>', '0000', '0009\x01PACK', 'ffff\x01', '-001'])('the reply %j has no subject', (reply) => {
  expect(subjectIn(Buffer.from(reply), COMMIT)).toBeUndefined();
});
