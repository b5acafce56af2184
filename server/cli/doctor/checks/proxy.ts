import type { V1Service } from '@kubernetes/client-node';
import { SECRET_HEADER } from '../../../api/routes/caller';
import { SETTINGS_CONFIG_MAP } from '../../../argocd/project/global-projects';
import { labelOf, testFor } from '../../../config/labels';
import { fault, warning, type Check, type Remark } from './check';
import { CONFIG_KEY, readExtensionConfig, type ExtensionConfig } from './extension-config';
import {
  configMapData,
  hasGotThrough,
  ifKnown,
  known,
  NAME,
  Unread,
  type ConfigMaps,
  type Facts,
  type Selector,
} from './facts';
import { reinstall, restartServer, setInArgocd } from './fixes';
import { backendOf, backendSettings, findServer, noServer, settingOf, type Workload } from './workloads';

const PROXY_VARIABLE = 'ARGOCD_SERVER_ENABLE_PROXY_EXTENSION';

export const PROXY: Check = {
  name: 'proxy',
  rules: [turnedOn, authenticated, configured, routed, admitted],
  passed: () => "Argo CD's extension proxy is on, and leads to the backend.",
};

export function extensionConfigOf(facts: ConfigMaps): ExtensionConfig {
  return readExtensionConfig(configMapData(facts, SETTINGS_CONFIG_MAP) ?? {});
}

export function configure(facts: Facts, reference = `$${NAME}:proxy-secret`): string {
  const config = `services:\n  - url: http://${NAME}:8090\n    headers:\n      - name: ${SECRET_HEADER}\n        value: ${reference}\n`;
  return setInArgocd(facts, 'argocd-cm', { [CONFIG_KEY]: config }, { extraConfig: { [CONFIG_KEY]: config } });
}

function isOn(facts: Facts, server: Workload, flag: string, variable: string): boolean {
  return /^true$/i.test(settingOf(facts, server, flag, variable) ?? '');
}

/** argocd-server reads the setting when it starts, so what it is set to and what it does can differ. */
function* turnedOn(facts: Facts): Iterable<Remark> {
  const runs = ifKnown(facts.isProxyOn);
  const server = ifKnown(facts.deployments) && findServer(facts);
  const isSet = server && isOn(facts, server, '--enable-proxy-extension', PROXY_VARIABLE);
  const forOperator = { server: { env: [{ name: PROXY_VARIABLE, value: 'true' }] } };
  const set = setInArgocd(facts, 'argocd-cmd-params-cm', { 'server.enable.proxy.extension': 'true' }, forOperator);
  if (runs === undefined && isSet === undefined)
    throw facts.deployments instanceof Unread ? facts.deployments : noServer(facts);
  if (!runs && !isSet) {
    yield fault("Argo CD's extension proxy is off.", `argocd-server must restart after this change. ${set}`);
  } else if (runs === false) {
    yield fault(
      'argocd-server has not restarted since its extension proxy was turned on.',
      `Restart it:\n${restartServer(facts)}`,
    );
  } else if (isSet === false) {
    yield warning('The extension proxy is on, but will be off when argocd-server restarts.', set);
  }
}

function* authenticated(facts: Facts): Iterable<Remark> {
  const server = findServer(facts);
  if (!server && !hasGotThrough(facts)) throw noServer(facts);
  if (!server || !isOn(facts, server, '--disable-auth', 'ARGOCD_SERVER_DISABLE_AUTH')) return;
  yield fault(
    'argocd-server runs without authentication, so the backend cannot tell who is asking.',
    'Remove --disable-auth, or server.disable.auth from argocd-cmd-params-cm, and restart argocd-server.',
  );
}

