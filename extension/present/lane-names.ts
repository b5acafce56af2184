/** A lane's name is a label's value or a cluster's name, and is empty for the Applications that have neither. */
export function laneTitle(name: string): string {
  return name || '(no label)';
}

/** For use in a sentence. */
export function lanePhrase(name: string): string {
  return name ? `the lane ${name}` : 'the unlabelled lane';
}
