import { isMapping, valueAt } from '../common/fields';
import { AFFINITY_WRAPPER } from '../config/parse/schema';
import type { Translation } from './translation';

export const SYNCSET = ['spec', 'syncset'];

/** A `spec.syncset` block holds our rules already, as a list or as one alone. */
export function translateSyncset(set: unknown): Translation {
  const wrapped = [...SYNCSET, AFFINITY_WRAPPER];
  const isWrapped = Object.keys(valueAt(set, SYNCSET) ?? {}).join() === AFFINITY_WRAPPER;
  const path = isWrapped ? wrapped : SYNCSET;
  const block = valueAt(set, path) ?? [];
  const rules = Array.isArray(block)
    ? block.map((fields: unknown, index) => ({ fields, from: [...path, index] }))
    : [{ fields: block, from: path }];
  const isBlank = block === '' || (isMapping(block) && Object.keys(block).length === 0);
  return { rules: isBlank ? [] : rules, policy: {}, findings: [] };
}
