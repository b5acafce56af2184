import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { LineCounter, parseDocument } from 'yaml';
import * as z from 'zod';
import { CommandError } from '../command-error';
import { readInput } from '../input/files';
import type { Environment } from '../terminal';
import { badSetting } from './fault';

/** What `argocd login` has stored. It is only read. */

const text = z.string().nullish();
const flag = z.boolean().nullish();

const server = z.object({
  server: z.string(),
  insecure: flag,
  'plain-text': flag,
  core: flag,
  'grpc-web-root-path': text,
  'certificate-authority-data': text,
  'client-certificate-data': text,
  'client-certificate-key-data': text,
});

const loginFile = z.object({
  'current-context': z.coerce.string().nullish(),
  contexts: z.array(z.object({ name: z.coerce.string(), server: z.string(), user: z.coerce.string() })).nullish(),
  servers: z.array(server).nullish(),
  users: z.array(z.object({ name: z.coerce.string(), 'auth-token': text })).nullish(),
});

export interface Login {
  name: string;
  isCurrent: boolean;
  server: z.infer<typeof server>;
  token?: string;
}

/** Where the argocd CLI looks. */
export function loginPath(env: Environment): string | undefined {
  if (env.ARGOCD_CONFIG_DIR) return join(env.ARGOCD_CONFIG_DIR, 'config');
  const home = env.HOME || env.USERPROFILE;
  if (home && existsSync(join(home, '.argocd'))) return join(home, '.argocd', 'config');
  const folder = env.XDG_CONFIG_HOME || (home && join(home, '.config'));
  return folder && join(folder, 'argocd', 'config');
}

export async function readSettingFile(path: string): Promise<string> {
  try {
    return (await readInput(path)).text;
  } catch (error) {
    throw error instanceof CommandError ? badSetting(error.message) : error;
  }
}

/** One for each context. An error never quotes the file, which holds tokens. */
export async function readLogins(path: string): Promise<Login[]> {
  const fix = 'Mend it, or run `argocd login` again.';
  const lineCounter = new LineCounter();
  const document = parseDocument(await readSettingFile(path), { lineCounter, prettyErrors: false, logLevel: 'error' });
  // An empty document at the end does no harm.
  const fault = document.errors.find(({ code }) => code !== 'MULTIPLE_DOCS');
  if (fault) throw badSetting(`${path}:${lineCounter.linePos(fault.pos[0]).line}: this is not valid YAML. ${fix}`);

  const { data, error } = loginFile.safeParse(valueOf(document, () => `${path}: an alias cannot be resolved. ${fix}`));
  if (error) {
    const field = error.issues[0]?.path.join('.') || 'its content';
    throw badSetting(`${path}: ${field} is not as the argocd CLI writes it. ${fix}`);
  }
  const dangling = danglingIn(data);
  if (dangling) throw badSetting(`${path}: ${dangling} is not defined in it. ${fix}`);
  return (data.contexts ?? []).map(({ name, server: address, user }) => ({
    name,
    isCurrent: name === data['current-context'],
    server: data.servers?.find((other) => other.server === address) ?? { server: address },
    token: data.users?.find((other) => other.name === user)?.['auth-token'] || undefined,
  }));
}

/** The argocd CLI refuses these too. */
function danglingIn({
  'current-context': current,
  contexts,
  servers,
  users,
}: z.infer<typeof loginFile>): string | undefined {
  if (!current) return undefined;
  const context = contexts?.find(({ name }) => name === current);
  if (!context) return `the current context ${current}`;
  if (!servers?.some((other) => other.server === context.server)) return `the server ${context.server}`;
  return users?.some(({ name }) => name === context.user) ? undefined : `the user ${context.user}`;
}

function valueOf(document: ReturnType<typeof parseDocument>, complaint: () => string): unknown {
  try {
    return document.toJS() ?? {};
  } catch {
    throw badSetting(complaint());
  }
}
