import type { RequestOptions } from 'node:https';
import type { ConnectionOptions } from 'node:tls';
import { KubeConfig } from '@kubernetes/client-node';
import type { Target } from './kubeconfig';

export type TlsSettings = Pick<ConnectionOptions, 'ca' | 'cert' | 'key' | 'servername' | 'rejectUnauthorized'>;

export interface Proof {
  headers: Record<string, string>;
  tls: TlsSettings;
}

/** What a request needs to be believed. Tokens, certificates and the CA may all change while we run. */
export class Credentials {
  private config: KubeConfig;
  private reading?: Promise<Proof>;

  constructor(private readonly target: Target) {
    this.config = configFor(target);
  }

  /** Requests that ask at the same time share one reading, so that a credential plugin runs once for them all. */
  current(): Promise<Proof> {
    const reading = (this.reading ??= read(this.config).finally(() => {
      if (this.reading === reading) this.reading = undefined;
    }));
    return reading;
  }

  /** Drops the token that the client has cached, and gives up on a plugin that hangs. */
  forget(): void {
    this.config = configFor(this.target);
    this.reading = undefined;
  }
}

function configFor({ cluster, user }: Target): KubeConfig {
  const config = new KubeConfig();
  config.loadFromClusterAndUser(cluster, user);
  return config;
}

async function read(config: KubeConfig): Promise<Proof> {
  const options: RequestOptions & { headers: Record<string, string> } = { headers: {} };
  await config.applyToHTTPSOptions(options);
  const { ca, cert, key, servername, rejectUnauthorized, auth } = options;
  if (auth) options.headers.Authorization = `Basic ${Buffer.from(auth).toString('base64')}`;
  return {
    // A token file may end in a newline.
    headers: Object.fromEntries(Object.entries(options.headers).map(([name, value]) => [name, value.trim()])),
    tls: { ca, cert, key, servername, ...(rejectUnauthorized === false && { rejectUnauthorized }) },
  };
}
