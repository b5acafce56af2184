import { stringify } from 'yaml';
import { AUTO_SYNC_ANNOTATION } from '../../../server/argocd/application-set/auto-sync';
import { trimApplicationSet } from '../../../server/argocd/application-set/set';
import { trimApplication } from '../../../server/argocd/application/member';
import { parseConfig } from '../../../server/config/parse/parse';
import { joinConfigs } from '../../../server/config/scope-config';
import { applyPatch, frozen } from '../../../server/demo/memory/json';
import { nextAutoSyncChange } from '../../../server/plan/auto-sync';
import { setDiagnostics } from '../../../server/plan/set-diagnostics';
import { wouldBeSynced } from '../../../server/plan/unreleased';
import { generatorWith, ledgerSet, TAKEOVERS, type LedgerOptions } from '../../support/ledger-set';
import { planTexts } from './files';

const SYNCSET = 'argocd-waves.io/syncset';
const POLICY = 'argocd-waves.io/policy';

const application = (name, automated?, set = 'ledger') => ({
  apiVersion: 'argoproj.io/v1alpha1',
  kind: 'Application',
  metadata: { name, uid: name, ownerReferences: [{ kind: 'ApplicationSet', name: set }] },
  spec: { syncPolicy: { automated } },
});

function scopeOf(objects, applications = []) {
  const sets = [objects].flat().map(trimApplicationSet);
  const configured = sets.map((set) => ({ name: set.name, parsed: parseConfig(set) }));
  const members = new Map(applications.map(trimApplication).map((member) => [member.uid, member]));
  return { sets, parsed: joinConfigs(configured, configured[0].parsed.grouping?.name), members };
}

/** The set once the backend has made its change, after which it must want no other. */
function settled(set, applications = []) {
  const change = nextAutoSyncChange(scopeOf(set, applications));
  const result = change ? edited(set, { ...change.patch }) : set;
  expect(nextAutoSyncChange(scopeOf(result, applications))).toBeUndefined();
  return result;
}

const edited = (set, patch) => frozen(applyPatch(set, patch));
const annotated = (set, annotations) => edited(set, { metadata: { annotations } });
const withAutomated = (set, automated) => edited(set, { spec: { template: { spec: { syncPolicy: { automated } } } } });
const unannotated = (set) => annotated(set, { [SYNCSET]: null, [POLICY]: null });
const markOf = (set) => set.metadata.annotations[AUTO_SYNC_ANNOTATION];
const automatedOf = (set) => set.spec.template.spec.syncPolicy?.automated;

describe('taking over', () => {
  test.each(TAKEOVERS.map(([what, options, mark]) => ({ what, options, mark })))(
    'a set with $what gets the mark $mark, and its spec back when the annotations go',
    ({ options, mark }) => {
      const set = ledgerSet(options);
      const held = settled(set);
      expect(markOf(held)).toBe(mark);
      expect(automatedOf(held)).toEqual(
        /^held/.test(mark) ? { ...automatedOf(set), enabled: false } : automatedOf(set),
      );
      const back = settled(unannotated(held));
      expect([markOf(back), back.spec]).toEqual([undefined, set.spec]);
    },
  );

  test('a patch that hides its automated is found out by the Applications, and no syncPolicy is left behind', () => {
    const set = ledgerSet({ spec: { templatePatch: '{{ .patch }}' } });
    delete set.spec.template.spec.syncPolicy;
    expect(settled(set, [application('a')])).toBe(set);
    const held = settled(set, [application('a', {})]);
    expect(automatedOf(held)).toEqual({ enabled: false });
    expect(settled(unannotated(held)).spec).toEqual(set.spec);
  });

  test('no set of a group is taken while another is observed', () => {
    const inGroup = (name, more = '') => ledgerSet({ name, policy: `group: shop\n${more}` });
    expect(nextAutoSyncChange(scopeOf([inGroup('a'), inGroup('b')])).set.name).toBe('a');
    expect(nextAutoSyncChange(scopeOf([inGroup('a'), inGroup('b', 'mode: observe')]))).toBeUndefined();
  });
});

