import type { ReasonCode } from '../../server/contract/reasons';

/** What to do about a wait that no button of this tab ends, by reason code. Text between backticks is drawn as code. */
export const REASON_ADVICE: Partial<Record<string, string>> = {
  AwaitingSets: 'Create the sets that are missing, or lower `sets` in the policy’s `group`.',
  Gathering: 'With `sets` in the policy’s `group`, a complete group does not wait.',
  Regrouping: 'If this lasts, see on that set’s tab what its rollout waits for.',
  AwaitingParent: 'If this lasts, look at the parent’s sync. A hook there must not wait for these Applications.',
  DependencyMissing: 'Create it in this namespace, or correct the name in `dependsOn`.',
  DependencyGenerating: 'If this lasts, look at that set’s conditions and at the ApplicationSet controller.',
  DependencyInvalid: 'Its own tab shows the error.',
  DependencyRollingOut: 'Its own tab says what it waits for. This rollout goes on by itself afterwards.',
  DependencyPending: 'Roll out or sync the change there. This rollout then goes on by itself.',
  DependencyUnproved: 'Its own tab says how to mend that. Or hold the Application there, and start that set.',
  DependencyUnhealthy: 'Mend the Applications that are not, or take the set out of `dependsOn`. There is no timeout.',
  DependencyUnknown: 'The Application’s own page has Argo CD’s error.',
  DependencyChecking: 'Argo CD is comparing it with Git, in case it has yet to notice a commit.',
  AwaitingCounterpart: 'That set’s own tab says what it waits for. This rollout goes on by itself afterwards.',
  BranchMoving: 'It goes on by itself when commits pause for a moment, or with a start at an exact revision.',
} satisfies Partial<Record<ReasonCode, string>>;
