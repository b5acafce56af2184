import { Document, isScalar, isSeq, visit } from 'yaml';
import type { AnnotationTexts } from '../argocd/application-set/set';
import type { Path } from '../common/fields';
import type { Diagnostic } from '../config/config';

/** Something that the user should know, about the field at `path` of the object that was translated. */
export interface Finding extends Pick<Diagnostic, 'severity' | 'code' | 'message'> {
  path: Path;
}

/** Another tool's order, in our terms. */
export interface Translation {
  /** `from` is the step or stage that a rule stands for. */
  rules: { fields: unknown; from: Path }[];
  policy: Record<string, string | boolean>;
  findings: Finding[];
}

export function warning(code: string, path: Path, message: string): Finding {
  return { severity: 'warning', code, message, path };
}

export function refusal(path: Path, message: string): Finding {
  return { severity: 'error', code: 'not-convertible', message, path };
}

/** `comments` has the lines to put above each rule. A policy with no field has no text. */
export function annotationTexts({ rules, policy }: Translation, comments: readonly string[][] = []): AnnotationTexts {
  const items = rules.map(({ fields }, index) => [...(comments[index] ?? []), asYaml([fields])].join('\n'));
  return { syncset: items.join(''), policy: Object.keys(policy).length > 0 ? asYaml(policy) : '' };
}

function asYaml(value: unknown): string {
  const document = new Document(value, { aliasDuplicateObjects: false });
  visit(document, (key, node) => {
    if (key === 'value' && isSeq(node)) node.flow = node.items.every(isScalar);
  });
  return document.toString({ lineWidth: 0, flowCollectionPadding: false });
}
