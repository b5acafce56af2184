import { brotliCompressSync, constants, gzipSync } from 'node:zlib';
import type { Request, Response } from 'express';

/** Less than this fits one packet as it is. */
const WORTH_COMPRESSING = 1024;

/** Low levels, since nothing else runs meanwhile. Higher ones take several times as long, and save a fifth. */
const ENCODERS: [string, (json: string) => Buffer][] = [
  ['br', (json) => brotliCompressSync(json, { params: { [constants.BROTLI_PARAM_QUALITY]: 1 } })],
  ['gzip', (json) => gzipSync(json, { level: 2 })],
];

/** argocd-server compresses its own answers, but not those of an extension. It passes `Accept-Encoding` on. */
export function sendJson(request: Request, response: Response, json: string): void {
  const [encoding, encode] =
    ENCODERS.find(([name]) => json.length >= WORTH_COMPRESSING && request.acceptsEncodings(name)) ?? [];
  if (encoding) response.set('Content-Encoding', encoding);
  response
    .vary('Accept-Encoding')
    .type('json')
    .send(encode ? encode(json) : json);
}
