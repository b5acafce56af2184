import { RESOURCES } from '../../../server/cluster/cluster';
import { PERMISSIONS } from '../../../server/cluster/kubernetes/requirements';
import { shippedManifests } from '../../support/manifests';

test('the shipped Role grants exactly what serve checks for', () => {
  const { rules } = shippedManifests('rbac').find(({ kind }) => kind === 'Role');
  const granted = rules.flatMap(({ apiGroups, resources, verbs }) =>
    apiGroups.flatMap((group) => resources.flatMap((plural) => verbs.map((verb) => `${verb} ${plural}.${group}`))),
  );
  const checked = Object.entries(PERMISSIONS).flatMap(([kind, verbs]) =>
    verbs.map((verb) => `${verb} ${RESOURCES[kind].plural}.${RESOURCES[kind].apiVersion.split('/')[0]}`),
  );
  expect(granted.sort()).toEqual(checked.sort());
});
