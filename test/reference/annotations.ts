import * as z from 'zod';
import { POLICY_ANNOTATION, SYNCSET_ANNOTATION } from '../../server/config/config';
import { formatDuration } from '../../server/config/duration';
import { checkSchema } from '../../server/config/parse/check';
import { policySchema, ruleSchema } from '../../server/config/parse/schema';
import { QUERY_VARIABLES } from '../../server/config/query';
import { CHECK_FIELDS, POLICY_FIELDS, RULE_FIELDS, WAVE_FIELDS, type Field } from './fields';
import { code, explained, page, table } from './markdown';

type Schema = z.core.JSONSchema.JSONSchema;

const fieldsOf = (schema: z.ZodType): Record<string, Schema> =>
  z.toJSONSchema(schema, { io: 'input' }).properties as Record<string, Schema>;

export function annotationsPage(): string {
  const [rule, policy] = [fieldsOf(ruleSchema), fieldsOf(policySchema)];
  const section = (annotation: string, names: string[], texts: Record<string, Field>): string[] =>
    explained(names, texts, 'fields.ts').map(([name, field]) =>
      fieldText(annotation, name, field, rule[name] ?? policy[name] ?? {}),
    );
  const ofRules = Object.keys(rule).filter((name) => !(name in policy));
  const ofWaves = Object.keys(rule).filter((name) => name in policy);
  const ofPolicy = Object.keys(policy).filter((name) => !(name in rule));

  return page('Annotations', 'the schemas of the annotations and test/reference/fields.ts', [
    `Two annotations on an ApplicationSet configure it, and each holds YAML or JSON as a string.
[Choose the waves](../waves.md) starts from an example, and [Matching](matching.md) says how rules and values are read.`,
    `A set is **managed** when \`syncset\` has a rule or \`policy\` has a field. Absent, blank, \`{}\` and \`[]\` all mean not
managed, and such a set is never synced. Invalid annotations start nothing, and a running rollout keeps its plan.`,
    '## Rules',
    `${code(SYNCSET_ANNOTATION)} is a list of rules, or one alone. A rule has these fields, and any [wave settings](#wave-settings).`,
    ...section(SYNCSET_ANNOTATION, ofRules, RULE_FIELDS),
    '## Wave settings',
    "Write these on a rule for its wave, or in the policy for every wave. A rule's value replaces the policy's.",
    ...section(SYNCSET_ANNOTATION, ofWaves, WAVE_FIELDS),
    '## Policy',
    `${code(POLICY_ANNOTATION)} is a mapping of these fields, and any [wave settings](#wave-settings).`,
    ...section(POLICY_ANNOTATION, ofPolicy, POLICY_FIELDS),
    '## Checks',
    checksTable(),
    `A query may hold [the variables](endpoints.md#variables) ${QUERY_VARIABLES.map((name) => code(`\${${name}}`)).join(', ')}.`,
  ]);
}

function fieldText(annotation: string, name: string, field: Field, schema: Schema): string {
  const words = schema.enum?.map(String);
  const value = words ? 'one of the words below' : (field.value ?? valueOf(name, schema));
  const otherwise = typeof schema.default === 'string' ? code(schema.default) : field.otherwise;
  const choices = words && explained(words, field.choices ?? {}, 'fields.ts').map(([word, text]) => [code(word), text]);
  return [
    `### ${code(name)}`,
    field.meaning,
    `- Value: ${value}${otherwise ? `\n- Default: ${otherwise}` : ''}`,
    choices && table(['Value', 'Meaning'], choices),
    field.example && `\`\`\`yaml\n# ${annotation}\n${field.example}\n\`\`\``,
  ]
    .filter(Boolean)
    .join('\n\n');
}

function valueOf(name: string, { description, maxLength }: Schema): string {
  if (!description) throw new Error(`Give ${name} a value in test/reference/fields.ts, or its schema a description.`);
  return maxLength ? `${description}, of up to ${maxLength.toLocaleString('en-US')} characters` : description;
}

function checksTable(): string {
  const schemas = fieldsOf(checkSchema);
  const webhook = checkSchema.parse({ webhook: 'a' });
  const prometheus = checkSchema.parse({ prometheus: 'a', query: 'up', min: 1 });
  const byKind = (name: 'interval' | 'timeout'): string =>
    `${code(formatDuration(webhook[name]))} for a webhook, ${code(formatDuration(prometheus[name]))} for Prometheus`;
  const defaults: Record<string, string> = {
    interval: byKind('interval'),
    timeout: byKind('timeout'),
    failureLimit: code(String(webhook.failureLimit)),
  };
  return table(
    ['Field', 'Meaning', 'Value', 'Default'],
    explained(Object.keys(schemas), CHECK_FIELDS, 'fields.ts').map(([name, meaning]) => [
      code(name),
      meaning,
      valueOf(name, schemas[name] ?? {}),
      defaults[name] ?? '',
    ]),
  );
}
