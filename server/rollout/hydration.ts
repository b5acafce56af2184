import type { Hydration } from '../argocd/hydration';
import type { Member } from '../argocd/member';
import type { Stream } from '../argocd/sources';
import { formatDuration } from '../config/duration';
import { SOON, type Agenda } from './agenda';
import { takeRecheck } from './barrier';
import { after, isPast, timerOf } from './deadline';
import type { HoldUp } from './obstacle';
import type { Pinners, Pinning } from './pin';
import { reason } from './reasons';
import type { Pin } from './record';
import { explainWait } from './scratch';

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
export function takeHydratedPins(agenda: Agenda, waves: readonly Pinners[]): Pinning {
  const { pins, hydrations } = agenda.scratch;
  const branches = branchesOf(waves);
  const open = branches.filter(({ stream }) => !pins.has(stream.key));
  const holdUps = open.flatMap((branch) => awaitHydration(agenda, branch) ?? []);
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
    agenda.stepAgain();
    return awaitUntilTimeout(agenda, odd);
  }
  for (const { stream, hydration } of open) {
    const { commits, drySource } = hydration;
    if (commits) pins.set(stream.key, { ...stream, revision: commits.hydrated, dry: commits.dry, drySource });
  }
  return { is: 'done' };
}

/** A hydration that was under way when we asked may be of an older commit, so we ask only between two. */
function awaitHydration(agenda: Agenda, branch: Branch): HoldUp | undefined {
  const { member, hydration } = branch;
  const { hydrations } = agenda.scratch;
  const { isPending, isBusy, mark, error } = hydration;
  const asked = hydrations.get(member.uid);
  const isIdle = !isPending && !isBusy;
  const isAnswered = isIdle && asked !== undefined && asked !== mark;
  const ask = (): void => agenda.add({ type: 'hydrate', member });

  if (error?.isOutage && asked !== undefined) {
    if (isIdle && takeRecheck(agenda, member)) ask();
    agenda.stopTimer(`hydrating ${member.uid}`);
    return { is: 'held', reason: reason('SourceUnavailable', member.name, error.message) };
  }
  if (isAnswered) {
    return error && { is: 'failed', reason: reason('HydrationFailed', member.name, error.message), culprits: [member] };
  }
  // Two hydrations within one second have the same mark.
  if (isIdle && (asked === undefined || agenda.takeRetry(`hydrate again ${member.uid}`, asked, SOON / 2))) ask();
  return awaitUntilTimeout(agenda, branch);
}

function awaitUntilTimeout(agenda: Agenda, { member, timeout }: Branch): HoldUp {
  const wait = explainWait(agenda.scratch, member, reason('Hydrating', member.name));
  const deadline = after(timerOf(agenda, `hydrating ${member.uid}`), timeout);
  agenda.wake(deadline);
  if (!isPast(agenda, deadline)) return { is: 'waiting', reason: wait };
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

/** The pin as people know it: for a hydrated branch, its dry commit. */
export function asShown(pin: Pin): Pin {
  return pin.drySource && pin.dry ? { ...pin.drySource, revision: pin.dry } : pin;
}

export function shownPins(pins: readonly Pin[]): Pin[] {
  return [...new Map(pins.map(asShown).map((pin) => [`${pin.key} ${pin.revision}`, pin])).values()];
}
