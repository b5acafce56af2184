import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '../terminal';
import { readArgocdOpts } from './argocd-opts';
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

/** The flags that we share with the argocd CLI, and that take a value. */
const WITH_VALUE = [
  'server',
  'auth-token',
  'grpc-web-root-path',
  'server-crt',
  'client-crt',
  'client-crt-key',
  'config',
  'header',
] as const;

type Name = Exclude<(typeof WITH_VALUE)[number], 'header'> | 'insecure' | 'plaintext';

/** Flags, then the environment, then files. A blank value counts as none, as CI systems give for an unset secret. */
export class Sources {
  readonly folder: string;
  private readonly options: ReturnType<typeof readArgocdOpts>;

  constructor(
    private readonly flags: ConnectionFlags,
    private readonly env: Environment,
  ) {
    this.folder = flags.configDir ?? DEFAULT_CONFIG_DIR;
    if (flags.configDir !== undefined && !(existsSync(this.folder) && statSync(this.folder).isDirectory())) {
      throw badSetting(`--config-dir ${this.folder} is not a directory.`);
    }
    // The argocd CLI takes defaults for its flags from here. Those that we do not have are ignored.
    this.options = readArgocdOpts(env.ARGOCD_OPTS);
    const bare = WITH_VALUE.find((name) => this.options.get(name)?.includes(true));
    if (bare) throw badSetting(`--${bare} in ARGOCD_OPTS needs a value.`);
  }

  async get(name: Name): Promise<Given | undefined> {
    const variables = name in VARIABLES ? VARIABLES[name as keyof typeof VARIABLES] : [];
    const [flag, flagName] = this.flag(name);
    const found =
      given(flag, flagName) ??
      variables.map((variable) => given(this.env[variable], variable)).find(Boolean) ??
      given(this.options.get(name)?.at(-1), `--${name} in ARGOCD_OPTS`);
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
    return this.flags.header ?? (this.options.get('header') ?? []).map(String);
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
