import { createHash } from 'node:crypto';
import { isMapping, listAt, textAt, valueAt } from '../../../common/fields';

// What is compared of an installed object and the shipped one. test/reference/shipped.ts makes shipped.json with these.

/** Every field that a CRD keeps. The API server silently drops any other. */
export function fieldsOf(crd: unknown): string[] {
  const stored = listAt(crd, ['spec', 'versions']).find((version) => valueAt(version, ['storage']) === true);
  return fieldsIn(valueAt(stored, ['schema', 'openAPIV3Schema']), '');
}

function fieldsIn(schema: unknown, prefix: string): string[] {
  const [properties, items] = [valueAt(schema, ['properties']), valueAt(schema, ['items'])];
  if (items) return fieldsIn(items, prefix);
  return Object.entries(isMapping(properties) ? properties : {}).flatMap(([name, inner]) => [
    prefix + name,
    ...fieldsIn(inner, `${prefix}${name}.`),
  ]);
}

/** Of what an admission policy decides by, without what the API server fills in or a template lays out otherwise. */
export function digestOf(policy: unknown): string {
  const entries = (...path: string[]): unknown[] => listAt(policy, ['spec', ...path]);
  const targets = entries('matchConstraints', 'resourceRules').flatMap((rule) =>
    ['apiGroups', 'operations', 'resources'].map((field) => listAt(rule, [field])),
  );
  const expressions = ['matchConditions', 'variables', 'validations', 'mutations']
    .flatMap((list) => entries(list))
    .map((entry) => textAt(entry, ['expression']) ?? textAt(entry, ['jsonPatch', 'expression']) ?? '')
    .map((expression) => expression.replace(/\s+/g, ' ').trim());
  return createHash('sha256')
    .update(JSON.stringify([targets, expressions]))
    .digest('hex');
}
