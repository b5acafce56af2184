import { createHash } from 'node:crypto';
import { stringify } from 'yaml';
import type { ApplicationSet } from '../../../server/argocd/objects';
import { POLICY_ANNOTATION, SYNCSET_ANNOTATION } from '../../../server/config/config';
import { DESTINATION } from '../../support/fleet-manifest';

export const NAMESPACE = 'argocd';

const REGIONS = ['us-east-1', 'us-west-2', 'eu-west-1', 'eu-central-1', 'ap-south-1', 'ap-northeast-1', 'sa-east-1'];

/** One set, with a repository of its own that has a directory for each Application. */
export interface Fleet {
  name: string;
  repoURL: string;
  waves: string[][];
}

/** Names such as `checkout-tenant-3f9a1c07be-eu-west-1-ring2`, which compress no better than real ones. */
export function fleetOf(name: string, waveSizes: number[]): Fleet {
  const member = (wave: number, index: number) => {
    const hash = createHash('sha1').update(`${name} ${wave} ${index}`).digest();
    return `${name}-tenant-${hash.toString('hex', 0, 5)}-${REGIONS[hash[5] % REGIONS.length]}-ring${wave}`;
  };
  const waves = waveSizes.map((length, wave) => Array.from({ length }, (_, index) => member(wave, index)));
  return { name, repoURL: `https://git.example.com/platform/${name}.git`, waves };
}

/** Three waves, of 1%, 9% and 90%. */
export function largeFleet(size: number) {
  const [first, second] = [Math.ceil(size * 0.01), Math.ceil(size * 0.09)];
  return fleetOf('checkout', [first, second, size - first - second]);
}

export function manifestOf({ name, repoURL, waves }: Fleet): ApplicationSet {
  const rules = waves.map((_, wave) => ({ matches: `.*-ring${wave}`, weight: wave + 1 }));
  return {
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'ApplicationSet',
    metadata: { namespace: NAMESPACE, name, annotations: { [SYNCSET_ANNOTATION]: stringify(rules) } },
    spec: {
      generators: [{ git: { repoURL, revision: 'main', directories: [{ path: '*' }] } }],
      template: {
        metadata: { name: '{{path.basename}}' },
        spec: {
          project: 'default',
          source: { repoURL, path: '{{path}}', targetRevision: 'main' },
          destination: { ...DESTINATION, namespace: '{{path.basename}}' },
        },
      },
    },
  };
}

/** The merge patch that gives a set this policy. */
export function policyPatch(policy: object) {
  return { metadata: { annotations: { [POLICY_ANNOTATION]: stringify(policy) } } };
}
