import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { parse, parseAllDocuments, stringify } from 'yaml';
import type { ControlPlane } from './control-plane';
import { eventually } from './eventually';
import { ledgerSet } from './ledger-set';
import { findProgram } from './programs';

const ROOT = join(__dirname, '../..');

export const shippedYaml = (path: string) => parse(readFileSync(join(ROOT, 'manifests', path), 'utf8'));

/** What the component argocd-generators adds to argocd-cm. */
export function generatorsSetting(): Record<string, string> {
  const { path, value } = shippedYaml('components/argocd-generators/argocd-cm.yaml').at(-1);
  return { [path.replace('/data/', '')]: value };
}

const GUIDES = ['docs/install.md', 'docs/kustomize.md', 'docs/operations.md'];

/** The code block of that language in a section of the guides, so that the tests run what users are told to. */
export function fromManual(heading: string, language: 'sh' | 'yaml'): string {
  const sections = GUIDES.flatMap((guide) => readFileSync(join(ROOT, guide), 'utf8').split(/^##+ /m));
  const section = sections.find((text) => text.startsWith(`${heading}\n`)) ?? '';
  const blocks = [...section.matchAll(/^```(\w+)\n(.*?)^```$/gms)].filter((block) => block[1] === language);
  if (blocks.length !== 1) throw new Error(`"${heading}" in the guides has ${blocks.length} ${language} blocks.`);
  return blocks[0][2];
}

/** A user's folder with a copy of the manifests/ of `source`, and a shell in it that knows no cluster but this one. */
export function checkout(parent: string, kubeconfig: string, variables: Record<string, string>, source = ROOT) {
  const kubectl = findProgram('kubectl', { hint: 'conda-forge has it in "kubernetes-client". Put it on PATH.' });
  const folder = mkdtempSync(join(parent, 'checkout-'));
  cpSync(join(source, 'manifests'), join(folder, 'manifests'), { recursive: true, verbatimSymlinks: true });
  const PATH = dirname(kubectl) + delimiter + process.env.PATH;
  const options = { cwd: folder, env: { PATH, HOME: folder, KUBECONFIG: kubeconfig, ...variables } };

  /** Fails at the first command that does, with its standard error. */
  const shell = (script: string) => promisify(execFile)('bash', ['--norc', '-euo', 'pipefail', '-c', script], options);

  function write(path: string, ...documents: object[]) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), documents.map((document) => stringify(document)).join('---\n'));
  }

  return {
    shell,
    write,
    read: (path: string) => parse(readFileSync(join(folder, path), 'utf8')),
    /** Writes a kustomization from parts. Their lists are joined. */
    kustomization(directory: string, ...parts: object[]) {
      const whole = {};
      for (const [key, value] of parts.flatMap((part) => Object.entries(part))) {
        whole[key] = Array.isArray(value) ? [...(whole[key] ?? []), ...value] : value;
      }
      write(`${directory}/kustomization.yaml`, whole);
    },
    async render(directory: string) {
      return parseAllDocuments((await shell(`kubectl kustomize ${directory}`)).stdout).map((object) => object.toJS());
    },
  };
}

/** The objects of Argo CD that wiring touches, as a user has them who has a policy and another extension. */
export function argocdStandIn({ namespace = undefined as string | undefined, rbac = {} } = {}) {
  const configMap = (name: string, data?: object) => ({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name, namespace },
    data,
  });
  const labels = { 'app.kubernetes.io/name': 'argocd-server' };
  const securityContext = {
    runAsNonRoot: true,
    allowPrivilegeEscalation: false,
    capabilities: { drop: ['ALL'] },
    seccompProfile: { type: 'RuntimeDefault' },
  };
  const volumeMounts = [{ name: 'extensions', mountPath: '/tmp/extensions' }];
  const container = (name: string) => ({ name, image: `example.com/${name}:1`, securityContext, volumeMounts });
  const spec = {
    initContainers: [container('other-extension')],
    containers: [container('argocd-server')],
    volumes: [{ name: 'extensions', emptyDir: {} }],
  };
  return [
    configMap('argocd-cmd-params-cm'),
    configMap('argocd-cm', { 'extension.config.other': 'services: [{url: "http://other"}]' }),
    configMap('argocd-rbac-cm', { 'policy.csv': 'g, release-team, role:admin\n', ...rbac }),
    {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata: { name: 'argocd-server', namespace },
      spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
    },
  ];
}

const ADMISSION = '/apis/admissionregistration.k8s.io';

/** The admission policies as Kustomize builds them for this API server, which serves the mutating one as v1beta1. */
async function admissionPolicies(plane: ControlPlane) {
  const user = checkout(plane.folder, plane.adminKubeconfig(), {});
  const components = ['../manifests/components/auto-sync-beta'];
  user.kustomization('overlay', { resources: ['../manifests'], components });
  return (await user.render('overlay')).filter(({ kind }) => kind.includes('AdmissionPolicy'));
}

/** Installs the validating policy alone or with the mutating one, and waits until that is in force in `argocd`. */
export async function installPolicies(plane: ControlPlane, which: 'validating' | 'both') {
  for (const policy of await admissionPolicies(plane)) {
    const plural = `${policy.kind.toLowerCase().replace(/y$/, 'ie')}s`;
    const path = `${ADMISSION}/${policy.apiVersion.split('/')[1]}/${plural}`;
    if (which === 'validating' && policy.kind.startsWith('Mutating')) await plane.must('DELETE', path);
    else if ((await plane.request('GET', `${path}/argocd-waves`)).status === 404)
      await plane.must('POST', path, policy);
  }
  await untilPoliciesAnswer(plane, which === 'both' ? 201 : 422);
}

/** The API server takes a moment to load a policy. */
export async function untilPoliciesAnswer(plane: ControlPlane, status: 201 | 422, namespace = 'argocd') {
  const path = `/apis/argoproj.io/v1alpha1/namespaces/${namespace}/applicationsets?dryRun=All`;
  await eventually('the admission policies to be in force', async () => {
    const { status: given, body } = await plane.request('POST', path, ledgerSet({ name: 'probe', namespace }));
    if (given !== status) throw new Error(`${given} ${body.message}`);
    return status === 422 || body.spec.template.spec.syncPolicy.automated.enabled === false;
  });
}
