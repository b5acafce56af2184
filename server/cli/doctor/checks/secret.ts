import { SECRET_HEADER } from '../../../api/routes/caller';
import { flawOfSecret } from '../../serve/secret';
import { fault, warning, type Check, type Remark } from './check';
import { ARGOCD_SECRET, CONFIG_KEY, referenceIn } from './extension-config';
import { hasGotThrough, known, Unread, type ClusterFacts, type Facts } from './facts';
import { configure, extensionConfigOf } from './proxy';
import { restartServer } from './fixes';
import { backendOf, backendSettings, secretKeyAt, type SecretKey } from './workloads';

const PART_OF = 'app.kubernetes.io/part-of';

export const SECRET: Check = {
  name: 'secret',
  rules: [mounted, sent, equal],
  passed: () => 'argocd-cm refers to the secret that the backend expects, and Argo CD can read it.',
};

type Wiring = Pick<ClusterFacts, 'namespace' | 'deployments' | 'configMaps'>;

/** Undefined if the file comes from elsewhere, such as a CSI driver. */
export function expectedKey(facts: Wiring): SecretKey | undefined {
  const { proxySecretFile } = backendSettings(facts);
  return proxySecretFile ? secretKeyAt(backendOf(facts), proxySecretFile) : undefined;
}

export function sentKeys(facts: Wiring): SecretKey[] {
  return extensionConfigOf(facts).services.flatMap(({ header = '' }) => referenceIn(header) ?? []);
}

/** Both sides trim it. */
function valueOf({ secrets }: Facts, { name, key }: SecretKey): string | undefined {
  const data = known(secrets.get(name))?.data ?? {};
  return Object.hasOwn(data, key)
    ? Buffer.from(data[key] ?? '', 'base64')
        .toString()
        .trim()
    : undefined;
}

function referTo(facts: Facts): string {
  const expected = expectedKey(facts);
  return configure(facts, expected && `$${expected.name}:${expected.key}`);
}

function* mounted(facts: Facts): Iterable<Remark> {
  const expected = expectedKey(facts);
  if (!expected && hasGotThrough(facts)) return;
  if (!expected)
    throw new Unread("The backend's secret file is no key of a mounted Secret, so only a request can try it.");
  const { name, key } = expected;
  const kubectl = `kubectl -n ${facts.namespace}`;
  const value = valueOf(facts, expected);
  const flaw = value === undefined ? 'is missing.' : flawOfSecret(value);
  if (!known(facts.secrets.get(name))) {
    const create = `openssl rand -hex 32 | ${kubectl} create secret generic ${name} --from-file=${key}=/dev/stdin`;
    yield fault(
      `There is no Secret ${name}, so the backend cannot start.`,
      ['Make it:', create, `${kubectl} label secret ${name} ${PART_OF}=argocd`, restartServer(facts)].join('\n'),
    );
  } else if (flaw) {
    const patch = `printf '{"stringData":{"${key}":"%s"}}' "$(openssl rand -hex 32)" | ${kubectl} patch secret ${name} --patch-file /dev/stdin`;
    yield fault(
      `The key ${key} of the Secret ${name} ${flaw}`,
      ['Give it a new value:', patch, restartServer(facts)].join('\n'),
    );
  }
}

function* sent(facts: Facts): Iterable<Remark> {
  const { services } = extensionConfigOf(facts);
  if (services.length === 0) throw new Unread(`What Argo CD sends is not known without a valid ${CONFIG_KEY}.`);
  for (const { header } of services) {
    if (header === undefined) yield fault(`${CONFIG_KEY} lacks the header ${SECRET_HEADER}.`, referTo(facts));
    else if (referenceIn(header)) continue;
    else
      yield warning(
        `${CONFIG_KEY} holds the secret itself. Whoever can read argocd-cm can claim to be anyone.`,
        referTo(facts),
      );
  }
  for (const reference of sentKeys(facts)) yield* resolved(facts, reference);
}

function* resolved(facts: Facts, reference: SecretKey): Iterable<Remark> {
  const { name, key } = reference;
  const secret = known(facts.secrets.get(name));
  if (secret && name !== ARGOCD_SECRET && secret.metadata?.labels?.[PART_OF] !== 'argocd') {
    const label = `kubectl -n ${facts.namespace} label --overwrite secret ${name} ${PART_OF}=argocd`;
    yield fault(
      `Argo CD does not read the Secret ${name}, which lacks a label.`,
      `Add it:\n${label}\n${restartServer(facts)}`,
    );
  }
  if (valueOf(facts, reference) !== undefined) return;
  const expected = expectedKey(facts);
  if (name === expected?.name && key === expected.key) return;
  // The key is not quoted: it may be the secret itself, with a "$" before it.
  const lack = secret ? `a key that the Secret ${name} lacks` : `the Secret ${name}, which does not exist`;
  yield fault(`The header ${SECRET_HEADER} in ${CONFIG_KEY} names ${lack}.`, referTo(facts));
}

function* equal(facts: Facts): Iterable<Remark> {
  const key = expectedKey(facts);
  const expected = key && valueOf(facts, key);
  if (!key || !expected) return;
  for (const { header = '' } of extensionConfigOf(facts).services) {
    const reference = referenceIn(header);
    const value = reference ? valueOf(facts, reference) : header || undefined;
    if (value === undefined || value === expected) continue;
    yield fault(
      `Argo CD sends another secret than the key ${key.key} of the Secret ${key.name}, which the backend expects.`,
      referTo(facts),
    );
  }
}
