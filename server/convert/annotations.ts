import { isMap, parseDocument } from 'yaml';
import type { AnnotationTexts } from '../argocd/application-set/set';
import { textAt } from '../common/fields';
import { POLICY_ANNOTATION, SYNCSET_ANNOTATION, type Diagnostic } from '../config/config';
import { parseConfig } from '../config/parse/parse';
import { refusal, type Finding, type Translation } from './translation';

export const ANNOTATIONS = ['metadata', 'annotations'];
export const KEYS = { syncset: SYNCSET_ANNOTATION, policy: POLICY_ANNOTATION };

/** The comment tells this line from one that the user wrote. Files in people's repositories hold it: never reword it. */
const OBSERVE = 'mode: observe # argocd-waves convert removes this line';

export function annotationsOf(set: unknown): AnnotationTexts {
  const [syncset = '', policy = ''] = [KEYS.syncset, KEYS.policy].map((key) => textAt(set, [...ANNOTATIONS, key]));
  return { syncset, policy };
}

/** The user's own policy, which must be valid, with the fields that it lacks. */
export function completed(own: string, fields: Translation['policy']): string {
  const document = parseDocument(parseConfig({ policy: own }).managed ? own : '{}');
  for (const [key, value] of Object.entries(fields)) if (!document.has(key)) document.set(key, value);
  if (!isMap(document.contents) || document.contents.items.length === 0) return '';
  document.contents.flow = false;
  return document.toString({ lineWidth: 0 });
}

export function observing(policy: string): string {
  return parseDocument(policy).has('mode') ? policy : `${policy}${OBSERVE}\n`;
}

export function withoutObserving(policy: string): string {
  return policy.replace(new RegExp(`^${OBSERVE}$\\n?`, 'm'), '');
}

/** Points an error in rules that we wrote at what they were made from, since the user has not seen them. */
export function traced(error: Diagnostic, syncset: string, { rules }: Translation): Finding {
  const lines = syncset.split('\n').slice(0, error.line);
  const rule = rules[lines.filter((line) => line.startsWith('- ')).length - 1] ?? rules[0];
  const cause = error.message.replace(/^[^:]*, line \d+, column \d+: /, '');
  return refusal(rule?.from ?? [], `This makes no valid rule: ${cause}`);
}
