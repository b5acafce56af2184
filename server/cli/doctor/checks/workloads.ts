import { posix } from 'node:path';
import type { V1Container, V1Deployment } from '@kubernetes/client-node';
import { readSettings, serveOptions, type ServeSettings } from '../../serve/settings';
import { configMapData, known, NAME, Unread, type ConfigMaps, type Facts } from './facts';

type Deployments = Pick<Facts, 'deployments' | 'namespace'>;

export interface Workload {
  deployment: V1Deployment;
  container: V1Container;
}

export function findBackend({ deployments }: Deployments): Workload | undefined {
  const deployment = known(deployments).find(({ metadata }) => metadata?.name === NAME);
  return deployment && workloadOf(deployment, NAME);
}

export function backendOf(facts: Deployments): Workload {
  return findBackend(facts) ?? known<Workload>(new Unread("This needs the backend's Deployment."));
}

/** The chart and the operator each name it after the release, and all three ways label it alike. */
export function findServer({ deployments }: Deployments): Workload | undefined {
  const deployment = known(deployments).find(({ metadata }) => {
    const labels = metadata?.labels ?? {};
    const [partOf, component] = [labels['app.kubernetes.io/part-of'], labels['app.kubernetes.io/component']];
    return metadata?.name === 'argocd-server' || (partOf === 'argocd' && component === 'server');
  });
  return deployment && workloadOf(deployment, 'argocd-server', 'server');
}

export function noServer({ namespace }: Deployments): Unread {
  return new Unread(
    `There is no Deployment of argocd-server in the namespace ${namespace}.`,
    "Give Argo CD's namespace with --namespace, or log in, so that argocd-server itself can be asked.",
  );
}

/** A sidecar may come first. */
function workloadOf(deployment: V1Deployment, ...names: string[]): Workload | undefined {
  const containers = deployment.spec?.template.spec?.containers ?? [];
  const container = containers.find(({ name }) => names.includes(name)) ?? containers[0];
  return container && { deployment, container };
}

export function configMapsOf({ container: { env = [], envFrom = [] } }: Workload): string[] {
  return [
    ...env.flatMap(({ valueFrom }) => valueFrom?.configMapKeyRef?.name ?? []),
    ...envFrom.flatMap(({ configMapRef }) => configMapRef?.name ?? []),
  ];
}

/** The value of a flag, else of its variable, as a new pod would get it. A flag alone means "true". */
export function settingOf(facts: ConfigMaps, workload: Workload, flag: string, variable: string): string | undefined {
  const words = [...(workload.container.command ?? []), ...(workload.container.args ?? [])];
  const place = words.findLastIndex((word) => word === flag || word.startsWith(`${flag}=`));
  const [word, next] = [words[place], words[place + 1]];
  if (word === undefined) return variableOf(facts, workload, variable);
  const value =
    word !== flag ? word.slice(flag.length + 1) : next === undefined || next.startsWith('-') ? 'true' : next;
  return value.replace(/\$\((\w+)\)/g, (written, name: string) => variableOf(facts, workload, name) ?? written);
}

function variableOf(facts: ConfigMaps, { deployment, container }: Workload, variable: string): string | undefined {
  const entries = (container.env ?? []).filter(({ name }) => name === variable);
  for (const { value = '', valueFrom } of entries.toReversed()) {
    if (!valueFrom) return value;
    const { configMapKeyRef: reference, fieldRef } = valueFrom;
    // Any other field is not known before there is a pod, and a word stands for its name or its address.
    if (fieldRef) return fieldRef.fieldPath === 'metadata.namespace' ? deployment.metadata?.namespace : 'pod';
    if (!reference) throw new Unread(`${variable} of ${container.name} comes from neither a value nor a ConfigMap.`);
    const found = configMapData(facts, reference.name ?? '')?.[reference.key];
    if (found !== undefined) return found;
  }
  return (container.envFrom ?? [])
    .filter(({ prefix = '' }) => variable.startsWith(prefix))
    .map(({ prefix = '', configMapRef }) =>
      configMapRef?.name ? configMapData(facts, configMapRef.name)?.[variable.slice(prefix.length)] : undefined,
    )
    .findLast((value) => value !== undefined);
}

/** Read by the backend's own code, so the two agree on what is valid. */
export function backendSettings(facts: Deployments & ConfigMaps): ServeSettings {
  const backend = backendOf(facts);
  const flags = serveOptions().map((option): [string, string | undefined] => [
    option.attributeName(),
    settingOf(facts, backend, option.long ?? '', option.envVar ?? ''),
  ]);
  return readSettings(Object.fromEntries(flags), facts.namespace);
}

export interface SecretKey {
  name: string;
  key: string;
}

/** The key of a Secret that the container sees as this file, if it is one. */
export function secretKeyAt({ deployment, container }: Workload, file: string): SecretKey | undefined {
  const mount = (container.volumeMounts ?? [])
    .filter(({ mountPath }) => !posix.relative(mountPath, file).startsWith('..'))
    .toSorted((a, b) => b.mountPath.length - a.mountPath.length)[0];
  const volume = deployment.spec?.template.spec?.volumes?.find(({ name }) => name === mount?.name);
  if (!mount || !volume?.secret?.secretName) return undefined;
  const path = posix.join(mount.subPath ?? '', posix.relative(mount.mountPath, file));
  const { secretName: name, items } = volume.secret;
  const key = items ? items.find((item) => item.path === path)?.key : path;
  return key === undefined ? undefined : { name, key };
}
