import { readFileSync } from 'node:fs';
import type { Clock } from '../../runtime/clock';
import { messageOf, type Logger } from '../../runtime/logger';

const REREAD_AFTER = 1000;

/**
 * Returns a function that gives the secret now in the file. Throws if the file is unusable at first. If it becomes
 * so later, the function gives the empty string, which no request matches: whoever empties the file revokes the secret.
 */
export function followSecretFile(file: string, clock: Pick<Clock, 'now'>, log: Logger): () => string {
  let secret = readSecret(file);
  let readAt = clock.now();
  return () => {
    if (Math.abs(clock.now() - readAt) < REREAD_AFTER) return secret;
    readAt = clock.now();
    const before = secret;
    try {
      secret = readSecret(file);
      if (secret !== before) log.info({ file }, 'The proxy secret has changed');
    } catch (error) {
      secret = '';
      if (before) log.error({ file, error: messageOf(error) }, 'Refusing every API request: there is no proxy secret');
    }
    return secret;
  };
}

/** No message quotes the file's content. */
function readSecret(file: string): string {
  const subject = `The proxy secret file ${file}`;
  let secret: string;
  try {
    // This also drops a byte order mark. Argo CD trims its own copy too.
    secret = readFileSync(file, 'utf8').trim();
  } catch (error) {
    throw new Error(`${subject} cannot be read (${messageOf(error)}). Create it, or correct the path.`);
  }
  const flaw = flawOfSecret(secret);
  if (flaw) throw new Error(`${subject} ${flaw}`);
  return secret;
}

/** Completes a sentence about where the secret is kept, if it cannot be used. */
export function flawOfSecret(secret: string): string | undefined {
  if (!secret) return 'is empty. Write a long random value to it.';
  if (secret.startsWith('$')) {
    return (
      'starts with "$". Argo CD sends such a reference as it stands when it does not know the key, ' +
      'so anyone could guess it. Write the value itself, and choose one that starts otherwise.'
    );
  }
  if (/^[\x20-\x7e]+$/.test(secret)) return undefined;
  return 'holds text that an HTTP header cannot carry. Write one line of printable ASCII.';
}
