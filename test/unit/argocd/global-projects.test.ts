import { trimClusterSecret } from '../../../server/argocd/clusters';
import { trimSettings, windowsOf } from '../../../server/argocd/project/global-projects';
import { trimProject } from '../../../server/argocd/project/project';
import { closureOf, evaluateWindows } from '../../../server/argocd/project/windows';

const NIGHT = { kind: 'deny', schedule: '0 22 * * *', duration: '8h', applications: ['*'] };
const project = (name, labels = {}, syncWindows = [NIGHT]) =>
  trimProject({ metadata: { name, labels }, spec: { syncWindows } });
const SHOP = project('shop', { env: 'prod', frozen: 'true', ring: '1' }, []);
const PROJECTS = [SHOP, project('a', { global: 'yes' }), project('b')];
const settingsOf = (data) => trimSettings({ metadata: { name: 'argocd-cm' }, data });
const windowsUnder = (globalProjects, own = SHOP) =>
  windowsOf(own, settingsOf({ globalProjects }).globalProjects, (name) => PROJECTS.find((each) => each.name === name));
const entry = (name, selector = '{}') => `- {projectName: ${name}, labelSelector: ${selector}}\n`;
const expression = (fields) => `{matchExpressions: [{${fields}}]}`;

test.each([
  ['matchLabels', entry('a', '{matchLabels: {env: prod}}') + entry('b', '{matchLabels: {env: dev}}'), 'a'],
  ['In', entry('a', expression('key: env, operator: In, values: [dev, prod]')), 'a'],
  ['NotIn, of a missing label', entry('a', expression('key: team, operator: NotIn, values: [x]')), 'a'],
  ['Exists', entry('a', expression('key: team, operator: Exists')), ''],
  ['DoesNotExist', entry('a', expression('key: team, operator: DoesNotExist')), 'a'],
  ['an empty selector, or none, matches all', `${entry('a')}- projectName: b`, 'a,b'],
  ['unquoted values are text', entry('a', '{matchLabels: {frozen: yes, ring: 1}}'), 'a'],
  ['fields in another case', '- {ProjectName: a, labelselector: {matchlabels: {env: dev}}}\n- PROJECTNAME: b', 'b'],
  ['a bad selector ends the list', entry('a') + entry('b', expression('key: env, operator: In')) + entry('b'), 'a'],
  ['so does an operator for nodes', entry('a', expression('key: ring, operator: Gt, values: [0]')) + entry('b'), ''],
  ['so does a missing project that matches', entry('a') + entry('gone') + entry('b'), 'a'],
  ['one that does not match does not', entry('gone', '{matchLabels: {env: dev}}') + entry('b'), 'b'],
  ['nor does a bad selector of the project itself', entry('shop', expression('key: env')) + entry('b'), 'b'],
  ['inheritance is not passed on', entry('a') + entry('b', '{matchLabels: {global: "yes"}}'), 'a'],
  ['a wrong type anywhere voids it all', entry('a') + entry('b', 'env=prod'), ''],
  ['so does broken YAML', `${entry('a')}- {`, ''],
  ['an empty setting', '', ''],
])('global projects: %s', (_title, setting, inherited) => {
  expect(String(windowsUnder(setting).map(({ globalProject }) => globalProject))).toBe(inherited);
});

test('a project keeps its own windows, and is not its own global project', () => {
  expect(windowsUnder(entry('a') + entry('b'), PROJECTS[1])).toEqual([NIGHT, { ...NIGHT, globalProject: 'b' }]);
});

test('an inherited window says whose it is', () => {
  const closed = evaluateWindows(windowsUnder(entry('a')), Date.parse('2026-01-05T23:00Z'));
  expect(closed({ name: 'shop-prod', destination: {} }).description).toBe(
    'the deny window 0 22 * * * for 8h of the global project a',
  );
});

test('nothing else of argocd-cm is kept', () => {
  expect(JSON.stringify(settingsOf({ 'dex.config': 'clientSecret: hunter2' }))).not.toMatch(/dex|hunter2/);
});

describe("skip-reconcile on a cluster's Secret", () => {
  const closureWith = (value) => {
    const metadata = { name: 'secret', annotations: { 'argocd.argoproj.io/skip-reconcile': value } };
    return closureOf(trimClusterSecret({ metadata, stringData: { name: 'east', server: 'https://east' } }).cluster);
  };

  test.each(['true', 'True', 'TRUE', 't', 'T', '1'])('closes the cluster as %j', (value) => {
    expect(closureWith(value)).toEqual({
      description: 'the annotation argocd.argoproj.io/skip-reconcile to be taken off the cluster east',
      isIgnored: true,
    });
  });

  test.each(['false', '', 'yes', 'tRUE', undefined])('does nothing as %j', (value) => {
    expect(closureWith(value)).toBeUndefined();
  });
});
