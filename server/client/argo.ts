/** The calls to Argo CD's own API. Each is filtered by the user's permissions. */
import type { HostObject } from '../contract/argocd-ui';
import { pathOf, unexpected, type Send } from './http';
import { generatedBy, witnessOf, type Target, type Witness } from './target';
import { Trouble } from './trouble';

export async function findApplication(send: Send, namespace: string, name: string): Promise<Witness | undefined> {
  // `items.spec.project` cannot be selected before Argo CD 3.5.
  const fields = 'items.metadata.name,items.metadata.namespace,items.spec';
  const [application] = await listApplications(send, { name, appNamespace: namespace, fields });
  return application && witnessOf(application);
}

export async function readableNames(send: Send, namespace: string): Promise<Set<string>> {
  const applications = await listApplications(send, { appNamespace: namespace, fields: 'items.metadata.name' });
  return new Set(applications.map(({ metadata }) => metadata.name));
}

/** In every namespace. Before Argo CD 3.5, which can select the project, all seem to be of the default one. */
export async function readableApplications(send: Send): Promise<Witness[]> {
  const fields = 'items.metadata.name,items.metadata.namespace,items.spec.project';
  return (await listApplications(send, { fields })).map(witnessOf);
}

/** The set's Applications as of now, or as the host gave them if the user may not read the set itself. */
export async function currentlyGenerated(send: Send, { namespace, name, generated }: Target): Promise<string[]> {
  const { status, json } = await send(pathOf(['api', 'v1', 'applicationsets', name], { appsetNamespace: namespace }));
  return status === 200 && json ? generatedBy(json as HostObject) : generated;
}

export async function isInvokeDenied(send: Send): Promise<boolean> {
  const { json } = await send(pathOf(['api', 'v1', 'account', 'can-i', 'extensions', 'invoke', 'waves']));
  return (json as { value?: string } | undefined)?.value === 'no';
}

export async function versionOf(send: Send): Promise<string> {
  const { json } = await send(pathOf(['api', 'version']));
  return (json as { Version?: string } | undefined)?.Version ?? '';
}

/** The version, if it is older than 3.2, whose proxy is the first to say who the user is. */
export function tooOld(version: string): string | undefined {
  return /^v?([0-2]\.\d+|3\.[01])\.\d+/.exec(version)?.[0];
}

export async function versionIfTooOld(send: Send): Promise<string | undefined> {
  return tooOld(await versionOf(send));
}

async function listApplications(send: Send, query: Record<string, string>): Promise<HostObject[]> {
  const answer = await send(pathOf(['api', 'v1', 'applications'], query));
  if (answer.status === 401) throw new Trouble('signed-out');
  if (answer.status !== 200 || !answer.json) throw unexpected(answer);
  return (answer.json as { items?: HostObject[] | null }).items ?? [];
}
