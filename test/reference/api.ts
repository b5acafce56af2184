import { PATIENCE, ROOM } from '../../server/api/routes/kept-views';
import { DIFFERENCE, IM_USED } from '../../server/contract/delta-encoding';
import { REFUSAL_STATUS, type RefusalCode } from '../../server/contract/refusal';
import { code, explained, page, table } from './markdown';
import { openApiDocument } from './openapi';

interface Body {
  description: string;
  content: { 'application/json': { schema: { $ref: string } } };
}

interface Operation {
  summary: string;
  requestBody?: Body;
  responses: { 200: Body };
}

interface Action {
  properties: { action: { const?: string; enum?: string[] } };
  required: string[];
}

/** As much of the OpenAPI document as the page is made from. */
interface Described {
  paths: Record<string, { get?: Operation; post?: Operation }>;
  components: { schemas: { Command: { oneOf: Action[] } } };
}

const CAUSES: Record<RefusalCode, string> = {
  'bad-request': 'The body or the query is not valid, or the path is not valid percent-encoding.',
  'lane-needed': 'The set has lanes, and the request could be for any.',
  'proxy-secret-refused': '`Waves-Proxy-Secret`, which argocd-server adds, is missing, repeated or wrong.',
  'identity-refused': "An identity header of Argo CD's is missing or repeated.",
  'application-refused': 'No Application is named exactly once, or nothing admits the caller. The set may not exist.',
  'permission-denied': 'The caller lacks the permission that the message names.',
  'override-needed': 'The `exact` revision to start at is not the present target.',
  'set-not-found': 'The parent lists the set, but the backend does not see it.',
  'lane-not-found': 'The request names a lane that the set lacks, or whose Applications are all hidden.',
  'application-not-found': 'The action names an Application that the set lacks, or that is hidden.',
  'route-not-found': 'Any other path.',
  'method-not-allowed': "The `Allow` header has the route's methods.",
  'stale-rollout': '`rollout` is neither open nor the latest, or the action is only for the latest.',
  'not-applicable': 'The action does not apply to the set as it is now.',
  'revision-unknown': 'The revision is not the head, and [nothing shows that it is on the branch](rollouts.md#starts).',
  'body-too-large': "The body is over the route's limit.",
  'json-required': 'The body has another type or character set, or is compressed.',
  'internal-error': "The backend's log has the cause.",
  'not-ready': "The backend's watches are not up, no replica leads, or another start came in between.",
  'policy-unreadable': "Argo CD's RBAC policy is missing or not valid, or its watch is down.",
  'cluster-unavailable': 'The parent could not be read from the Kubernetes API.',
  'outcome-unknown': 'The action may or may not have been stored. Send it again.',
};

const EXAMPLE = `waves() {
  route=$1; shift
  curl -sS "https://$ARGOCD_SERVER/extensions/waves/api/v1/sets/argocd/shop$route" \\
    --cookie "argocd.token=$ARGOCD_AUTH_TOKEN" -H 'Content-Type: application/json' \\
    -H 'Argocd-Application-Name: argocd:shop-dev' -H 'Argocd-Project-Name: default' "$@"
}
waves ''
waves /actions -d '{"action": "pause"}'
waves /actions -d '{"action": "approve", "rollout": "shop-7", "wave": 2}'
waves /actions -d '{"action": "rollback", "rollout": "shop-7", "comment": "Checkout is down."}'`;

const PHASES = [
  ['`Preparing`, `Running`, `Waiting`, `Paused`, `RollingBack`', 'Not yet.'],
  ['`Succeeded`', 'Every wave has passed.'],
  ['`Incomplete`', 'It has gone through every wave, but in some nothing got the change.'],
  ['`Promoted`', 'A promotion has arrived in its one wave.'],
  ['`Failed`, `Aborted`, `Superseded`, `RolledBack`', 'It has ended otherwise.'],
  ['`Idle`, `Unmanaged`, `Observing`, `Invalid`', 'Of a set only: nothing rolls out.'],
  ['`Refused`', 'The request changed nothing.'],
  ['`Unavailable`', 'The fault may pass. It is safe to send the same again.'],
];

