import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import type { Environment } from '../terminal';
import { badSetting } from './fault';
import { readSettingFile } from './login';

export const DEFAULT_CONFIG_DIR = '/etc/argocd-waves';

/** The flags that say how to reach Argo CD. */
export interface ConnectionFlags {
  server?: string;
  authToken?: string;
  insecure?: boolean;
  plaintext?: boolean;
  rootPath?: string;
  grpcWebRootPath?: string;
  serverCrt?: string;
  clientCrt?: string;
  clientCrtKey?: string;
  header?: string[];
  config?: string;
  argocdContext?: string;
  configDir?: string;
}

/** A setting, and where it came from, for the message that says it is wrong. */
export interface Given {
  value: string;
  from: string;
}

const VARIABLES = {
  server: ['ARGOCD_SERVER', 'ARGOCD_SERVER_ADDR'],
  'auth-token': ['ARGOCD_AUTH_TOKEN'],
  insecure: ['ARGOCD_INSECURE'],
} as const;

const text = { type: 'string' } as const;
const SHARED_FLAGS = {
  server: text,
  'auth-token': text,
  'grpc-web-root-path': text,
  'server-crt': text,
  'client-crt': text,
  'client-crt-key': text,
  config: text,
  header: { type: 'string', short: 'H', multiple: true },
  insecure: { type: 'boolean' },
  plaintext: { type: 'boolean' },
} as const;

type Name = Exclude<keyof typeof SHARED_FLAGS, 'header'>;

/** Flags, then the environment, then files. A blank value counts as none, as CI systems give for an unset secret. */
export class Sources {
  readonly folder: string;
  private readonly options: Record<string, unknown>;

  constructor(
    private readonly flags: ConnectionFlags,
    private readonly env: Environment,
  ) {
    this.folder = flags.configDir ?? DEFAULT_CONFIG_DIR;
    if (flags.configDir !== undefined && !(existsSync(this.folder) && statSync(this.folder).isDirectory())) {
      throw badSetting(`--config-dir ${this.folder} is not a directory.`);
    }
    // The argocd CLI takes defaults for its flags from here. Those that we do not have are ignored.
    const args = (env.ARGOCD_OPTS?.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? []).map((word) =>
      word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'),
    );
    this.options = parseArgs({ args, options: SHARED_FLAGS, strict: false }).values;
    const bare = Object.entries(SHARED_FLAGS).find(
      ([name, { type }]) => type === 'string' && [this.options[name]].flat().includes(true),
    );
    if (bare) throw badSetting(`--${bare[0]} in ARGOCD_OPTS needs a value.`);
  }

  async get(name: Name): Promise<Given | undefined> {
    const variables = name in VARIABLES ? VARIABLES[name as keyof typeof VARIABLES] : [];
    const [flag, flagName] = this.flag(name);
    const found =
      given(flag, flagName) ??
      variables.map((variable) => given(this.env[variable], variable)).find(Boolean) ??
      given(this.options[name], `--${name} in ARGOCD_OPTS`);
    if (found) return found;
    for (const path of variables.map((variable) => join(this.folder, variable)).filter((each) => existsSync(each))) {
      const content = given(await readSettingFile(path), path);
      if (content) return content;
    }
    return undefined;
  }

  async isOn(name: 'insecure' | 'plaintext'): Promise<boolean | undefined> {
    const setting = await this.get(name);
    if (!setting) return undefined;
    if (/^(true|t|yes|on|1)$/i.test(setting.value)) return true;
    if (/^(false|f|no|off|0)$/i.test(setting.value)) return false;
    throw badSetting(`${setting.from} must be true or false.`);
  }

  headers(): string[] {
    const shared = Array.isArray(this.options.header) ? this.options.header.map(String) : [];
    return this.flags.header ?? shared;
  }

  private flag(name: Name): [unknown, string] {
    const { flags } = this;
    if (name === 'grpc-web-root-path') return [flags.rootPath ?? flags.grpcWebRootPath, '--root-path'];
    const field = name.replace(/-(.)/g, (_dash, letter: string) => letter.toUpperCase());
    return [flags[field as keyof ConnectionFlags], `--${name}`];
  }
}

/** `echo "x" > file` keeps the quotes on Windows, and so does Docker's `--env-file`. */
function given(raw: unknown, from: string): Given | undefined {
  if (typeof raw !== 'string' && typeof raw !== 'boolean') return undefined;
  const value = String(raw)
    .trim()
    .replace(/^(["'])(.*)\1$/, '$2');
  return value ? { value, from } : undefined;
}
