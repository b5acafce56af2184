import type { Member } from '../../argocd/application/member';
import { isRunning } from '../../argocd/application/operation';
import { asShown } from '../model/pins';
import type { Snapshot } from '../model/snapshot';
import type { StepOutput } from '../model/step-output';
import { takeHydratedPins } from '../prepare/hydration';
import { takePins } from '../prepare/pin';
import { settle } from '../prepare/settle';
import { confirmRefreshes } from '../sync/refresh';
import { followedBy } from './followed';

/** What Argo CD has found since the start was asked for. */
export interface Look {
  heads: Heads;
  /** The members and their specs are those that the sets generate now. */
  settled: boolean;
  /** A rollout was asked for or frozen meanwhile, perhaps at later heads than these. */
  isOvertaken?: boolean;
}

/** By the key of a stream, its head; for hydrated members, that of the dry source. One that Argo CD could not tell is missing. */
export type Heads = ReadonlyMap<string, string>;

export const NOTHING_SEEN: Look = { heads: new Map(), settled: false };

/** Few members that follow every source between them, the likeliest to answer first. */
export function chooseAsked(members: readonly Member[]): Member[] {
  const doubt = ({ comparison, operation }: Member): number => (comparison.error ? 2 : Number(isRunning(operation)));
  const covered = new Set<string>();
  const asked: Member[] = [];
  for (const member of members.filter(({ skipReconcile }) => !skipReconcile).sort((a, b) => doubt(a) - doubt(b))) {
    const before = covered.size;
    for (const { stream } of followedBy(member)) covered.add(stream.key);
    if (covered.size > before) asked.push(member);
  }
  return asked;
}

/**
 * A pipeline asks for a start long before Argo CD would notice its commit, which may be to a source or to a generator's
 * files. So the sets are settled and the heads are taken as for a rollout, but side by side, and nothing is stored.
 */
export function stepLook(
  output: StepOutput,
  snapshot: Snapshot,
  asked: readonly Member[],
): Look & { isComplete: boolean } {
  const { members } = snapshot;
  confirmRefreshes(output, snapshot, (uid) => members.get(uid));
  const settled = 'members' in settle(output, snapshot, 2);
  const pinnings = asked.flatMap(({ uid }) => {
    const member = members.get(uid);
    const pinners = [{ timeout: Infinity, members: member ? [member] : [] }];
    return member?.hydration ? takeHydratedPins(output, pinners) : takePins(output, snapshot, pinners);
  });
  const heads = new Map([...output.transient.pins.values()].map(asShown).map(({ key, revision }) => [key, revision]));
  return { heads, settled, isComplete: settled && pinnings.every(({ is }) => is !== 'waiting') };
}
