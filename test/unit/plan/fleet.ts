import { trimApplication } from '../../../server/argocd/application/member';
import { clustersOf } from '../../../server/argocd/clusters';
import { parseConfig } from '../../../server/config/parse/parse';
import { joinConfigs } from '../../../server/config/scope-config';
import { planScope } from '../../../server/plan/plan-waves';

/** The plan of a set that is in no group. */
export function planSet(config, members, setting) {
  return planScope(
    joinConfigs([{ name: 'set', parsed: { managed: true, config, diagnostics: [] } }]),
    members,
    setting,
  );
}

export function member(name, { labels, syncWave, ...spec } = {}) {
  const annotations = syncWave === undefined ? {} : { 'argocd.argoproj.io/sync-wave': syncWave };
  return trimApplication({ metadata: { name, uid: `uid-${name}`, labels, annotations }, spec });
}

/** One Application per cluster, both of one name. `names` lists the clusters that have each value of the label. */
export function fleetOf(label, names) {
  const known = Object.entries(names).flatMap(([value, list]) =>
    list.split(' ').map((name) => ({ name, server: `https://${name}`, labels: { [label]: value } })),
  );
  return {
    members: known.map(({ name, server }) => member(name, { destination: { server } })),
    clusters: clustersOf(known),
  };
}

/** Members are names or made by `member`. */
export function plan(members, syncset, policy, setting) {
  const { config, diagnostics } = parseConfig({ syncset, policy });
  expect(diagnostics).toEqual([]);
  return planSet(
    config,
    members.map((each) => (typeof each === 'string' ? member(each) : each)),
    setting,
  );
}

export const namesIn = (placements) => placements.map((placement) => placement.member.name);

/** `['0: a b', '2: c']` */
export const wavesOf = ({ waves }) =>
  waves.map(({ weight, placements }) => [`${weight}:`, ...namesIn(placements)].join(' '));

export const codesOf = ({ diagnostics }) => diagnostics.map(({ code }) => code);

export const messageOf = ({ diagnostics }, code) => diagnostics.find((each) => each.code === code)?.message;
