/** The calls to Argo CD's own API. Each is filtered by the user's permissions. */
import { hostUrl, type HostObject } from '../host';
import { unexpected, type Get } from './http';
import { generatedBy, witnessOf, type Target, type Witness } from './target';
import { Trouble } from './trouble';

export async function findApplication(get: Get, namespace: string, name: string): Promise<Witness | undefined> {
  // `items.spec.project` cannot be selected before Argo CD 3.5.
  const fields = 'items.metadata.name,items.metadata.namespace,items.spec';
  const [application] = await listApplications(get, { name, appNamespace: namespace, fields });
  return application && witnessOf(application);
}

export async function readableNames(get: Get, namespace: string): Promise<Set<string>> {
  const applications = await listApplications(get, { appNamespace: namespace, fields: 'items.metadata.name' });
  return new Set(applications.map(({ metadata }) => metadata.name));
}

/** The set's Applications as of now, or as the host gave them if the user may not read the set itself. */
export async function currentlyGenerated(get: Get, { namespace, name, generated }: Target): Promise<string[]> {
  const { status, json } = await get(hostUrl(['api', 'v1', 'applicationsets', name], { appsetNamespace: namespace }));
  return status === 200 && json ? generatedBy(json as HostObject) : generated;
}

export async function isInvokeDenied(get: Get): Promise<boolean> {
  const { json } = await get(hostUrl(['api', 'v1', 'account', 'can-i', 'extensions', 'invoke', 'waves']));
  return (json as { value?: string } | undefined)?.value === 'no';
}

async function listApplications(get: Get, query: Record<string, string>): Promise<HostObject[]> {
  const answer = await get(hostUrl(['api', 'v1', 'applications'], query));
  if (answer.status === 401) throw new Trouble('signed-out');
  if (answer.status !== 200 || !answer.json) throw unexpected(answer);
  return (answer.json as { items?: HostObject[] | null }).items ?? [];
}
