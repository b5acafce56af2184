import { ClusterError, type Cluster } from '../../../server/kube/cluster';
import type { Channel } from './channel';
import type { Page } from './cluster-server';

/** The backend's side of `serveCluster`. As the Kubernetes client does, it trims each page before it reads the next. */
export function remoteCluster(channel: Channel): Cluster {
  const watches = new Map<number, (event: string, payload) => void>();
  let lastWatch = 0;
  channel.serve({ event: (id, event, payload) => watches.get(id)?.(event, payload) });

  const request = <T>(verb: string, parameters: object) =>
    channel.ask<T>(verb, parameters).catch(({ message, status }) => Promise.reject(new ClusterError(message, status)));

  return {
    get: (kind, { namespace, name }, only?: 'metadata') => request('get', { kind, ref: { namespace, name }, only }),
    async list(kind, namespace, trim) {
      const items = [];
      for (let page: Page | undefined; ;) {
        page = await request<Page>('list', { kind, namespace, next: page?.next });
        items.push(...page.items.map((object) => trim(object)));
        if (!page.next) return { items, resourceVersion: page.resourceVersion };
      }
    },
    watch(kind, namespace, trim, to, only) {
      const id = ++lastWatch;
      const items = [];
      watches.set(id, (event, payload) => {
        if (event === 'page') items.push(...payload.map((object) => trim(object)));
        else if (event === 'listed') to.listed({ items: items.splice(0), resourceVersion: payload });
        else to[event](trim(payload));
      });
      channel.tell('watch', { id, kind, namespace, only });
      return () => watches.delete(id) && channel.tell('unwatch', id);
    },
    create: (kind, body) => request('create', { kind, body }),
    replace: (kind, body) => request('replace', { kind, body }),
    patch: (kind, { namespace, name }, body, subresource) =>
      request('patch', { kind, ref: { namespace, name }, body, subresource }),
    delete: (kind, { namespace, name }) => request('delete', { kind, ref: { namespace, name } }),
    deleteLabelled: (kind, namespace, label) => request('deleteLabelled', { kind, namespace, label }),
  };
}
