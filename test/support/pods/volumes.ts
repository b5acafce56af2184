import { chmodSync, existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { symlinkSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { ControlPlane } from '../control-plane';
import { asOthers } from './image';

type Files = Record<string, string | Buffer>;

/** What a kubelet reads from the API server for one pod. */
export function podInputs({ must, request }: ControlPlane, pod) {
  const core = `/api/v1/namespaces/${pod.metadata.namespace}`;
  const field = ({ fieldPath }) => fieldPath.split('.').reduce((value, key) => value[key], pod);

  async function dataOf(plural: 'configmaps' | 'secrets', name: string, optional = false): Promise<Files> {
    const { status, body } = await request('GET', `${core}/${plural}/${name}`);
    if (status === 404 && optional) return {};
    if (status !== 200) throw new Error(body.message);
    const entries = Object.entries<string>(body.data ?? {});
    return Object.fromEntries(entries.map(([key, text]) => [key, plural === 'secrets' ? atob(text) : text]));
  }

  async function filesOf({ configMap, secret, downwardAPI, serviceAccountToken }): Promise<Files> {
    if (configMap) return dataOf('configmaps', configMap.name, configMap.optional);
    if (secret) return dataOf('secrets', secret.name ?? secret.secretName, secret.optional);
    if (downwardAPI) return Object.fromEntries(downwardAPI.items.map(({ path, fieldRef }) => [path, field(fieldRef)]));
    const { path, expirationSeconds } = serviceAccountToken;
    const boundObjectRef = { apiVersion: 'v1', kind: 'Pod', name: pod.metadata.name, uid: pod.metadata.uid };
    const tokens = `${core}/serviceaccounts/${pod.spec.serviceAccountName}/token`;
    return { [path]: (await must('POST', tokens, { spec: { expirationSeconds, boundObjectRef } })).status.token };
  }

  return {
    /** Writes each volume into a folder under `parent`, or brings it up to date. Each call gets a new token. */
    async writeVolumes(parent: string): Promise<Record<string, string>> {
      for (const volume of pod.spec.volumes) {
        const folder = join(parent, volume.name);
        mkdirSync(folder, { recursive: true });
        if (volume.emptyDir) continue;
        const files = await Promise.all((volume.projected?.sources ?? [volume]).map(filesOf));
        const { defaultMode } = volume.projected ?? volume.secret ?? volume.configMap;
        swapIn(folder, Object.assign({}, ...files), defaultMode);
      }
      return Object.fromEntries(pod.spec.volumes.map(({ name }) => [name, join(parent, name)]));
    },

    async variablesOf({ env = [] }): Promise<Record<string, string>> {
      const variables = {};
      for (const { name, value = '', valueFrom } of env) {
        const key = valueFrom?.configMapKeyRef;
        if (!key) variables[name] = valueFrom ? field(valueFrom.fieldRef) : value;
        else variables[name] = (await dataOf('configmaps', key.name, key.optional))[key.key];
      }
      return JSON.parse(JSON.stringify(variables));
    },
  };
}

/** As the kubelet does: each file is a link through `..data`, and that link is replaced in one step. */
function swapIn(folder: string, files: Files, mode: number): void {
  const version = mkdtempSync(join(folder, '..version-'));
  chmodSync(version, 0o755);
  for (const [name, content] of Object.entries(files)) {
    writeFileSync(join(version, name), content);
    chmodSync(join(version, name), asOthers(mode));
  }
  symlinkSync(basename(version), join(folder, '..next'));
  renameSync(join(folder, '..next'), join(folder, '..data'));
  for (const name of Object.keys(files)) {
    if (!existsSync(join(folder, name))) symlinkSync(join('..data', name), join(folder, name));
  }
  const kept = [basename(version), '..data', ...Object.keys(files)];
  for (const name of readdirSync(folder)) if (!kept.includes(name)) rmSync(join(folder, name), { recursive: true });
}
