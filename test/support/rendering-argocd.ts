/** The answers of Argo CD's API about Applications, from manifests that a test gives for each revision. */

export const deployment = (name: string, image: string, container = {}) => ({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name, annotations: { 'argocd.argoproj.io/tracking-id': `${name}:apps/Deployment:shop/${name}` } },
  spec: { template: { spec: { containers: [{ name: 'app', image, ...container }] } } },
});

export const resource = (kind: string, name: string, data: object) => ({
  apiVersion: 'v1',
  kind,
  metadata: { name },
  data,
});

export interface Rendering {
  repoURL: string;
  /** The revision of each Application's last sync, and that of its last comparison. */
  runs: string;
  head: string;
  /** It may throw Argo CD's message. */
  render(application: string, revision: string): object[];
  /** Changes the Application that is served. */
  edit?(application): void;
  /** Each is the live resource and what Argo CD predicts of it. */
  live?(application: string): [object | null, object | null][];
}

/** Undefined for any other route. */
export function answerAbout(url: URL, world: Rendering): [status: number, body: object] | undefined {
  const [, name, route] = /api\/v1\/applications\/([^/]+)\/?(.*)$/.exec(url.pathname) ?? [];
  if (!name) return undefined;
  const live = world.live?.(name) ?? [];
  if (route === '') {
    const source = { repoURL: world.repoURL, path: name, targetRevision: 'main' };
    const resources = live.map(([now, then]) => {
      const { apiVersion, kind, metadata } = now ?? then;
      const status = JSON.stringify(now) === JSON.stringify(then) ? 'Synced' : 'OutOfSync';
      return { group: /^(.*)\//.exec(apiVersion)?.[1], kind, namespace: 'shop', name: metadata.name, status };
    });
    const application = {
      metadata: { name },
      spec: { source: { ...source }, destination: { namespace: 'shop' } },
      status: {
        sync: { status: 'OutOfSync', revision: world.head },
        resources,
        history: [{ source, revision: world.runs }],
      },
    };
    world.edit?.(application);
    return [200, application];
  }
  if (route === 'managed-resources') {
    const states = live.map((pair) => pair.map((state) => JSON.stringify(state)));
    return [
      200,
      { items: states.map(([now, then]) => ({ liveState: now, normalizedLiveState: now, predictedLiveState: then })) },
    ];
  }
  if (route !== 'manifests') {
    const message = `Commit ${route.split('/')[1].slice(0, 4)}\n\nIts body.`;
    return [200, { author: 'shop-team <shop@example.com>', date: '2030-01-01T11:00:00Z', message }];
  }
  try {
    const manifests = world.render(name, url.searchParams.get('revision') ?? world.head);
    return [200, { manifests: manifests.map((each) => JSON.stringify(each)) }];
  } catch (error) {
    return [500, { code: 2, message: error.message }];
  }
}
