import { listed } from '../../../common/text';
import { fault, type Check, type Remark } from './check';
import { known, type Facts } from './facts';
import { reinstall } from './fixes';
import { fieldsOf } from './shape';
import shipped from './shipped.json';

export const CRD_NAMES = Object.keys(shipped.crds);

export const CRDS: Check = {
  name: 'crds',
  rules: [served, upToDate],
  passed: () => "Argo CD's CRDs and ours are served, and ours have every field.",
};

function* served(facts: Facts): Iterable<Remark> {
  for (const { cause, fix } of known(facts.unmetCrds)) {
    yield fault(cause, CRD_NAMES.some((name) => cause.includes(name)) ? reinstall(facts, fix) : fix);
  }
}

function* upToDate(facts: Facts): Iterable<Remark> {
  for (const [name, needed] of Object.entries(shipped.crds)) {
    const crd = known(facts.crds).get(name);
    if (!crd) continue;
    const kept = new Set(fieldsOf(crd));
    const lacking = needed.split(' ').filter((field) => !kept.has(field));
    if (lacking.length === 0) continue;
    yield fault(
      `The CRD ${name} is older than this program, so the API server drops ${listed(lacking)}.`,
      reinstall(facts, 'Run "kubectl apply --server-side -f manifests/crds/".'),
    );
  }
}
