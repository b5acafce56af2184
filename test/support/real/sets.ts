import { setTimeout as delay } from 'node:timers/promises';
import { POLICY_ANNOTATION, SYNCSET_ANNOTATION } from '../../../server/config/config';
import { backendClient } from '../backend-client';
import { eventually } from '../eventually';
import { scopeOf } from '../fleet-sets';
import type { Fleet, World } from '../world';
import { applicationSet, type Places } from './application-set';
import { ARGO, type Argocd, NAMESPACE } from './argocd';

export const WAVES = `/apis/argocd-waves.io/v1alpha1/namespaces/${NAMESPACE}`;

/** The part of a world that is about one set. */
export interface SetPart extends Pick<
  World,
  'deleteSet' | 'pause' | 'applicationSet' | 'rollouts' | 'view' | 'history' | 'act'
> {
  /** `edit` may change the ApplicationSet before it is sent. */
  apply(fleet: Fleet, edit?: (set) => void): Promise<void>;
  /** Prepares for the set as `apply` does, and returns it for someone else to apply. */
  manifest(fleet: Fleet): Promise<ReturnType<typeof applicationSet>>;
  /**
   * Asks through Argo CD's proxy on behalf of that Application: for the set's view, or at a `route` under the set. With
   * a `body` it is a POST. The user is `admin`, unless the headers have another `cookie`.
   */
  askProxy(application: string, headers?: object, route?: string, body?: object): ReturnType<Argocd['call']>;
}

interface SetsOptions {
  argocd: Argocd;
  places: Places;
  /** Takes the prefix off every name in a value. */
  short(value);
  /** Gets an object that may be missing. */
  find(path: string);
  /** Creates what a fleet deploys to. */
  prepare(fleet: Fleet): Promise<void>;
  /** False while a released program stands in for today's. */
  isBackendCurrent(): boolean;
}

export function createSets({ argocd, places, short, find, prepare, isBackendCurrent }: SetsOptions) {
  const { must, request } = argocd.controlPlane;
  const { prefix } = places;
  const fleets = new Map<string, Fleet>();
  const clients: ReturnType<typeof backendClient>[] = [];
  const list = async (path: string) => short((await must('GET', path)).items);

  async function applicationsOf(set: string): Promise<string[]> {
    return (await list(`${ARGO}/applications`))
      .filter(({ metadata }) => metadata.ownerReferences?.[0].name === set)
      .map(({ metadata }) => metadata.name);
  }

  function partFor(name: string): SetPart {
    const path = `${ARGO}/applicationsets/${prefix}${name}`;
    const client = backendClient(
      (application, route, body) => part.askProxy(application, {}, route, body),
      () => applicationsOf(name),
      isBackendCurrent,
    );
    clients.push(client);

    const part: SetPart = {
      async manifest(fleet) {
        await prepare(fleet);
        fleets.set(name, fleet);
        return applicationSet(fleet, places, name);
      },
      async apply(fleet, edit) {
        const set = await part.manifest(fleet);
        edit?.(set);
        if (!(await find(path))) return void (await must('POST', `${ARGO}/applicationsets`, set));
        // Like `kubectl apply`, this leaves other people's annotations, such as a request for a refresh.
        for (;;) {
          const { metadata } = await must('GET', path);
          const cleared = { [SYNCSET_ANNOTATION]: undefined, [POLICY_ANNOTATION]: undefined };
          const annotations = { ...metadata.annotations, ...cleared, ...set.metadata.annotations };
          const { status, body } = await request('PUT', path, { ...set, metadata: { ...metadata, annotations } });
          if (status === 200) return;
          if (status !== 409) throw new Error(`PUT ${path}: ${status} ${body.message}`);
        }
      },
      async deleteSet() {
        await must('DELETE', path);
        // No garbage collector runs, and a pass of the set's controller that is under way may create one again.
        await eventually("the set's Applications to stay deleted", async () => {
          for (const each of await applicationsOf(name)) await must('DELETE', `${ARGO}/applications/${prefix}${each}`);
          await delay(200);
          return (await applicationsOf(name)).length === 0;
        });
      },
      pause: (paused, scope = name) => must('PATCH', `${WAVES}/wavescopes/${prefix}${scope}`, { spec: { paused } }),
      applicationSet: async () => short(await find(path)),
      rollouts: async (scope = scopeOf(name, fleets.get(name))) =>
        (await list(`${WAVES}/waverollouts`))
          .filter(({ spec }) => spec.scope === scope)
          .sort((a, b) => a.spec.number - b.spec.number),
      askProxy: (application, headers, route = '', body) =>
        argocd.call(body ? 'POST' : 'GET', `/extensions/waves/api/v1/sets/${NAMESPACE}/${prefix}${name}${route}`, {
          body,
          headers: {
            'Argocd-Application-Name': `${NAMESPACE}:${prefix}${application}`,
            'Argocd-Project-Name': `${prefix}fleet`,
            ...headers,
          },
        }),
      view: async (lane) => short(await client.view(lane)),
      history: async () => short(await client.history()),
      async act(command) {
        const named = { ...command };
        for (const field of ['rollout', 'application']) if (named[field]) named[field] = prefix + named[field];
        // What is accepted may be a rollout, too.
        if (/-\d+$/.test(named.accept)) named.accept = prefix + named.accept;
        return short(await client.act(named));
      },
    };
    return part;
  }

  return {
    partFor,
    lastRefusal: () =>
      clients
        .map((client) => client.lastRefusal())
        .filter(Boolean)
        .join('; '),
  };
}
