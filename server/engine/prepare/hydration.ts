import type { Hydration } from '../../argocd/application/hydration';
import type { Member } from '../../argocd/application/member';
import type { Stream } from '../../argocd/sources';
import { formatDuration } from '../../config/duration';
import { reason } from '../../contract/reasons';
import { after, isPast, timerOf } from '../model/deadline';
import { SOON, type StepOutput } from '../model/step-output';
import { explainWait } from '../model/transient';
import { takeRecheck } from '../sync/refresh';
import type { HoldUp } from './obstacle';
import type { Pinners, Pinning } from './pin';

/** A branch that the source hydrator writes, and the member through which we ask for that. */
interface Branch {
  stream: Stream;
  member: Member;
  hydration: Hydration;
  timeout: number;
}

/**
 * Each environment follows a hydrated branch of its own, and Argo CD writes them one by one. So each is hydrated anew,
 * and its pin is taken only once all that have one dry source come from the same commit of it.
 */
export function takeHydratedPins(output: StepOutput, waves: readonly Pinners[]): Pinning {
  const { pins, hydrations } = output.transient;
  const branches = branchesOf(waves);
  const open = branches.filter(({ stream }) => !pins.has(stream.key));
  const holdUps = open.flatMap((branch) => awaitHydration(output, branch) ?? []);
  const holdUp = holdUps.find(({ is }) => is === 'failed') ?? holdUps[0];
  if (holdUp) return holdUp;

  const dryOf = ({ stream, hydration }: Branch): string | undefined =>
    pins.get(stream.key)?.dry ?? hydration.commits?.dry;
  const firstOfSource = new Map(branches.toReversed().map((branch) => [branch.hydration.drySource.key, dryOf(branch)]));
  const odd = branches.find((branch) => dryOf(branch) !== firstOfSource.get(branch.hydration.drySource.key));
  if (odd && open.length > 0 && branches.every((branch) => dryOf(branch) !== undefined)) {
    // A commit came between two hydrations.
    hydrations.clear();
    for (const { stream } of branches) pins.delete(stream.key);
    output.stepAgain();
    return awaitUntilTimeout(output, odd);
  }
  for (const { stream, hydration } of open) {
    const { commits, drySource } = hydration;
    if (commits) pins.set(stream.key, { ...stream, revision: commits.hydrated, dry: commits.dry, drySource });
  }
  return { is: 'done' };
}

/** A hydration that was under way when we asked may be of an older commit, so we ask only between two. */
function awaitHydration(output: StepOutput, branch: Branch): HoldUp | undefined {
  const { member, hydration } = branch;
  const { hydrations } = output.transient;
  const { isPending, isBusy, mark, error } = hydration;
  const asked = hydrations.get(member.uid);
  const isIdle = !isPending && !isBusy;
  const isAnswered = isIdle && asked !== undefined && asked !== mark;
  const ask = (): void => output.add({ type: 'hydrate', member });

  if (error?.isOutage && asked !== undefined) {
    if (isIdle && takeRecheck(output, member)) ask();
    output.stopTimer(`hydrating ${member.uid}`);
    return { is: 'held', reason: reason('SourceUnavailable', member.name, error.message) };
  }
  if (isAnswered) {
    return error && { is: 'failed', reason: reason('HydrationFailed', member.name, error.message), culprits: [member] };
  }
  // Two hydrations within one second have the same mark.
  if (isIdle && (asked === undefined || output.takeRetry(`hydrate again ${member.uid}`, asked, SOON / 2))) ask();
  return awaitUntilTimeout(output, branch);
}

function awaitUntilTimeout(output: StepOutput, { member, timeout }: Branch): HoldUp {
  const wait = explainWait(output.transient, member, reason('Hydrating', member.name));
  const deadline = after(timerOf(output, `hydrating ${member.uid}`), timeout);
  output.wake(deadline);
  if (!isPast(output, deadline)) return { is: 'waiting', reason: wait };
  const failure = reason('TimedOut', member.name, formatDuration(timeout), wait.message);
  return { is: 'failed', reason: failure, culprits: [member] };
}

function branchesOf(waves: readonly Pinners[]): Branch[] {
  const branches = new Map<string, Branch>();
  for (const { timeout, members } of waves) {
    for (const member of members) {
      const {
        hydration,
        streams: [stream],
        skipReconcile,
      } = member;
      if (!hydration || !stream) continue;
      const key = `${stream.key} ${hydration.drySource.key}`;
      const known = branches.get(key);
      if (!known || (known.member.skipReconcile && !skipReconcile))
        branches.set(key, { stream, member, hydration, timeout });
    }
  }
  return [...branches.values()];
}
