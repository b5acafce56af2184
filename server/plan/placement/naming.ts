import { listed } from '../../common/text';
import type { Diagnostic } from '../../config/config';
import type { Placement } from './plan';

const MOST_NAMED = 5;

/** One diagnostic about these members, if there are any. It names the first few and counts the rest. */
export function about(
  placements: readonly Pick<Placement, 'member'>[],
  severity: Diagnostic['severity'],
  code: string,
  describe: (names: string) => string,
): Diagnostic[] {
  if (placements.length === 0) return [];
  const names = placements.map(({ member }) => member.name);
  return [{ severity, code, message: describe(listed(names, MOST_NAMED)), applications: names.slice(0, MOST_NAMED) }];
}
