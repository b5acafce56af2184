import type { Requirement } from './config';

export function labelOf(labels: Record<string, string>, key: string): string | undefined {
  return Object.hasOwn(labels, key) ? labels[key] : undefined;
}

/** Whether a label's value, or its absence, meets a requirement. */
export function testFor({ operator, values }: Requirement): (value: string | undefined) => boolean {
  const listed = new Set<string | undefined>(values);
  switch (operator) {
    case 'In':
      return (value) => listed.has(value);
    case 'NotIn':
      return (value) => !listed.has(value);
    case 'Exists':
      return (value) => value !== undefined;
    case 'DoesNotExist':
      return (value) => value === undefined;
    case 'Gt':
    case 'Lt': {
      const bound = BigInt(values.join());
      return (value = '') =>
        /^-?\d+$/.test(value) && (operator === 'Gt' ? BigInt(value) > bound : BigInt(value) < bound);
    }
  }
}
