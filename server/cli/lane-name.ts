/** A lane as a table or a heading shows it. No label value or cluster has such a name. */
export function laneTitle(lane: string): string {
  return lane || '(unlabelled)';
}
