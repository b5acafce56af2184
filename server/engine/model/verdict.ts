/**
 * How a member's live resources stand to the pins. Argo CD compares only with the head, and a dry run would pass for a
 * sync with its notifications and its users. So some verdicts are less than certain.
 */
export type Verdict =
  /** It also vouches that the health in its status is that of the pinned resources. */
  | { is: 'same' }
  /** No change for it is in sight, but one could be hidden: in a hook, say, or by a later revert. */
  | { is: 'presumed' }
  /** Only a sync at the pins makes sure. */
  | { is: 'doubtful' }
  /** `mayPrune` is false when we could not make sure that the pins render anything. */
  | { is: 'differs'; what: string; mayPrune: boolean }
  | { is: 'empty' }
  | { is: 'unrenderable'; cause: string };
