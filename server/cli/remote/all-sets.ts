import { byName } from '../../common/text';
import { pathOf, unexpected, type Send } from '../../client/http';
import { ownerOf } from '../../client/target';
import type { HostObject } from '../../contract/argocd-ui';
import { greet, type Named } from './connect';
import { faultOf } from './fault';
import type { Settings } from './settings';
import { openTransport } from './transport';

export interface FoundSet {
  /** `namespace/name` */
  name: string;
  set: Named;
  /** One of its Applications that the user may get. */
  via?: Named;
}

/** The sets that the user may get, and those that own an Application that they may get. */
export async function findSets(settings: Settings): Promise<FoundSet[]> {
  const transport = openTransport(settings);
  try {
    await greet(transport.send, settings);
    const [sets, applications] = await Promise.all([
      list(transport.send, 'applicationsets'),
      list(transport.send, 'applications'),
    ]);
    const found = new Map<string, FoundSet>();
    const add = ({ namespace = '', name }: Named, via?: Named): void =>
      void found.set(`${namespace}/${name}`, { name: `${namespace}/${name}`, set: { namespace, name }, via });
    for (const { metadata } of sets) add(metadata);
    for (const owner of applications.flatMap((application) => ownerOf(application) ?? [])) add(owner, owner.onPage);
    return [...found.values()].sort(byName);
  } catch (error) {
    throw faultOf(error);
  } finally {
    transport.close();
  }
}

async function list(send: Send, kind: 'applicationsets' | 'applications'): Promise<HostObject[]> {
  const answer = await send(pathOf(['api', 'v1', kind]));
  if (answer.status !== 200 || !answer.json) throw unexpected(answer);
  return (answer.json as { items?: HostObject[] | null }).items ?? [];
}
