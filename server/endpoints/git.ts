import { createHash } from 'node:crypto';
import { inflateSync } from 'node:zlib';
import { repositoryIn } from '../client/commit-link';
import type { Channel } from './channel';
import { describeReply, isSuccess, type Post } from './exchange';
import { oneLine } from './quote';

/**
 * Reads one commit from a Git host. Argo CD writes no commit message into any object, and its API takes a token. Git's own
 * protocol, version 2, is the same at every host: https://git-scm.com/docs/protocol-v2.
 */

/** A pack begins with its commits, so the rest is not read. */
const FIRST_BYTES = 64 * 1024;
const LARGEST_COMMIT = 1024 * 1024;
const PACK_HEADER = 12;
const PACK_BAND = 1;

/** What has to be added to the endpoint's URL to reach the repository. Undefined unless it is under that URL. */
export function pathUnder(endpoint: URL, repoURL: string): string | undefined {
  const { host = '', path = '' } = repositoryIn(repoURL) ?? {};
  // The port of an SSH URL is not that of HTTP.
  const isSameHost = host.toLowerCase() === (/^https?:/.test(repoURL) ? endpoint.host : endpoint.hostname);
  const prefix = endpoint.pathname.replace(/\/+$/, '');
  return isSameHost && `/${path}/`.startsWith(`${prefix}/`) ? `/${path}`.slice(prefix.length) : undefined;
}

export async function fetchSubject(
  channel: Pick<Channel, 'post'>,
  path: string,
  commit: string,
): Promise<{ subject: string } | { cause: string }> {
  let cause = '';
  // A host that cannot leave the files out refuses to be asked for that.
  for (const filter of [['filter tree:0'], []]) {
    const reply = await channel.post(fetchPost(path, commit, filter));
    if ('cause' in reply) return reply;
    const subject = isSuccess(reply) && reply.bytes ? subjectIn(reply.bytes, commit) : undefined;
    if (subject !== undefined) return { subject };
    cause = isSuccess(reply) ? 'The reply does not have that commit' : describeReply(reply);
  }
  return { cause };
}

function fetchPost(path: string, commit: string, filter: string[]): Post {
  const packets = (lines: string[]): string =>
    lines.map((line) => `${(line.length + 5).toString(16).padStart(4, '0')}${line}\n`).join('');
  const command = ['command=fetch', ...(hashOf(commit) === 'sha1' ? [] : ['object-format=sha256'])];
  return {
    path: `${path}/git-upload-pack`,
    headers: {
      'content-type': 'application/x-git-upload-pack-request',
      accept: 'application/x-git-upload-pack-result',
      'git-protocol': 'version=2',
    },
    body: `${packets(command)}0001${packets(['no-progress', `want ${commit}`, 'deepen 1', ...filter, 'done'])}0000`,
    firstBytes: FIRST_BYTES,
  };
}

/** Undefined unless the first object of the pack is that very commit. */
export function subjectIn(reply: Buffer, commit: string): string | undefined {
  const pack = packIn(reply);
  // The object's type and size take bytes up to the first without the top bit.
  const start = pack.findIndex((byte, index) => index >= PACK_HEADER && byte < 0x80) + 1;
  let object: Buffer;
  try {
    object = inflateSync(pack.subarray(start), { maxOutputLength: LARGEST_COMMIT });
  } catch {
    return undefined;
  }
  if (createHash(hashOf(commit)).update(`commit ${object.length}\0`).update(object).digest('hex') !== commit)
    return undefined;
  const [, subject = ''] = /\n\n+(.*)/.exec(object.toString()) ?? [];
  return oneLine(subject);
}

function packIn(reply: Buffer): Buffer {
  const parts: Buffer[] = [];
  for (let at = 0, length = 0; at < reply.length; at += Math.max(4, length)) {
    length = Number.parseInt(reply.toString('latin1', at, at + 4), 16) || 0;
    if (length > 4 && reply[at + 4] === PACK_BAND) parts.push(reply.subarray(at + 5, at + length));
  }
  return Buffer.concat(parts);
}

function hashOf(commit: string): string {
  return commit.length === 40 ? 'sha1' : 'sha256';
}
