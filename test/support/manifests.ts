import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';

const SHIPPED = join(__dirname, '../../manifests');

/** The objects in the YAML files of a folder under manifests/. */
export function shippedManifests(folder: string) {
  return readManifests(join(SHIPPED, folder));
}

/** Argo CD's own CRDs when ARGOCD_CRDS names a folder. Otherwise ones that accept anything, with the same subresources. */
export function argocdCrds() {
  const open = [
    openCrd('Application'),
    openCrd('ApplicationSet', { subresources: { status: {} } }),
    openCrd('AppProject'),
  ];
  const folder = process.env.ARGOCD_CRDS;
  if (!folder) return open;
  const real = readManifests(folder);
  return open.map(({ metadata: { name } }) => {
    const crd = real.find((object) => object.metadata?.name === name);
    if (!crd) throw new Error(`ARGOCD_CRDS names ${folder}, which has no CRD ${name}.`);
    return crd;
  });
}

function readManifests(folder: string) {
  return readdirSync(folder)
    .filter((file) => /\.ya?ml$/.test(file) && !file.startsWith('kustomization.'))
    .flatMap((file) => parseAllDocuments(readFileSync(join(folder, file), 'utf8')))
    .map((document) => document.toJS())
    .filter(Boolean);
}

/** A CRD that accepts any field. */
export function openCrd(kind: string, { group = 'argoproj.io', version = 'v1alpha1', subresources = {} } = {}) {
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind, plural },
      versions: [{ name: version, served: true, storage: true, schema, subresources }],
    },
  };
}
