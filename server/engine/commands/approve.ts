import { isDeepStrictEqual } from 'node:util';
import { fingerprint } from '../../argocd/fingerprint';
import { askedOf } from '../gates/objections';
import { rolloutsIn } from '../model/records';
import { isFrozen, type AuditEntry, type FrozenRollout, type Rollout, type Vote } from '../model/rollout';
import type { Snapshot } from '../model/snapshot';
import { amended, refuseIf, unchanged, type Decision } from './decision';
import { isApproved, objectionToApproval } from './objections';
import { CommandRefused } from './refusal';

/** An approval that names an objection lifts it, and is the wave's own approval too. */
export function approve(snapshot: Snapshot, rollout: Rollout, weight: number, entry: AuditEntry, id: string): Decision {
  if (!isFrozen(rollout)) throw new CommandRefused('not-applicable', `${rollout.name} has no waves to approve.`);
  const { waves, members } = rollout.plan;
  const { accept } = entry;
  const wave = waves.findIndex((other) => other.weight === weight);
  const asked = wave === rollout.wave ? askedOf(rollout) : undefined;
  const progress = rollout.progress.map((own, index) => {
    const frozen = members[index];
    return { ...own, ...(frozen?.wave === wave && { approved: true }), ...(frozen && asked?.grants(frozen)) };
  });
  if (accept === undefined) {
    refuseIf(
      asked && `${rollout.name} needs an approval that names what it waits for. See its status, and send accept.`,
    );
    if (isApproved(rollout, wave)) return unchanged(rollout.name);
    refuseIf(objectionToApproval(rollout, wave));
  } else {
    const isRepeat = rollout.audit.some((past) => past.accept === accept && past.wave === weight);
    // An older rollout may have handed over Applications since, of which the same has to be asked.
    if (isRepeat && (asked?.accept !== accept || isDeepStrictEqual(progress, rollout.progress)))
      return unchanged(rollout.name);
    refuseIf(
      asked?.accept === accept ? undefined : `${rollout.name} does not wait for that to be accepted. See its status.`,
    );
  }
  const { count = 1 } = waves[wave]?.approvers ?? {};
  const before = votesOn(rollout, weight, accept);
  const vote = { wave: weight, accept, by: entry.by, id: fingerprint(id) };
  const isNew = !before.some((other) => isSamePerson(other, vote));
  const votes =
    count > 1 && isNew ? [...(rollout.votes ?? []).filter((own) => own.wave === weight), vote] : rollout.votes;
  if (before.length + Number(isNew) < count)
    return isNew ? amended({ ...rollout, votes }, entry) : unchanged(rollout.name);
  const isReadmission = accept !== undefined && ['TakenBack', 'RecordsLost'].includes(rollout.reason.code);
  return {
    ...amended({ ...rollout, progress, votes }, entry),
    others: isReadmission ? readmittedWith(snapshot, rollout) : [],
  };
}

/** One approval lifts the objection for the newer rollouts too, which hold the same change. */
function readmittedWith(snapshot: Snapshot, { number, plan }: FrozenRollout): Rollout[] {
  return rolloutsIn(snapshot)
    .filter((other) => other.number > number && isDeepStrictEqual(other.plan?.takenBack, plan.takenBack))
    .map((other) => ({ ...other, progress: other.progress.map((own) => ({ ...own, readmitted: true })) }));
}

/** One for each person. Whoever has accepted a risk has approved the wave too, but not the other way round. */
export function votesOn({ votes = [] }: Rollout, weight: number, accept: string | undefined): Vote[] {
  const own = votes.filter((vote) => vote.wave === weight && (accept === undefined || vote.accept === accept));
  return own.filter((vote, index) => own.findIndex((other) => isSamePerson(other, vote)) === index);
}

/** A name can change, and one person can come through two identity providers. */
function isSamePerson(one: Vote, other: Vote): boolean {
  return one.id === other.id || one.by === other.by;
}
