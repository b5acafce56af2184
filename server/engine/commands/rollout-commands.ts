import type { Member } from '../../argocd/application/member';
import { reason } from '../../contract/reasons';
import { opened, requested } from '../model/open';
import { pausing } from '../model/pause';
import { ended, hasEnded, isPromotion, isRollback, pinsOf } from '../model/rollout';
import type { AuditEntry, Request, Rollout, RolloutRef, Skip } from '../model/rollout';
import type { Snapshot } from '../model/snapshot';
import { hasRoom, mayBeFollowed } from '../queue/order';
import { rollbackRequest } from '../rollback/request';
import { touching } from '../sync/refresh';
import { amended, refuseIf, unchanged, type Decision } from './decision';
import {
  kindOf,
  objectionToRejection,
  objectionToRepeating,
  objectionToRetry,
  objectionToRollback,
  objectionToSkip,
  skipOpensRollout,
} from './objections';
import { memberNamed } from './scope-commands';

const MOST_REVISIONS = 10;

/** Nothing is paused: from that wave on the change counts as taken back, and the waves before it go on. */
export function reject({ now }: Snapshot, rollout: Rollout, entry: AuditEntry): Decision {
  if (rollout.reason.code === 'RejectedBy') return unchanged(rollout.name);
  refuseIf(objectionToRejection(rollout));
  const wave = rollout.plan?.waves[rollout.wave];
  const rejected = ended(rollout, 'Aborted', reason('RejectedBy', entry.by, wave?.name ?? ''), now);
  return amended(rejected, { ...entry, wave: wave?.weight });
}

/** The lane is paused too: the next commit might be unrelated, and would carry the aborted change on. */
export function abort(snapshot: Snapshot, rollout: Rollout, entry: AuditEntry): Decision {
  const { now, members } = snapshot;
  if (rollout.reason.code === 'AbortedBy') return unchanged(rollout.name);
  refuseIf(hasEnded(rollout) ? `${rollout.name} has ended already.` : undefined);
  const aborted = ended(rollout, 'Aborted', reason('AbortedBy', entry.by), now);
  // A claimed sync may yet be on its way, from a replica that is frozen. It cannot land on a newer version.
  const actions = rollout.claims.flatMap(({ member: index, resourceVersion }) => {
    const member = members.get(rollout.plan?.members[index]?.uid ?? '');
    return member?.resourceVersion === resourceVersion ? touching(member) : [];
  });
  return { ...amended(aborted, entry), scope: pausing(snapshot), actions };
}

export function retry(snapshot: Snapshot, rollout: Rollout, entry: AuditEntry): Decision {
  refuseIf(objectionToRetry(snapshot, rollout));
  return ask(snapshot, { ...again(snapshot, rollout), action: 'retry', by: entry.by }, entry);
}

export function rollback(snapshot: Snapshot, rollout: RolloutRef, entry: AuditEntry): Decision {
  refuseIf(objectionToRollback(snapshot, rollout));
  return ask(
    snapshot,
    { ...rollbackRequest(snapshot, rollout), after: rollout.name, action: 'rollback', by: entry.by },
    entry,
  );
}

export function skip(snapshot: Snapshot, rollout: Rollout, name: string, entry: AuditEntry): Decision {
  const member = memberNamed(snapshot, name);
  const index = rollout.plan?.members.findIndex(({ uid, wave }) => uid === member.uid && wave !== undefined) ?? -1;
  const own = rollout.progress[index];
  if (own?.state === 'skipped') return unchanged(rollout.name);
  refuseIf(objectionToSkip(rollout, name, own));
  if (own && !skipOpensRollout(rollout, own)) {
    return amended(
      { ...rollout, progress: rollout.progress.with(index, { ...own, state: 'skipped', stopwatch: 0 }) },
      entry,
    );
  }
  refuseIf(
    rollout === snapshot.latest ? undefined : `${name} has failed, and ${rollout.name} is not the latest rollout.`,
  );
  refuseIf(objectionToRepeating(snapshot, kindOf(rollout)));
  const request = again(snapshot, rollout);
  const others = request.skip?.filter(({ uid }) => uid !== member.uid) ?? [];
  return ask(
    snapshot,
    { ...request, action: 'skip', by: entry.by, skip: [...others, skipOf(snapshot, rollout, member)] },
    entry,
  );
}

/** A rollout that failed before it had pins was about one of the revisions that Argo CD shows for those streams. */
function skipOf({ members }: Snapshot, { plan }: Rollout, { uid, spec, streams }: Member): Skip {
  const frozen = plan?.members.find((member) => member.uid === uid);
  if (plan && frozen) return { uid, spec: frozen.spec, revisions: pinsOf(plan, frozen) };
  const keys = new Set(streams.map(({ key }) => key));
  const shown = [...members.values()].flatMap((other) =>
    other.comparison.revisions.filter((_, source) => keys.has(other.streams[source]?.key ?? '')),
  );
  return { uid, spec, revisions: [...new Set(shown)].slice(0, MOST_REVISIONS) };
}

/** The terms of a rollout that tries this one again. One that was never frozen has only those that it was asked for. */
function again(snapshot: Snapshot, rollout: Rollout): Omit<Request, 'action' | 'by'> {
  const { plan, request, name } = rollout;
  if (isRollback(rollout)) return rollbackRequest(snapshot);
  const promotion = isPromotion(rollout) && { wave: request?.wave, despitePause: snapshot.paused || undefined };
  if (!plan) return { ...request, ...promotion, after: name };
  return { ...promotion, after: name, samePins: true, pin: request?.pin && { ...request.pin, headOnly: false } };
}

/** Opens the rollout, or has the latest make way for it. */
export function ask(snapshot: Snapshot, request: Request, entry: AuditEntry): Decision {
  const { latest } = snapshot;
  if (!latest || opensAtOnce(snapshot, request)) return amended(requested(snapshot, request), entry);
  return amended({ ...latest, next: request }, entry, nextName(snapshot));
}

/** A start of the heads is a newer change like any other, and goes on beside a rollout that has left its first wave. */
export function opensAtOnce(snapshot: Snapshot, { action, pin }: Request): boolean {
  const { latest } = snapshot;
  return !latest || hasEnded(latest) || (action === 'start' && !pin && mayBeFollowed(latest) && hasRoom(snapshot));
}

export function nextName(snapshot: Snapshot): string {
  return opened(snapshot, reason('Starting')).name;
}
