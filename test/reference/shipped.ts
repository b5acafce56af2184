import { digestOf, fieldsOf } from '../../server/cli/doctor/checks/shape';
import { generatorsSetting } from '../support/install';
import { shippedManifests } from '../support/manifests';

/** What `doctor` knows of manifests/, which the program does not have beside it. */
export function shippedJson(): string {
  const policy = (folder: string) => shippedManifests(folder).find(({ kind }) => kind.endsWith('AdmissionPolicy'));
  const shipped = {
    crds: Object.fromEntries(shippedManifests('crds').map((crd) => [crd.metadata.name, fieldsOf(crd).join(' ')])),
    validating: digestOf(policy('admission')),
    mutating: digestOf(policy('components/auto-sync')),
    ignoreDifferences: generatorsSetting(),
  };
  return `${JSON.stringify(shipped, undefined, 2)}\n`;
}
