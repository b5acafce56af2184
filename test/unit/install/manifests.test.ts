import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command } from 'commander';
import { version } from '../../../package.json';
import { readSettings, serveOptions } from '../../../server/cli/serve/settings';
import { Metrics } from '../../../server/telemetry/metrics';
import { generatorsSetting, shippedYaml } from '../../support/install';
import { shippedManifests } from '../../support/manifests';

const { selector, template } = shippedYaml('backend/deployment.yaml').spec;
const [container] = template.spec.containers;
const wiring = shippedYaml('components/argocd/argocd-server.yaml').spec.template.spec;
const wiredData = (name) => shippedYaml(`components/argocd/${name}.yaml`).data;
const portNamed = (wanted) => container.ports.find(({ name }) => name === wanted).containerPort;

describe('the Deployment', () => {
  const added = ['other-namespaces', 'cluster-secrets', 'endpoints'].flatMap(
    (component) => shippedYaml(`components/${component}/deployment.yaml`).spec.template.spec.containers[0].env,
  );

  test('sets only variables that serve knows', () => {
    const names = [...container.env, ...added].map(({ name }) => name);
    expect(serveOptions().map(({ envVar }) => envVar)).toEqual(expect.arrayContaining(names));
  });

  test("gives serve all that it needs, and declares the ports that it opens on the pod's address", () => {
    const variables = container.env.map(({ name, value, valueFrom }) => [
      name,
      value ?? { 'status.podIP': '192.0.2.7' }[valueFrom.fieldRef.fieldPath],
    ]);
    const command = new Command();
    for (const option of serveOptions()) command.addOption(option);
    const environment = jest.replaceProperty(process, 'env', Object.fromEntries(variables));
    command.parse([], { from: 'user' });
    environment.restore();
    expect(readSettings(command.opts(), 'gitops')).toMatchObject({
      problems: [],
      reach: { argocdNamespace: 'gitops', namespaces: ['gitops'] },
      address: '0.0.0.0',
      advertisedHost: '192.0.2.7',
      port: portNamed('api'),
      metricsPort: portNamed('metrics'),
    });
  });

  test('leaves user and group to the platform', () => {
    expect(JSON.stringify([template.spec, wiring])).not.toMatch(/runAsUser|runAsGroup|fsGroup/);
  });

  test("names the image of this version, as argocd-server's init container does", () => {
    expect([container.image, wiring.initContainers[0].image]).toEqual(Array(2).fill(`argocd-waves:${version}`));
  });

  test('is what the Service, the NetworkPolicy and the PodDisruptionBudget select', () => {
    expect(shippedYaml('backend/service.yaml').spec.selector).toEqual(template.metadata.labels);
    expect(shippedYaml('backend/network-policy.yaml').spec.podSelector).toEqual(selector);
    expect(shippedYaml('backend/pod-disruption-budget.yaml').spec.selector).toEqual(selector);
  });
});

test("the NetworkPolicy opens the API to Argo CD's server and the replicas alone", () => {
  const { ingress } = shippedYaml('backend/network-policy.yaml').spec;
  const values = [template.metadata.labels['app.kubernetes.io/name'], 'argocd-server', 'openshift-gitops-server'];
  expect(ingress.map(({ ports }) => ports)).toEqual([[{ port: portNamed('api') }], [{ port: portNamed('metrics') }]]);
  expect(ingress[0].from).toEqual([
    { podSelector: { matchExpressions: [{ key: 'app.kubernetes.io/name', operator: 'In', values }] } },
  ]);
});

test('the NetworkPolicy lets the backend reach any endpoint', () => {
  expect(shippedYaml('backend/network-policy.yaml').spec.policyTypes).toEqual(['Ingress']);
});

test("the ClusterRole for other namespaces is the Role without what only Argo CD's namespace needs", () => {
  const isForHome = ({ resources }) => ['appprojects', 'configmaps', 'leases'].includes(resources.join());
  expect(shippedYaml('components/other-namespaces/cluster-role.yaml').rules).toEqual(
    shippedYaml('rbac/role.yaml').rules.filter((rule) => !isForHome(rule)),
  );
});

