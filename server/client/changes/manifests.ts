/** Kubernetes resources, as far as they are worth comparing. */
import { isMapping, objectIn } from '../../contract/json';
import type { Fields } from './yaml-lines';

export interface ResourceName {
  group?: string;
  kind?: string;
  namespace?: string;
  name?: string;
}

export interface Manifest {
  kind: string;
  name: string;
  /** Absent for the destination's. */
  namespace?: string;
  isSecret: boolean;
  isHook: boolean;
  body: Fields;
  /** Of a live resource: what kubectl last applied. */
  applied?: object;
}

/** By `keyOf`. */
export type Manifests = Map<string, Manifest>;

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
const TRACKING = 'argocd.argoproj.io/tracking-id';
const HOOKS = ['argocd.argoproj.io/hook', 'helm.sh/hook'];
const OF_THE_SERVER = ['managedFields', 'resourceVersion', 'uid', 'generation', 'creationTimestamp'];
const MASK = '++++++++';

/** A rendered manifest often leaves its namespace to the destination, and a live one never does. */
export function keyOf({ group = '', kind, namespace, name }: ResourceName, destination: string | undefined): string {
  return [group, kind, namespace === destination ? '' : namespace, name].join('/');
}

/** `texts` are JSON, as Argo CD serves them. It writes `null` for a resource that is absent. */
export function manifestsIn(texts: readonly (string | undefined)[], destination: string | undefined): Manifests {
  const manifests: Manifests = new Map();
  for (const object of texts.map((text = '') => objectIn(text)).filter(isMapping)) {
    const metadata = fieldsOf(object.metadata);
    const annotations = fieldsOf(metadata.annotations);
    const group = /^(.*)\//.exec(textOf(object.apiVersion))?.[1];
    const [kind, name] = [textOf(object.kind), textOf(metadata.name) || textOf(metadata.generateName)];
    const namespace = (metadata.namespace === destination ? '' : textOf(metadata.namespace)) || undefined;
    const isSecret = kind === 'Secret' && !group;
    const own = without(annotations, [LAST_APPLIED, TRACKING]);
    const body: Fields = {
      ...without(object, ['status']),
      metadata: {
        ...without(metadata, OF_THE_SERVER),
        namespace,
        annotations: Object.keys(own).length > 0 ? own : undefined,
      },
      ...(isSecret && { data: masked(object.data), stringData: masked(object.stringData) }),
    };
    const key = keyOf({ group, kind, namespace, name }, destination);
    // Several hooks may share a `generateName`.
    let unique = key;
    while (!metadata.name && manifests.has(unique)) unique += '+';
    const isHook = HOOKS.some((hook) => hook in annotations);
    manifests.set(unique, {
      kind,
      name,
      namespace,
      isSecret,
      isHook,
      body,
      applied: objectIn(textOf(annotations[LAST_APPLIED])),
    });
  }
  return manifests;
}

export function only(manifests: Manifests, isKept: (manifest: Manifest, key: string) => boolean): Manifests {
  return new Map([...manifests].filter(([key, manifest]) => isKept(manifest, key)));
}

/**
 * The live resources without the defaults and whatever else the cluster has added: only the fields that the target has,
 * or that were last applied. A Secret's masks come from two answers, and so say nothing of whether a value differs.
 */
export function comparableWith(live: Manifests, target: Manifests): Manifests {
  return new Map(
    [...live].map(([key, manifest]) => {
      const body = fieldsOf(restricted(manifest.body, target.get(key)?.body, manifest.applied));
      return [key, { ...manifest, body: manifest.isSecret ? { ...body, data: masked(body.data, () => false) } : body }];
    }),
  );
}

function restricted(live: unknown, wanted: unknown, applied: unknown): unknown {
  if (Array.isArray(live)) {
    return live.map((item: unknown, index) => {
      const { name } = fieldsOf(item);
      const twinIn = (list: unknown): unknown =>
        Array.isArray(list)
          ? list.find((each, place) => (name ? fieldsOf(each).name === name : place === index))
          : undefined;
      return restricted(item, twinIn(wanted), twinIn(applied));
    });
  }
  if (!isMapping(live) || (!isMapping(wanted) && !isMapping(applied))) return live;
  const entries = Object.entries(live).flatMap(([key, value]) => {
    const [isWanted, wasApplied] = [wanted, applied].map((shape) => fieldsOf(shape)[key] !== undefined);
    const kept = restricted(value, fieldsOf(wanted)[key], fieldsOf(applied)[key]);
    const isEmptied = isMapping(kept) && Object.keys(kept).length === 0;
    return isWanted || (wasApplied && !isEmptied) ? [[key, kept] as const] : [];
  });
  return Object.fromEntries(entries);
}

/** Argo CD masks a Secret's values with pluses, more of them where they differ. Should it miss one, that is not shown either. */
function masked(data: unknown, isMask = (value: string) => /^\+{8,}$/.test(value)): Fields | undefined {
  if (!data) return undefined;
  return Object.fromEntries(
    Object.entries(fieldsOf(data)).map(([key, value]) => [key, isMask(textOf(value)) ? value : MASK]),
  );
}

function without(fields: Fields, keys: string[]): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([key]) => !keys.includes(key)));
}

function fieldsOf(value: unknown): Fields {
  return isMapping(value) ? value : {};
}

function textOf(value: unknown): string {
  return typeof value === 'string' ? value : '';
}
