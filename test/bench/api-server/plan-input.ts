import { stringify } from 'yaml';
import { SYNCSET_ANNOTATION } from '../../../server/config/config';

const REGIONS = [
  'eu-west',
  'eu-north',
  'eu-south',
  'us-east',
  'us-west',
  'ap-south',
  'ap-east',
  'sa-east',
  'ca-west',
  'af-south',
];
const SERVICES = ['cart', 'search', 'billing', 'catalog', 'gateway', 'mailer', 'reports'];
const EARLY_RULES = 90;

/** The first rules each take a few Applications of one team. The last ten take the rest, by region. */
function rules(): object[] {
  const early = Array.from({ length: EARLY_RULES }, (_, team) => {
    const forms = [
      { matches: `.*-team${team}-.*` },
      { matches: `(${SERVICES.join('|')})-team${team}-[a-z]+-[a-z]+-\\d+` },
      { matches: `[a-z]+-team${team}-(eu|us|ap|sa|ca|af)-.*` },
      { matches: `^.+-team${team}-.+-\\d{5}$` },
      { matches: `\\w+-team${team}-.*` },
      { selector: `team=team${team}` },
      { selector: `env in (dev,staging),team=team${team},!frozen` },
      { matchExpressions: [{ key: 'team', operator: 'In', values: [`team${team}`, `guild${team}`] }] },
      { matches: '.*-(eu|us|ap|sa|ca|af)-.*', selector: { matchLabels: { team: `team${team}` } } },
    ];
    return { ...forms[team % forms.length], weight: Math.floor(team / 10) };
  });
  const late = REGIONS.map((region, index) => ({
    matches: `.*-${region}-\\d+`,
    selector: 'env=prod',
    weight: 10 + index,
  }));
  const misspelt = { 40: { matches: 'serach-.*-eu-west-.*', weight: 4 }, 41: { selector: 'taem=team41', weight: 4 } };
  const capped = { 0: { ...early[0], maxTargets: '25%', spreadBy: 'region' } };
  return Object.assign([...early, ...late], misspelt, capped);
}

/** As `kubectl get -o json` gives it, without the statuses, which `plan` passes over while it reads. */
export function planInput(count: number): object {
  const apiVersion = 'argoproj.io/v1alpha1';
  const annotations = { [SYNCSET_ANNOTATION]: stringify(rules()) };
  const set = { apiVersion, kind: 'ApplicationSet', metadata: { namespace: 'argocd', name: 'fleet', annotations } };
  const applications = Array.from({ length: count }, (_, index) => {
    const isEarly = index % 10 === 0;
    const team = `team${isEarly ? (index / 10) % EARLY_RULES : 100 + (index % 300)}`;
    const [service, region] = [SERVICES[index % SERVICES.length], REGIONS[Math.floor(index / 11) % REGIONS.length]];
    const env = isEarly && (index / 10) % 9 === 6 ? 'staging' : 'prod';
    return {
      apiVersion,
      kind: 'Application',
      metadata: {
        namespace: 'argocd',
        name: `${service}-${team}-${region}-${String(index).padStart(5, '0')}`,
        labels: { 'app.kubernetes.io/name': service, team, region, env },
        ownerReferences: [{ apiVersion, kind: 'ApplicationSet', name: 'fleet' }],
      },
      spec: {
        project: team,
        source: { repoURL: `https://git.example.com/${service}.git`, path: team, targetRevision: 'main' },
        destination: { server: `https://${region}.k8s.example.com`, namespace: team },
      },
    };
  });
  return { apiVersion: 'v1', kind: 'List', items: [set, ...applications] };
}
