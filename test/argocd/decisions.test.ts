import { randomUUID } from 'node:crypto';
import { parse } from 'yaml';
import { eventually } from '../support/eventually';
import { policyOf, rightsUnder } from '../support/policies';
import { ARGO, type Argocd, startArgocd } from '../support/real/argocd';
import { isBefore } from '../support/real/version';
import { type Case, generateCases, PROJECTS, type Question, TOKENS, USERS } from './generated-policies';

/** Each question goes to argocd-server's can-i, with the asker's own token, and to our reading of the same policy. */

const POLICIES = Number(process.env.WAVES_POLICIES ?? 200);
const SEED = Number(process.env.WAVES_POLICY_SEED ?? 1);
const WEB = { project: 'shop', namespace: 'argocd', name: 'web-dev' };

let argocd: Argocd;
const tokens: Record<string, string> = {};
let editions = 0;

beforeAll(async () => {
  argocd = await startArgocd();
  tokens.admin = argocd.token;
  for (const [name, claims] of Object.entries(USERS)) tokens[name] ??= await argocd.addUser(name, claims);
  for (const name of PROJECTS) {
    const project = { apiVersion: 'argoproj.io/v1alpha1', kind: 'AppProject', metadata: { name }, spec: {} };
    await argocd.controlPlane.must('POST', `${ARGO}/appprojects`, project);
  }
});
afterAll(() => argocd?.stop());

async function askArgocd({ who, verb, application: { project, namespace, name } }: Question): Promise<boolean> {
  // Before 3.5, can-i does not spell the name as the checks of requests do: without Argo CD's own namespace.
  const object = isBefore('3.5') && namespace === 'argocd' ? [project, name] : [project, namespace, name];
  const path = `/api/v1/account/can-i/applications/${verb}/${object.join('/')}`;
  const { status, text } = await argocd.call('GET', path, { headers: { cookie: `argocd.token=${tokens[who]}` } });
  if (status !== 200) throw new Error(`can-i answered ${status}: ${text}`);
  return JSON.parse(text).value === 'yes';
}

/** A project's new token is accepted only once argocd-server has the version of the project that lists it. */
async function install({ data, projects }: Omit<Case, 'questions'>) {
  await argocd.setPolicy(data);
  for (const who of TOKENS) {
    const [, project, role] = who.split(':');
    const [iat, id] = [++editions, randomUUID()];
    const roles = projects[project].map((each) => (each.name === role ? { ...each, jwtTokens: [{ iat, id }] } : each));
    const status = { jwtTokensByRole: { [role]: { items: [{ iat, id }] } } };
    await argocd.controlPlane.must('PATCH', `${ARGO}/appprojects/${project}`, { spec: { roles }, status });
    tokens[who] = argocd.sign({ sub: who, iat, jti: id });
    await eventually(`${who} to be accepted`, () => askArgocd({ who, verb: 'get', application: WEB }).then(() => true));
  }
}

/** Argo CD's answers, once ours have been found to be the same. */
async function agreedAnswers({ data, projects, questions }: Case): Promise<boolean[]> {
  await install({ data, projects });
  const policy = policyOf(data, projects);
  const answers: boolean[] = [];
  for (const question of questions) {
    const { who, verb, application } = question;
    const claims = { iss: 'argocd', ...USERS[who] };
    const groups = parse(data.scopes).flatMap((scope: string) => claims[scope] ?? []);
    const [ours, theirs] = [rightsUnder(policy, who, groups).may(verb, application), await askArgocd(question)];
    if (ours !== theirs) throw new Error(JSON.stringify({ question, ours, theirs, data, projects }, null, 2));
    answers.push(theirs);
  }
  return answers;
}

function annGetsWeb(data: Case['data'], shopPolicies: string[] = []) {
  return agreedAnswers({
    data: { scopes: '[iss]', ...data },
    projects: { shop: [{ name: 'ci', policies: shopPolicies }], bank: [{ name: 'ops' }] },
    questions: [{ who: 'ann', verb: 'get', application: WEB }],
  });
}

test(
  `our decisions are Argo CD's under ${POLICIES} generated policies`,
  async () => {
    const tally: Record<string, { allowed: number; denied: number }> = {};
    for (const generated of generateCases(POLICIES, SEED)) {
      const mode = generated.data['policy.matchMode'] === 'regex' ? 'regex' : 'glob';
      for (const [index, allowed] of (await agreedAnswers(generated)).entries()) {
        for (const key of ['all', mode, generated.questions[index].who]) {
          (tally[key] ??= { allowed: 0, denied: 0 })[allowed ? 'allowed' : 'denied']++;
        }
      }
    }
    console.log(`Seed ${SEED}: ${JSON.stringify(tally)}`);
    expect(Object.keys(tally).sort()).toEqual(['all', 'glob', 'regex', ...Object.keys(USERS), ...TOKENS].sort());
    for (const { allowed, denied } of Object.values(tally)) {
      expect(Math.min(allowed, denied) / (allowed + denied)).toBeGreaterThan(0.1);
    }
  },
  60_000 + POLICIES * 5000,
);

test.each([
  [10, true],
  [11, false],
])('a role that is %i g lines away counts: %s', async (depth, allowed) => {
  const links = Array.from({ length: depth }, (_, step) => `g, ${step === 0 ? 'ann' : `r${step}`}, r${step + 1}`);
  const text = [...links, `p, r${depth}, applications, get, *, allow`].join('\n');
  expect(await annGetsWeb({ 'policy.csv': text })).toEqual([allowed]);
});

// The global policy has the same loader, but argocd-server answers nothing while that is not valid.
test.each([
  ['g, "a ""b""", c', true],
  ['g, , ', true],
  ['\u0085g,\u00a0a, b', true],
  ['m, anything', true],
  ['g, "a" , b', false],
  ['g, a"b, c', false],
  ['g, "a, b', false],
  ['g, a, b,', false],
  ['g , a, b', false],
  ['g2, a, b', false],
  ['\ufeffg, a, b', false],
  ['p, a, b, c, d', false],
  [', a, b', false],
])('the line %j loads: %s', async (line, loads) => {
  expect(await annGetsWeb({}, ['p, ann, applications, get, *, allow', line])).toEqual([loads]);
});

test('policy.default may name a project role', async () => {
  const policies = ['p, proj:shop:ci, applications, get, shop/*, allow'];
  expect(await annGetsWeb({ 'policy.default': 'proj:shop:ci' }, policies)).toEqual([true]);
});

test('a built-in role allows nothing in regex mode, whatever is added to it', async () => {
  const text = 'g, ann, role:readonly\np, ann, applications, get, .*, allow';
  expect(await annGetsWeb({ 'policy.csv': text, 'policy.matchMode': 'regex' })).toEqual([false]);
});