export function apiPage(): string {
  const { paths, components } = openApiDocument() as Described;
  const [list, base] = Object.keys(paths);
  const routes = Object.entries(paths).flatMap(([path, { get, post }]) => {
    const operation = get ?? post;
    return operation ? [routeRow(`${get ? 'GET' : 'POST'} ${path.replace(base, 'SET')}`, operation)] : [];
  });

  return page('The HTTP API', 'the OpenAPI document and test/reference/api.ts', [
    "It is reached through Argo CD's proxy extension. [openapi.json](../openapi.json) describes every field.",
    `\`\`\`sh\n${EXAMPLE}\n\`\`\``,
    'The token must be a cookie, not an `Authorization` header. The two `Argocd-` headers name any Application that the ' +
      'caller may get, and its project. A parent in another namespace [admits the caller](security.md#permissions) only ' +
      'if it is the one named.',
    '## Routes',
    `\`SET\` is ${code(base)}. With \`?lane=NAME\`, each route under it is about [one lane](../lanes.md). ${code(list)} takes \`search\`, \`needsPerson=true\`, \`offset\` and \`limit\`.`,
    table(['Route', 'Does', 'Body', 'Answer'], routes),
    "A draft's missing field counts as empty, not as unchanged.",
    '## Polling',
    'Send the last `ETag` of a GET in `If-None-Match`, and the answer is 304 until something changes. Views, lists, ' +
      'histories and previews over 1 KiB are compressed with `br` or `gzip`, if `Accept-Encoding` allows.',
    `With \`A-IM: ${DIFFERENCE}\` in each request, \`GET SET\` may answer ${IM_USED} with a \`Difference\` from the view that has ` +
      'that tag, and a new tag. The tab and the command line ask so. Expect a whole view at any time: after a change of ' +
      `the leader or of the RBAC policy, after ${PATIENCE / 1000} seconds without a request, and while the views that are kept for others ` +
      `leave no room. There is room for ${ROOM.toLocaleString('en-US')} Applications in all.`,
    '## Actions',
    table(['`action`', 'Needs', 'May have'], components.schemas.Command.oneOf.map(actionRow)),
    "`rollout` is the view's `rollout.name`, or for a rollback its `rollbackOf`. A `comment` may have 500 characters. To " +
      'know what applies now, go by `offers` and not by `paused`, since a rollback goes on under an older pause.',
    '## Refusals',
    "Ours are JSON with `phase`, `code` and `message`. Argo CD's own are plain text.",
    table(
      ['Status', 'Code', 'Cause'],
      explained(Object.keys(REFUSAL_STATUS), CAUSES, 'api.ts').map(([name, cause]) => [
        String(REFUSAL_STATUS[name as RefusalCode]),
        code(name),
        cause,
      ]),
    ),
    '## `phase`',
    "Every answer has one. For a start or a wait it is that of the request's rollout, or `Waiting` while it has none. " +
      "Otherwise it is the set's, which may be an older rollout's.",
    table(['`phase`', 'Says'], PHASES),
  ]);
}

function routeRow(route: string, { summary, requestBody, responses }: Operation): string[] {
  const schemaOf = ({ content }: Body): string => code(content['application/json'].schema.$ref.replace(/.*\//, ''));
  const body = requestBody ? `${schemaOf(requestBody)}. ${requestBody.description}` : '';
  return [code(route), summary, body, schemaOf(responses[200])];
}

function actionRow({ properties, required }: Action): string[] {
  const { const: only = '', enum: names = [only] } = properties.action;
  const fields = Object.keys(properties).filter((field) => field !== 'action');
  const needed = fields.filter((field) => required.includes(field));
  const optional = fields.filter((field) => !required.includes(field));
  return [names, needed, optional].map((words) => words.map(code).join(', '));
}
