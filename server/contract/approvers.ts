import type { ApproversView } from './set-view';

/** As in "2 people of sre or dba". */
export function whoApproves({ groups, count }: ApproversView = { groups: [], count: 1 }): string {
  return `${count === 1 ? 'a person' : `${count} people`}${groups.length > 0 ? ` of ${groups.join(' or ')}` : ''}`;
}