function* configured(facts: Facts): Iterable<Remark> {
  if (!configMapData(facts, SETTINGS_CONFIG_MAP)) {
    yield fault(
      `There is no ConfigMap ${SETTINGS_CONFIG_MAP} in the namespace ${facts.namespace}.`,
      "Give Argo CD's namespace with --namespace.",
    );
    return;
  }
  const { invalid, services } = extensionConfigOf(facts);
  for (const cause of invalid) {
    yield fault(
      `In ${SETTINGS_CONFIG_MAP}, ${cause}. Argo CD then takes in no change to any extension, and has none after a restart.`,
      cause.includes(CONFIG_KEY) ? configure(facts) : 'Correct or remove it.',
    );
  }
  if (services.length === 0 && !invalid.some((cause) => cause.includes(CONFIG_KEY))) {
    yield fault(`${SETTINGS_CONFIG_MAP} does not say where the backend is.`, configure(facts));
  }
}

/** The URL is never quoted, since it may hold a password. */
function* routed(facts: Facts): Iterable<Remark> {
  if (hasGotThrough(facts)) return;
  const subject = `The url in ${CONFIG_KEY}`;
  for (const { url } of extensionConfigOf(facts).services) {
    const address = /^https?:\/\//.test(url) && URL.canParse(url) ? new URL(url) : undefined;
    if (!address && !url.startsWith('$')) {
      yield fault(`${subject} is not an http:// URL.`, configure(facts));
      continue;
    }
    const [, name, namespace = facts.namespace] =
      /^([a-z][a-z0-9-]*)(?:\.([a-z0-9-]+)(?:\.svc(?:\..*)?)?)?$/.exec(address?.hostname ?? '') ?? [];
    if (!address || !name || name === 'localhost' || namespace !== facts.namespace) {
      throw new Unread(
        `${subject} names no Service of the namespace ${facts.namespace}, so only a request can try it.`,
      );
    }
    const service = known(facts.services).find(({ metadata }) => metadata?.name === name);
    const flaw = service ? flawOf(facts, service, address) : 'does not exist';
    if (!flaw) continue;
    yield fault(
      `${subject} names the Service ${name}, which ${flaw}.`,
      !service && name === NAME ? reinstall(facts) : configure(facts),
    );
  }
}

function flawOf(facts: Facts, { spec }: V1Service, { protocol, port }: URL): string | undefined {
  const { deployment, container } = backendOf(facts);
  if (!spec?.selector || !selects({ matchLabels: spec.selector }, deployment.spec?.template.metadata?.labels)) {
    return "does not select the backend's pods";
  }
  if (protocol !== 'http:') return 'does not speak TLS';
  const number = Number(port || 80);
  const { targetPort } = spec.ports?.find((each) => each.port === number) ?? {};
  const target = container.ports?.find(({ name }) => name === targetPort)?.containerPort ?? targetPort;
  return target === backendSettings(facts).port ? undefined : `does not have the backend's API on port ${number}`;
}

/** Only a warning: another NetworkPolicy may admit it, or the network may enforce none. */
function* admitted(facts: Facts): Iterable<Remark> {
  if (hasGotThrough(facts)) return;
  const [policy, server] = [known(facts.networkPolicy), findServer(facts)];
  if (!policy || !server) return;
  const labels = server.deployment.spec?.template.metadata?.labels;
  const selectors = (policy.spec?.ingress ?? []).flatMap(({ from = [] }) =>
    from.flatMap(({ podSelector }) => podSelector ?? []),
  );
  if (selectors.length === 0 || selectors.some((selector) => selects(selector, labels))) return;
  yield warning(
    `The NetworkPolicy ${NAME} does not admit the pods of argocd-server.`,
    `Add their app.kubernetes.io/name to it, which is ${labels?.['app.kubernetes.io/name'] ?? 'not set'}.`,
  );
}

function selects({ matchLabels = {}, matchExpressions = [] }: Selector, labels: Record<string, string> = {}): boolean {
  return (
    Object.entries(matchLabels).every(([key, value]) => labelOf(labels, key) === value) &&
    matchExpressions.every(({ key, operator, values = [] }) => testFor({ key, operator, values })(labelOf(labels, key)))
  );
}
