import * as z from 'zod';
import { POLICY_ANNOTATION, SYNCSET_ANNOTATION } from '../../server/config/config';
import { ENDPOINT_NAME } from '../../server/config/parse/check';
import { AFFINITY_WRAPPER, policySchema, ruleSchema } from '../../server/config/parse/schema';

type Schema = z.core.JSONSchema.BaseSchema;

/** A whole number, or text that fits the pattern. */
const whole = (pattern: string, minimum?: number): Schema => ({
  anyOf: [
    { type: 'integer', ...(minimum !== undefined && { minimum }) },
    { type: 'string', pattern: `^\\s*(${pattern})\\s*$` },
  ],
});
const DURATION = '\\+?((\\d+(\\.\\d*)?|\\.\\d+)(ns|us|µs|μs|ms|s|m|h|d))+';
const INTEGER = '[+-]?\\d+';
const duration: Schema = { type: 'string', pattern: `^\\s*${DURATION}\\s*$` };
const amount = whole('\\+?0*([1-9]\\d*|([1-9]\\d?|100)\\s*%)', 1);
const flag: Schema = {
  anyOf: [{ type: 'boolean' }, { type: 'string', pattern: '^([Tt][Rr][Uu][Ee]|[Ff][Aa][Ll][Ss][Ee])$' }],
};
const bound: Schema = {
  anyOf: [{ type: 'number' }, { type: 'string', pattern: '^\\s*[+-]?(\\d+(\\.\\d*)?|\\.\\d+)([eE][+-]?\\d+)?\\s*$' }],
};
const endpoint: Schema = {
  anyOf: [{ type: 'string', pattern: ENDPOINT_NAME.source }, { type: 'number' }, { type: 'boolean' }],
};

/** The zod schemas judge a scalar with a function, which cannot be converted. These say as much as a pattern can. */
const FORMS: Record<string, Schema> = {
  weight: whole(INTEGER),
  unmatched: whole(`never|${INTEGER}`),
  maxParallel: amount,
  maxTargets: amount,
  maxFailures: whole('\\+?0*(\\d+|(\\d\\d?|100)\\s*%)', 0),
  failureLimit: whole('\\+?\\d+', 0),
  sets: whole('\\+?0*[1-9]\\d*', 1),
  timeout: duration,
  degradedTimeout: duration,
  interval: duration,
  bake: { anyOf: [{ const: 0 }, { type: 'string', pattern: `^\\s*(0|${DURATION})\\s*$` }] },
  count: whole('\\+?0*([1-9]|10)', 1),
  optional: flag,
  prune: flag,
  selfHeal: flag,
  min: bound,
  max: bound,
  webhook: endpoint,
  prometheus: endpoint,
  notify: { anyOf: [endpoint, { type: 'array', items: endpoint }] },
};

/** Fields that would be spelt out many times, and the definitions that they refer to instead. */
const SHARED: Record<string, string> = {
  before: 'checks',
  after: 'checks',
  selector: 'selector',
  preference: 'selector',
  matchExpressions: 'matchExpressions',
};

const ONE_KIND_OF_CHECK: Schema = {
  oneOf: [{ required: ['webhook'] }, { required: ['prometheus'] }],
  dependencies: {
    prometheus: { required: ['query'], anyOf: [{ required: ['min'] }, { required: ['max'] }] },
    query: ['prometheus'],
    min: ['prometheus'],
    max: ['prometheus'],
  },
};

const definition = (name: string): Schema => ({ $ref: `#/definitions/${name}` });

/** What each annotation may hold, as draft 7, which editors know best. It lets through what only `plan` can tell. */
export function annotationSchemas(): Record<'syncset' | 'policy', Schema> {
  const { root: rule, definitions } = converted(ruleSchema);
  const rules: Schema = { anyOf: [{ type: 'array', items: definition('rule') }, definition('rule')] };
  const wrapper: Schema = {
    type: 'object',
    properties: { [AFFINITY_WRAPPER]: rules },
    required: [AFFINITY_WRAPPER],
    additionalProperties: false,
  };
  const policy = converted(policySchema);
  return {
    syncset: documentOf(SYNCSET_ANNOTATION, [rules, wrapper], {
      rule: { ...rule, dependencies: { spreadBy: ['maxTargets'] } },
      ...definitions,
    }),
    policy: documentOf(POLICY_ANNOTATION, [policy.root, { type: 'array', maxItems: 0 }], policy.definitions),
  };
}

function documentOf(title: string, forms: Schema[], definitions: Record<string, Schema>): Schema {
  const $schema = 'http://json-schema.org/draft-07/schema#';
  return { $schema, title, anyOf: [...forms, { type: 'null' }], definitions };
}

function converted(schema: z.ZodType): { root: Schema; definitions: Record<string, Schema> } {
  const definitions: Record<string, Schema> = {};
  const field = (name: string, node: Schema): Schema => {
    const [form, shared] = [FORMS[name], SHARED[name]];
    if (form) return { description: node.description, ...form };
    if (name === 'approval') return { anyOf: [refined(node.anyOf[0]), flag] };
    if (!shared) return refined(node);
    definitions[shared] ??= refined(node);
    return definition(shared);
  };
  const refined = (node: Schema): Schema => {
    const { anyOf, items, properties } = node;
    const fields = Object.entries(properties ?? {}).map(([name, each]) => [name, field(name, each as Schema)] as const);
    return {
      ...node,
      ...(anyOf && { anyOf: anyOf.map(refined) }),
      ...(items && { items: refined(items as Schema) }),
      ...(properties && { properties: Object.fromEntries(fields) }),
      ...(properties?.webhook && ONE_KIND_OF_CHECK),
    };
  };
  const root = refined(z.toJSONSchema(schema, { target: 'draft-7', io: 'input' }));
  delete root.$schema;
  return { root, definitions };
}
