import * as z from 'zod';
import { version } from '../../package.json';
import { MOST_COMMAND_BYTES, MOST_DRAFT_BYTES } from '../../server/api/routes/body';
import { APPLICATION_HEADER } from '../../server/api/routes/caller';
import { commandAnswer, historyAnswer, previewAnswer } from '../../server/contract/answers';
import { command } from '../../server/contract/commands';
import { DIFFERENCE, IM_USED } from '../../server/contract/delta-encoding';
import { change, differenceAnswer } from '../../server/contract/difference';
import { deedView, pastRolloutView } from '../../server/contract/history';
import { draft } from '../../server/contract/preview';
import { REFUSAL_STATUS, type RefusalCode } from '../../server/contract/refusal';
import { revisionsQuery, revisionsView } from '../../server/contract/revisions';
import { listedSet, listedState, listQuery, setList } from '../../server/contract/set-list';
import {
  applicationView,
  checkView,
  dependencyView,
  diagnosticView,
  groupView,
  reasonView,
  rolloutView,
  setView,
  streamView,
  waveView,
} from '../../server/contract/set-view';

/** The source of docs/openapi.json. The program does not import it. */

const CODES = Object.keys(REFUSAL_STATUS) as RefusalCode[];

const SCHEMAS = {
  SetList: setList,
  ListedSet: listedSet,
  ListedState: listedState,
  SetView: setView,
  Difference: differenceAnswer,
  Change: change,
  GroupView: groupView,
  DependencyView: dependencyView,
  WaveView: waveView,
  CheckView: checkView,
  ApplicationView: applicationView,
  RolloutView: rolloutView,
  StreamView: streamView,
  ReasonView: reasonView,
  DiagnosticView: diagnosticView,
  HistoryView: historyAnswer,
  PastRolloutView: pastRolloutView,
  DeedView: deedView,
  Draft: draft,
  PreviewView: previewAnswer,
  RevisionsQuery: revisionsQuery,
  RevisionsView: revisionsView,
  Command: command,
  CommandResult: commandAnswer,
  Refusal: z.object({
    phase: z.enum(['Refused', 'Unavailable']).describe('Of a 4xx, and of a 5xx.'),
    code: z.enum(CODES),
    message: z.string().describe('For people. It names the cause.'),
  }),
};

type SchemaName = keyof typeof SCHEMAS;

const OF_EVERY_ROUTE: RefusalCode[] = [
  'bad-request',
  'proxy-secret-refused',
  'identity-refused',
  'application-refused',
  'permission-denied',
  'set-not-found',
  'internal-error',
  'not-ready',
  'policy-unreadable',
  'cluster-unavailable',
];
const OF_A_BODY: RefusalCode[] = ['body-too-large', 'json-required'];
const OF_AN_ACTION: RefusalCode[] = [
  'override-needed',
  'application-not-found',
  'stale-rollout',
  'not-applicable',
  'revision-unknown',
  'outcome-unknown',
];

const TEXT = { type: 'string' };
const LIST = '/api/v1/sets';
const SET = `${LIST}/{namespace}/{name}`;

