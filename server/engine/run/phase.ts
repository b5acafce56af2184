import { listed } from '../../common/text';
import { reason, type Reason } from '../../contract/reasons';
import { isRollback, type FrozenRollout, type OpenPhase } from '../model/rollout';
import type { MemberRun, Note } from '../sync/member-run';
import type { CurrentWave } from './advance';
import type { Ending } from './ending';

interface Status {
  phase: OpenPhase;
  reason: Reason;
}

interface Waits {
  pause?: Reason;
  ending?: Ending;
  /** The members that the ending waits for. */
  awaited: readonly MemberRun[];
  checking?: Reason;
  current: CurrentWave;
  /** Those of the present wave. */
  runs: readonly MemberRun[];
}

/** The phase of an open rollout, and the one wait that speaks for it. */
export function statusOf(before: FrozenRollout, waits: Waits): Status {
  const { phase, reason } = foremostWait(before, waits);
  return { phase: phase === 'Running' && isRollback(before) ? 'RollingBack' : phase, reason };
}

function foremostWait(before: FrozenRollout, { pause, ending, awaited, checking, current, runs }: Waits): Status {
  if (pause) return { phase: 'Paused', reason: pause };
  if (ending) {
    // Under `finish` only a Waiting rollout gives way to a commit, so it must stay Waiting until it has.
    const phase = before.phase === 'Waiting' ? 'Waiting' : 'Running';
    return {
      phase,
      reason: reason('Stopping', ending.reason.message, listed(awaited.map(({ member }) => member.name))),
    };
  }
  if (checking) return { phase: 'Running', reason: checking };
  return current.doubt ?? current.wait ?? waitOfMembers(runs, before);
}

/** A wave is Waiting only if nothing in it can move without a person or a sync window. */
function waitOfMembers(runs: readonly MemberRun[], before: FrozenRollout): Status {
  const firstThat = (is: Note['is']): Reason | undefined => runs.find(({ note }) => note?.is === is)?.note?.reason;
  const working = firstThat('working');
  const held = firstThat('held');
  if (!working && held) return { phase: 'Waiting', reason: held };
  return { phase: 'Running', reason: working ?? firstThat('queued') ?? before.reason };
}