test('the init container copies the built tab from the image into the volume that argocd-server reads', () => {
  const read = (file) => readFileSync(join(__dirname, '../../..', file), 'utf8');
  const [, installed] = /^COPY --from=build \S+\/dist\/ (\S+)$/m.exec(read('Dockerfile'));
  const [, built] = /'(extension\/extension.*\.js)'/.exec(read('webpack.config.js'));
  const [{ command, volumeMounts }] = wiring.initContainers;
  expect(command).toEqual(['cp', installed + built, `${volumeMounts[0].mountPath}/`]);
  expect(wiring.containers[0].volumeMounts).toMatchObject([
    { name: volumeMounts[0].name, mountPath: expect.stringMatching('^/tmp/extensions/.') },
  ]);
});

describe('the examples wire Argo CD as the component does', () => {
  const { initContainers, volumes, containers } = wiring;
  const server = { initContainers, volumes, volumeMounts: containers[0].volumeMounts };
  const settings = { ...wiredData('argocd-cm'), ...generatorsSetting() };

  test('for the chart', () => {
    expect(shippedYaml('examples/argo-helm-values.yaml')).toEqual({
      configs: {
        params: wiredData('argocd-cmd-params-cm'),
        cm: settings,
        rbac: wiredData('argocd-rbac-cm'),
      },
      server,
    });
  });

  test("for the operator, without a field that would replace the user's policy", () => {
    expect(shippedYaml('examples/openshift-gitops.yaml').spec).toEqual({
      extraConfig: settings,
      server: { ...server, env: [{ name: 'ARGOCD_SERVER_ENABLE_PROXY_EXTENSION', value: 'true' }] },
    });
  });
});

test('the alerts name only metrics that the backend exports, and labels that those have', async () => {
  const metrics = new Metrics();
  metrics.countKubernetesRequest('GET', 200);
  metrics.countHttpRequest('GET', 200);
  metrics.expectEndpoints(['qa']);
  const sets = [
    {
      namespace: 'argocd',
      name: 'shop',
      lane: 'web',
      phase: 'Running' as const,
      code: 'Syncing',
      since: 0,
      open: 1,
      stops: { paused: 1, held: 1, pausedWaves: 1, pinnedWaves: 1 },
      undelivered: new Map([['qa', 1]]),
    },
  ];
  const { text } = await metrics.scrape({ isReady: true, isLeading: true, sets });

  const { groups } = shippedYaml('components/monitoring/prometheus-rule.yaml').spec;
  for (const expr of groups.flatMap(({ rules }) => rules).flatMap(({ expr }) => expr.split(/^ *(?:or|and) /m))) {
    const [metric, ...others] = new Set(expr.match(/argocd_\w+/g));
    expect(others).toEqual([]);
    const sample = text.split('\n').find((line) => line.split(/[{ ]/)[0] === metric) ?? '';
    expect(sample).toContain(metric);

    const labelsIn = (selectors) => selectors.match(/\w+(?==~?")/g) ?? [];
    const grouped = /by \((.*?)\)/.exec(expr)[1].split(', ');
    // Prometheus adds the first two.
    expect(['namespace', 'pod', ...labelsIn(sample)]).toEqual(expect.arrayContaining([...labelsIn(expr), ...grouped]));
  }
});

test('the two admission policies decide by the same expressions', () => {
  const [[validating], [mutating]] = [shippedManifests('admission'), shippedManifests('components/auto-sync')];
  const decisionOf = ({ spec: { paramKind, matchConstraints, matchConditions, variables } }) => ({
    paramKind,
    matchConstraints,
    matchConditions,
    variables: variables.slice(0, variables.findIndex(({ name }) => name === 'needsHolding') + 1),
  });
  expect(decisionOf(validating).variables).not.toEqual([]);
  expect(decisionOf(mutating)).toEqual(decisionOf(validating));
});
