import { CLUSTER_SECRET, trimClusterSecret, type ClusterSecret } from '../../argocd/clusters';
import { isMapping } from '../../common/fields';
import { isLabelKey, isLabelValue } from '../../config/parse/selector';
import { nameOf } from '../../config/parse/validate';

export const A_LABEL_VALUE = 'up to 63 letters, digits, "-", "_" and ".", with a letter or a digit at each end';
const FIELDS = ['name', 'server'];
const BASE64 = /^(?:[A-Za-z\d+/]{4})*(?:[A-Za-z\d+/]{2}==|[A-Za-z\d+/]{3}=)?$/;
const OBJECT_NAME = /^[a-z\d.-]{1,253}$/;

/** Makes the error for a fault in the field at a path. */
type Complain = (path: string[], text: string) => Error;

/**
 * A cluster Secret without its credentials; undefined for any other Secret. Nothing here quotes a value, because one
 * wrong indent can put a token into any field.
 */
export function readClusterSecret(secret: Record<string, unknown>, errorAt: Complain): ClusterSecret | undefined {
  const { metadata } = secret;
  if (!isMapping(metadata) || !isMapping(metadata.labels)) return undefined;
  if (metadata.labels[CLUSTER_SECRET.key] !== CLUSTER_SECRET.value) return undefined;

  const [name = '', namespace] = [metadata.name, metadata.namespace].map((each) =>
    typeof each === 'string' && OBJECT_NAME.test(each) ? each : undefined,
  );
  const complain: Complain = (path, text) => errorAt(path, `Secret${name && ` "${name}"`}: ${nameOf(path)} ${text}`);
  if (secret.kind !== 'Secret') throw complain(['kind'], 'is misspelt. Write "Secret".');
  const labels = textsAt(['metadata', 'labels'], metadata.labels, Object.keys(metadata.labels), complain);
  for (const [key, value] of Object.entries(labels)) {
    if (!isLabelKey(key)) throw complain(['metadata', 'labels'], 'has a key that Kubernetes refuses.');
    if (!isLabelValue(value)) throw complain(['metadata', 'labels', key], `must be ${A_LABEL_VALUE}.`);
  }
  const data = textsAt(['data'], secret.data, FIELDS, complain);
  const stringData = textsAt(['stringData'], secret.stringData, FIELDS, complain);
  for (const [field, value] of Object.entries(data)) {
    if (BASE64.test(value.replace(/[\r\n]/g, ''))) continue;
    throw complain(['data', field], 'is not base64. Encode it, or put the plain text under stringData.');
  }

  const trimmed = trimClusterSecret({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name, namespace, labels },
    data,
    stringData,
  });
  if (trimmed.cluster.server !== '') return trimmed;
  const path = [secret.data ? 'data' : 'stringData', 'server'];
  throw complain(path, "is missing. Give it the URL of the cluster's API server.");
}

function textsAt(path: string[], value: unknown, keys: readonly string[], complain: Complain): Record<string, string> {
  if (value === undefined || value === null) return {};
  if (!isMapping(value)) throw complain(path, 'must be a mapping. Check the indentation.');
  return Object.fromEntries(
    keys
      .filter((key) => key in value)
      .map((key) => {
        const text = value[key] ?? '';
        if (typeof text === 'string' || typeof text === 'boolean') return [key, String(text)];
        throw complain([...path, key], 'must be text. Check the indentation.');
      }),
  );
}
