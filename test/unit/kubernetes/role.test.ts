import { PERMISSIONS, resourceNames, SECRET_PERMISSIONS } from '../../../server/cli/serve/requirements';
import { RESOURCES } from '../../../server/kube/cluster';
import { shippedYaml } from '../../support/install';
import { shippedManifests } from '../../support/manifests';

test('the shipped Role grants exactly what serve checks for', () => {
  const { rules } = shippedManifests('rbac').find(({ kind }) => kind === 'Role');
  const granted = rules.flatMap(({ apiGroups, resources, verbs, resourceNames: names = 'any' }) =>
    apiGroups.flatMap((group) =>
      resources.flatMap((plural) => verbs.map((verb) => `${verb} ${plural}.${group} ${names}`)),
    ),
  );
  const checked = Object.entries(PERMISSIONS).flatMap(([kind, verbs]) => {
    const { plural, apiVersion } = RESOURCES[kind];
    const group = apiVersion.split('/').at(-2) ?? '';
    return verbs.map((verb) => `${verb} ${plural}.${group} ${resourceNames(kind, verb) ?? 'any'}`);
  });
  expect(granted.sort()).toEqual(checked.sort());
  expect(granted.join()).not.toMatch(/secrets|\*/);
});

test('the component for cluster Secrets grants exactly what serve checks for', () => {
  expect(shippedYaml('components/cluster-secrets/role.yaml').rules).toEqual([
    { apiGroups: [''], resources: ['secrets'], verbs: SECRET_PERMISSIONS },
  ]);
});
