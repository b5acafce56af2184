import { parse } from 'yaml';
import * as z from 'zod';
import { SECRET_HEADER } from '../../../api/routes/caller';
import { spelt } from '../../../common/fields';
import type { SecretKey } from './workloads';

const PREFIX = 'extension.config';
export const CONFIG_KEY = `${PREFIX}.waves`;

/** Go reads any scalar into a string. */
const text = z.union([z.string().min(1), z.number(), z.boolean()]).transform(String);

const service = z.object({
  url: text,
  cluster: z.object({ name: z.string().nullish(), server: z.string().nullish() }).nullish(),
  headers: z.array(z.object({ name: text, value: text })).nullish(),
});
const backend = z.object({
  services: z
    .array(service)
    .min(1)
    .refine((all) => all.every(({ cluster }) => (cluster ? cluster.name || cluster.server : all.length === 1))),
});
const extension = z.object({ name: z.string().regex(/^[\w-]+$/), backend });
const list = z.object({ extensions: z.array(extension).nullish() });

export interface ProxyService {
  url: string;
  /** The value of the secret's header, as it is written. It may be the secret itself. */
  header?: string;
}

export interface ExtensionConfig {
  /** Argo CD loads no extension while that of any one is invalid. They quote nothing, since a header may be secret. */
  invalid: string[];
  /** Ours. */
  services: ProxyService[];
}

/** From the data of argocd-cm, in which an extension has a key of its own, or is in the list of `extension.config`. */
export function readExtensionConfig(data: Record<string, string>): ExtensionConfig {
  const invalid: string[] = [];
  const extensions: z.infer<typeof extension>[] = [];
  for (const [key, written] of Object.entries(data).filter(([key]) => key.startsWith(PREFIX))) {
    const name = key.slice(PREFIX.length).replace(/^\./, '');
    const value = yamlIn(written);
    const { data: parsed, error } = list.safeParse(name ? { extensions: [{ name, backend: value }] } : value);
    const field = spelt(error?.issues[0]?.path.slice(name ? 3 : 0).filter((part) => typeof part !== 'symbol') ?? []);
    if (value === undefined) invalid.push(`${key} is not valid YAML`);
    else if (error) invalid.push(field ? `${field} of ${key} is missing or not valid` : `${key} is not valid`);
    else extensions.push(...(parsed.extensions ?? []));
  }
  const names = extensions.map(({ name }) => name);
  invalid.push(
    ...names.filter((name, place) => names.indexOf(name) < place).map((name) => `${name} is configured twice`),
  );
  const services = (extensions.find(({ name }) => name === 'waves')?.backend.services ?? []).map(
    ({ url, headers }) => ({
      url,
      header: headers?.findLast(({ name }) => name.toLowerCase() === SECRET_HEADER.toLowerCase())?.value,
    }),
  );
  return { invalid, services };
}

/** Undefined if it is not valid. */
export function yamlIn(written: string): unknown {
  try {
    return parse(written, { logLevel: 'error' }) ?? {};
  } catch {
    return undefined;
  }
}

export const ARGOCD_SECRET = 'argocd-secret';

/** `$name:key`, or `$key` for a key of Argo CD's own Secret. */
export function referenceIn(header: string): SecretKey | undefined {
  const [, name = ARGOCD_SECRET, key] = /^\$(?:([a-z0-9][a-z0-9.-]*):)?(.*)$/s.exec(header) ?? [];
  return key === undefined ? undefined : { name, key };
}
