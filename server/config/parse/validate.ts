import type * as z from 'zod';
import { excerpt } from '../../common/text';
import type { Diagnostic } from '../config';
import { diagnosticAt } from '../diagnostics';
import { descend, type Written } from './document';
import { unknownField } from './values';

type Issue = z.core.$ZodIssue;

/** An error that is put into words only if it is shown: an annotation can hold thousands. */
export type Fault = () => Diagnostic;

/** Checks a value against its schema. `subject` is what messages call the value itself. */
export function validate<Value>(
  schema: z.ZodType<Value>,
  written: Written,
  subject: string,
): { value?: Value; faults: Fault[] } {
  const result = schema.safeParse(written.value);
  if (result.success) return { value: result.data, faults: [] };
  return { faults: result.error.issues.flatMap(causesOf).flatMap((issue) => faultsOf(issue, written, subject)) };
}

/** Where a value may take several forms, only the issues with the form that it took are of use. */
function causesOf(issue: Issue): Issue[] {
  if (issue.code !== 'invalid_union') return [issue];
  const taken = issue.errors.map((issues) => issues.flatMap(causesOf)).find((issues) => !issues.some(isOtherForm));
  return taken?.map((cause) => ({ ...cause, path: [...issue.path, ...cause.path] })) ?? [issue];
}

function isOtherForm({ code, path }: Issue): boolean {
  return path.length === 0 && (code === 'invalid_type' || code === 'invalid_union');
}

function faultsOf(issue: Issue, root: Written, subject: string): Fault[] {
  const written = descend(root, issue.path);
  if (issue.code === 'unrecognized_keys') {
    return issue.keys.map((key) => () => {
      const { keyPlace = written.place } = descend(written, [key]);
      return diagnosticAt(keyPlace, 'error', 'unknown-field', unknownField(key, issue.message.split(',')));
    });
  }
  const code: unknown = issue.code === 'custom' ? issue.params?.code : undefined;
  const text = `${excerpt(nameOf(issue.path), 120) || subject} ${issue.message}`;
  return [() => diagnosticAt(written.place, 'error', typeof code === 'string' ? code : 'invalid-value', text)];
}

/** `selector.matchExpressions[0].key` */
export function nameOf(path: readonly PropertyKey[]): string {
  const steps = path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${String(step)}`));
  return steps.join('').replace(/^\./, '');
}