export function openApiDocument(): object {
  const parameters = {
    namespace: required('path', 'namespace', "The ApplicationSet's namespace."),
    name: required('path', 'name', "The ApplicationSet's name."),
    lane: { in: 'query', name: 'lane', description: 'One lane of the set. Empty for the unlabelled.', schema: TEXT },
    application: required('header', APPLICATION_HEADER, 'A member or a parent of the set, as namespace:name.'),
    project: required('header', 'Argocd-Project-Name', "That Application's project."),
  };
  const path = (operations: object): object => ({
    parameters: Object.keys(parameters).map((name) => ({ $ref: `#/components/parameters/${name}` })),
    ...operations,
  });
  return {
    openapi: '3.1.0',
    info: {
      title: 'argocd-waves',
      version,
      description: "Reached through Argo CD's proxy extension, whose own refusals are plain text.",
      license: { name: 'Apache-2.0', identifier: 'Apache-2.0' },
    },
    servers: [{ url: '/extensions/waves', description: "Under Argo CD's base URL." }],
    security: [{ argocd: [] }],
    paths: {
      [LIST]: {
        parameters: [
          ...Object.entries(listQuery.shape).map(([name, { description }]) => ({
            in: 'query',
            name,
            description,
            schema: TEXT,
          })),
          required('header', APPLICATION_HEADER, 'Any Application that the caller may get, as namespace:name.'),
          { $ref: '#/components/parameters/project' },
        ],
        get: read('listSets', 'The managed sets, those that have failed or wait for a person first.', 'SetList'),
      },
      [SET]: path({ get: withDifference(read('getSet', "Where the set's rollout stands.", 'SetView')) }),
      [`${SET}/history`]: path({ get: read('getHistory', 'Its rollouts, and who did what.', 'HistoryView') }),
      [`${SET}/preview`]: path({
        post: {
          operationId: 'preview',
          summary: 'Plan draft annotations. Nothing is written.',
          requestBody: body('Draft', MOST_DRAFT_BYTES),
          responses: {
            200: { description: 'The waves, or the faults of the draft.', content: json('PreviewView') },
            ...refusals(OF_A_BODY),
          },
        },
      }),
      [`${SET}/revisions`]: path({
        post: {
          operationId: 'revisions',
          summary: 'Which revisions Argo CD has compared the Applications with. Nothing is started.',
          requestBody: body('RevisionsQuery', MOST_COMMAND_BYTES),
          responses: {
            200: { description: 'Of the streams that the caller may see.', content: json('RevisionsView') },
            ...refusals(OF_A_BODY),
          },
        },
      }),
      [`${SET}/actions`]: path({
        post: {
          operationId: 'act',
          summary: 'Take an action. It is safe to send it again.',
          requestBody: body('Command', MOST_COMMAND_BYTES),
          responses: {
            200: { description: 'The action is stored.', content: json('CommandResult') },
            ...refusals([...OF_A_BODY, ...OF_AN_ACTION]),
          },
        },
      }),
    },
    components: {
      securitySchemes: {
        argocd: { type: 'apiKey', in: 'cookie', name: 'argocd.token', description: 'A session or an API token.' },
      },
      parameters,
      schemas: schemas(),
    },
  };
}

function required(place: 'path' | 'header', name: string, description: string): object {
  return { in: place, name, description, required: true, schema: TEXT };
}

function read(operationId: string, summary: string, answer: SchemaName) {
  const headers = { ETag: { schema: TEXT } };
  return {
    operationId,
    summary,
    parameters: [{ in: 'header', name: 'If-None-Match', schema: TEXT }],
    responses: {
      200: { description: 'As much as the caller may see.', headers, content: json(answer) },
      304: { description: 'It is as it was when it had that tag.', headers },
      ...refusals([]),
    },
  };
}

function withDifference({ parameters, responses, ...rest }: ReturnType<typeof read>): object {
  const asking = { in: 'header', name: 'A-IM', description: `${DIFFERENCE}, to accept a ${IM_USED}.`, schema: TEXT };
  const answer = {
    description: 'What has changed since the view with that tag.',
    headers: { ETag: { schema: TEXT }, IM: { schema: TEXT } },
    content: json('Difference'),
  };
  return { ...rest, parameters: [...parameters, asking], responses: { ...responses, [IM_USED]: answer } };
}

function body(schema: SchemaName, limit: number): object {
  return { required: true, description: `At most ${limit / 1024} KiB.`, content: json(schema) };
}

function refusals(own: RefusalCode[]): object {
  const codes = [...OF_EVERY_ROUTE, ...own];
  return Object.fromEntries(
    codes.map((code) => {
      const status = REFUSAL_STATUS[code];
      const description = codes.filter((other) => REFUSAL_STATUS[other] === status).join(', ');
      return [status, { description, content: json('Refusal') }];
    }),
  );
}

function json(schema: SchemaName): object {
  return { 'application/json': { schema: { $ref: pointerTo(schema) } } };
}

function pointerTo(schema: string): string {
  return `#/components/schemas/${schema}`;
}

/** As input, an answer's objects stay open, so that a new field breaks no client. */
function schemas(): object {
  const registry = z.registry<{ id: string }>();
  for (const [id, schema] of Object.entries(SCHEMAS)) registry.add(schema, { id });
  const converted = z.toJSONSchema(registry, { io: 'input', uri: pointerTo }).schemas;
  for (const schema of Object.values(converted)) {
    delete schema.$schema;
    delete schema.$id;
  }
  return converted;
}
