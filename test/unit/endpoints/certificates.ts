import { generateKeyPairSync, sign, X509Certificate, type KeyObject } from 'node:crypto';
import { isIPv4 } from 'node:net';

/** One DER value. Node.js reads certificates but does not write them, and a key in the repository would alarm scanners. */
function der(tag: number, ...parts: (Buffer | number[])[]): Buffer {
  const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
  const { length } = body;
  const size = length < 128 ? [length] : length < 256 ? [0x81, length] : [0x82, length >> 8, length & 255];
  return Buffer.concat([Buffer.from([tag, ...size]), body]);
}

const sequence = (...parts: Buffer[]) => der(0x30, ...parts);
const named = (name: string) => sequence(der(0x31, sequence(der(6, [85, 4, 3]), der(12, Buffer.from(name)))));
const extension = (id: number, value: Buffer) => sequence(der(6, [85, 29, id]), der(4, value));

const ED25519 = sequence(der(6, [43, 101, 112]));
const VERSION_3 = der(0xa0, der(2, [2]));
const ALWAYS = sequence(der(0x17, Buffer.from('000101000000Z')), der(0x18, Buffer.from('99991231235959Z')));
const IS_CA = extension(19, sequence(der(1, [255])));

function certificate(subject: string, key: KeyObject, issuer: string, signer: KeyObject, use: Buffer): string {
  const info = key.export({ type: 'spki', format: 'der' });
  const extensions = der(0xa3, sequence(use));
  const body = sequence(VERSION_3, der(2, [1]), ED25519, named(issuer), ALWAYS, named(subject), info, extensions);
  return new X509Certificate(sequence(body, ED25519, der(3, [0], sign(null, body, signer)))).toString();
}

/** A new CA, and the key and certificate that it gives a server at this IPv4 address, or of this name. */
export function issue(authority: string, address = '127.0.0.1') {
  const [root, leaf] = [generateKeyPairSync('ed25519'), generateKeyPairSync('ed25519')];
  const name = isIPv4(address) ? der(0x87, address.split('.').map(Number)) : der(0x82, Buffer.from(address));
  const atAddress = extension(17, sequence(name));
  return {
    ca: certificate(authority, root.publicKey, authority, root.privateKey, IS_CA),
    cert: certificate('server', leaf.publicKey, authority, root.privateKey, atAddress),
    key: leaf.privateKey.export({ type: 'pkcs8', format: 'pem' }),
  };
}