describe('a held set', () => {
  const held = settled(ledgerSet());

  test.each([
    [{ [POLICY]: 'mode: observe' }, 'warning'],
    [{ [SYNCSET]: '' }, 'warning'],
    [{ [SYNCSET]: null, 'argocd-waves.io/sinkset': 'weight: 1' }, 'warning'],
    [{ [SYNCSET]: '- {matchs: a' }, 'info'],
  ])('stays held with %j, also if the field is dropped, and says so as %s', (annotations, severity) => {
    const set = annotated(held, annotations);
    expect(settled(set)).toBe(set);
    expect(automatedOf(settled(withAutomated(set, { enabled: null }))).enabled).toBe(false);
    expect(setDiagnostics(scopeOf(set))).toMatchObject([{ code: 'auto-sync-held', severity }]);
  });

  test.each([{ enabled: true }, null])('loses only the mark when its owner writes automated: %j', (automated) => {
    const set = withAutomated(held, automated);
    expect([markOf(settled(set)), settled(set).spec]).toEqual([undefined, set.spec]);
  });

  const appliedAs = (set, manifest) =>
    annotated(set, { 'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify(manifest) });

  test('keeps an enabled: false that its owner has applied since, unless that was a copy of the live set', () => {
    const own = ledgerSet({ automated: automatedOf(held) });
    expect(automatedOf(settled(unannotated(appliedAs(held, own)))).enabled).toBe(false);
    expect(automatedOf(settled(unannotated(appliedAs(held, held))))).toEqual({ prune: true, selfHeal: true });
  });

  test('does not get an empty automated if its owner has dropped that under server-side apply', () => {
    const fieldsV1 = { 'f:spec': { 'f:template': { 'f:spec': { 'f:syncPolicy': { 'f:syncOptions': {} } } } } };
    const set = edited(withAutomated(held, { prune: null, selfHeal: null }), {
      metadata: { managedFields: [{ operation: 'Apply', fieldsV1 }] },
    });
    expect(settled(unannotated(set)).spec).toEqual(ledgerSet({ automated: null }).spec);
  });
});

describe('an Application that keeps auto-sync', () => {
  const CAUSES: [string, LedgerOptions][] = [
    ['The template has automated.enabled: true', { automated: { enabled: true } }],
    ["A generator's template has", { spec: { generators: [generatorWith({ enabled: true })] } }],
    ['templatePatch overrides', { spec: { templatePatch: 'spec: {syncPolicy: {automated: {enabled: {{ .on }} }}}' } }],
    [
      'ignoreApplicationDifferences',
      { spec: { ignoreApplicationDifferences: [{ jsonPointers: ['/spec/syncPolicy'] }] } },
    ],
    ['applicationsSync', { spec: { syncPolicy: { applicationsSync: 'create-only' } } }],
  ];
  const members = [application('ledger-db', {}), application('ledger-web', { enabled: false })];
  const faults = ({ diagnostics }) => diagnostics.filter(({ code }) => code === 'auto-sync');
  const live = (set, applications = members) => faults({ diagnostics: setDiagnostics(scopeOf(set, applications)) });
  const planned = (...objects) => faults(planTexts(...objects.map((object) => stringify(object)))[0]);

  test.each(CAUSES)('is an error that says "%s", in a cluster and in plan', (cause, options) => {
    const error = { severity: 'error', message: expect.stringContaining(cause) };
    const set = ledgerSet(options);
    expect(live(settled(set))).toMatchObject([{ ...error, applications: ['ledger-db'] }]);
    expect(live(settled(set), members.slice(1))).toEqual([]);
    expect(planned(set, ...members)).toMatchObject([{ ...error, applications: ['ledger-db'] }]);
    expect(planned(set)).toMatchObject([error]);
    expect(planned(ledgerSet({ ...options, policy: 'mode: observe' }), ...members)).toMatchObject([
      { severity: 'warning' },
    ]);
  });

  test("points to the controller's policy if the set shows no cause", () => {
    expect(live(settled(ledgerSet()))[0].message).toContain('--policy');
  });

  test('plan finds an enabled: true that a patch takes from a parameter', () => {
    const set = ledgerSet({ spec: { templatePatch: 'spec: {{ toJson .spec }}' } });
    expect(planned(set, application('a', { enabled: true }))[0].message).toContain('templatePatch');
  });

  test('an ordinary automated is no fault in plan, nor in a set that is observed', () => {
    expect([planned(ledgerSet()), planned(ledgerSet(), ...members)]).toEqual([[], []]);
    expect(live(ledgerSet({ policy: 'mode: observe' }))).toEqual([]);
  });
});

describe('an Application that is not generated', () => {
  function warningOf(message, existing, generators?) {
    const elements = ['eu', 'us', 'asia'].map((name) => ({ name }));
    const template = {
      metadata: { name: 'shop-{{.name}}', labels: { tier: '{{ upper .name }}' } },
      spec: { project: 'team-{{.name}}', destination: { server: 'https://{{.name}}' } },
    };
    const set = ledgerSet({ spec: { goTemplate: true, generators: generators ?? [{ list: { elements } }], template } });
    set.status = {
      conditions: [{ type: 'ErrorOccurred', status: 'True', reason: 'ApplicationValidationError', message }],
    };
    const [warning, ...others] = setDiagnostics(
      scopeOf(
        set,
        existing.map((name) => application(`shop-${name}`)),
      ),
    );
    expect([warning.code, warning.severity, others]).toEqual(['not-generated', 'warning', []]);
    expect(warning.message).toContain(message);
    return warning;
  }
  const UNKNOWN = 'application destination spec is invalid: cluster "https://us" not found';

  test.each([
    [UNKNOWN, ['eu'], ['shop-us']],
    [UNKNOWN, ['eu', 'us', 'asia'], ['shop-us']],
    [`${UNKNOWN} (and 1 more)`, ['eu'], ['shop-us', 'shop-asia']],
    ['application references project team-eu which does not exist', ['us', 'asia'], ['shop-eu']],
  ])('%s, with %j there, names %j', (message, existing, names) => {
    expect(warningOf(message, existing)).toMatchObject({
      applications: names,
      message: expect.stringContaining(names[0]),
    });
  });

  test('of another generator has the cause, and where to find the name', () => {
    expect(warningOf(UNKNOWN, ['eu'], [{ clusters: {} }]).message).toContain("controller's log");
  });
});

describe('giving auto-sync back would sync', () => {
  function member(name, status, { revision = 'r1', prune = false, resources = [], path = 'app' } = {}) {
    const source = { repoURL: 'https://git.example.com/shop', targetRevision: 'main', path: 'app' };
    return trimApplication({
      metadata: { name },
      spec: { source: { ...source, path }, syncPolicy: { automated: { enabled: false, prune } } },
      status: { sync: { status, revision, comparedTo: { source } }, resources },
    });
  }
  const resources = [{ kind: 'ConfigMap', name: 'old', status: 'OutOfSync', requiresPruning: true }];

  test.each([
    ['nothing that is Synced', member('b', 'Synced'), []],
    ['what is OutOfSync', member('b', 'OutOfSync'), ['b']],
    ['what cannot be compared', member('b', 'Unknown'), ['b']],
    ['what has a new spec', member('b', 'Synced', { path: 'other' }), ['b']],
    ['no leftover without prune', member('b', 'OutOfSync', { resources }), []],
    ['a leftover with prune', member('b', 'OutOfSync', { resources, prune: true }), ['b']],
    ['those that have not all seen the same commit', member('b', 'Synced', { revision: 'r2' }), ['a', 'b']],
  ])('%s', (_, other, names) => {
    expect(wouldBeSynced([member('a', 'Synced'), other]).map(({ name }) => name)).toEqual(names);
  });
});
