import { isMapping } from '../../common/fields';
import { POLICY_ANNOTATION, SYNCSET_ANNOTATION } from '../config';
import type { Diagnostic, ParsedConfig, Policy, Rule } from '../config';
import { describeSome, diagnosticAt } from '../diagnostics';
import { expandedLength } from '../pattern';
import { descend, readAnnotation, type Written } from './document';
import { groupName } from './relations';
import { AFFINITY_WRAPPER, policySchema, ruleSchema, wrapperSchema } from './schema';
import { validate, type Fault } from './validate';

const MOST_RULES = 500;
const MOST_PATTERN_TEXT = 100_000;
const DEFAULT_POLICY = policySchema.parse({});

/** One annotation. With neither a value nor faults, it says nothing. */
interface Reading<Value> extends Pick<ParsedConfig, 'grouping'> {
  value?: Value;
  faults: Fault[];
}

/** Never throws. Annotations that cannot be read still mark the set as managed, so that their errors are shown. */
export function parseConfig(annotations: { syncset?: string; policy?: string }): ParsedConfig {
  const rules = read(SYNCSET_ANNOTATION, annotations.syncset, readRules);
  const policy = read(POLICY_ANNOTATION, annotations.policy, readPolicy);
  const grouped = policy.grouping && { grouping: policy.grouping };
  const diagnostics = [rules, policy].flatMap(({ faults }) => describeSome(faults, (describe) => describe()));
  if (diagnostics.length > 0) return { managed: true, diagnostics, ...grouped };
  if (!rules.value && !policy.value) return { managed: false, diagnostics };
  if (annotations.syncset !== undefined && !rules.value)
    return { managed: true, diagnostics: [blankRules()], ...grouped };
  const config = { rules: rules.value ?? [], policy: policy.value ?? { ...DEFAULT_POLICY } };
  return { managed: true, config, diagnostics, ...grouped };
}

/** As when a Helm value is missing. Every Application would go at once. */
function blankRules(): Diagnostic {
  const message = `${SYNCSET_ANNOTATION} is blank, but there is a policy. Give it its rules, or remove it to go without rules.`;
  return { severity: 'error', code: 'blank-rules', message, annotation: SYNCSET_ANNOTATION };
}

function read<Value>(
  annotation: string,
  text: string | undefined,
  interpret: (written: Written) => Reading<Value>,
): Reading<Value> {
  const result = readAnnotation(annotation, text ?? '');
  if ('written' in result && isBlank(result.written)) return { faults: [] };
  const reading = 'error' in result ? refused(result.error) : interpret(result.written);
  const slips = reading.faults.length > 0 ? result.slips() : [];
  // The errors that follow from a slip would only mislead.
  return slips.length > 0 ? { ...reading, faults: slips.map((slip) => () => slip) } : reading;
}

function refused(error: Diagnostic): Reading<never> {
  return { faults: [() => error] };
}

function isBlank({ value, children }: Written): boolean {
  return typeof value !== 'string' && children.size === 0;
}

/** A slip in another field must not take the set out of its group, which would then go ahead without it. */
function readPolicy(root: Written): Reading<Policy> {
  const reading = validate(policySchema, root, 'the policy');
  const group = root.children.get('group');
  const { data: name } = groupName.safeParse((group?.children.get('name') ?? group)?.value);
  return name === undefined
    ? reading
    : { ...reading, grouping: { name, stated: [...root.children.keys()].map(String) } };
}

function readRules(root: Written): Reading<Rule[]> {
  if (!isMapping(root.value) || !root.children.has(AFFINITY_WRAPPER)) return readList(root);
  const { faults } = validate(wrapperSchema, root, 'the annotation');
  const list = descend(root, [AFFINITY_WRAPPER]);
  return faults.length > 0 || isBlank(list) ? { faults } : readList(list);
}

function readList(list: Written): Reading<Rule[]> {
  const items = Array.isArray(list.value) ? [...list.children.values()] : [list];
  const surplus = items[MOST_RULES];
  if (surplus) {
    const text = `there are ${items.length} rules, and the limit is ${MOST_RULES}. Join rules of equal weight.`;
    return refused(diagnosticAt(surplus.place, 'error', 'too-many-rules', text));
  }

  const patterns = items.map(({ children }) => children.get('matches')?.value);
  const length = patterns.reduce<number>((sum, each) => sum + (typeof each === 'string' ? expandedLength(each) : 0), 0);
  if (length > MOST_PATTERN_TEXT) {
    const text = 'the patterns repeat too much. Write + or * in place of large counts such as {1,1000}.';
    return refused(diagnosticAt(list.place, 'error', 'too-complex', text));
  }

  const rules: Rule[] = [];
  let faults = mixedWeights(items);
  for (const [index, item] of items.entries()) {
    const position = index + 1;
    const rule = validate(ruleSchema, item, `rule ${position}`);
    if (rule.value) rules.push({ ...rule.value, weight: rule.value.weight ?? position, position, place: item.place });
    faults = faults.concat(rule.faults);
  }
  return { value: rules, faults };
}

function mixedWeights(items: readonly Written[]): Fault[] {
  const weighted = items.findIndex(({ children }) => children.has('weight'));
  const unweighted = items.findIndex(({ value, children }) => isMapping(value) && !children.has('weight'));
  const item = items[unweighted];
  if (weighted < 0 || !item) return [];
  const text = `rule ${unweighted + 1} has no weight, but rule ${weighted + 1} has. Give one to every rule or to none.`;
  return [() => diagnosticAt(item.place, 'error', 'missing-weight', text)];
}

/** For texts in which a blank one stands for no annotation, as in a form. */
export function parseDraft({ syncset, policy }: { syncset?: string; policy?: string }): ParsedConfig {
  return parseConfig({ syncset: syncset?.trim() ? syncset : undefined, policy });
}
