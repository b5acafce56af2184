import type { Member } from '../argocd/member';
import { touching } from '../rollout/barrier';
import { opened, requested } from '../rollout/open';
import { pausing } from '../rollout/pause';
import { reason } from '../rollout/reasons';
import { ended, hasEnded, isFrozen, isRollback, pinsOf } from '../rollout/record';
import type { Deed, Request, Rollout, Skip } from '../rollout/record';
import { CommandRefused } from '../rollout/refusal';
import { rollbackRequest } from '../rollout/rollback-request';
import type { Situation } from '../rollout/situation';
import { amended, refuseIf, unchanged, type Decision } from './decision';
import {
  isApproved,
  objectionToApproval,
  objectionToRepeating,
  objectionToRetry,
  objectionToRollback,
  objectionToSkip,
  skipOpensRollout,
} from './objections';
import { memberNamed } from './scope-commands';

const MOST_REVISIONS = 10;

export function approve(rollout: Rollout, weight: number, deed: Deed): Decision {
  if (!isFrozen(rollout)) throw new CommandRefused('not-applicable', `${rollout.name} has no waves to approve.`);
  const { waves, members } = rollout.plan;
  const wave = waves.findIndex((other) => other.weight === weight);
  if (isApproved(rollout, wave)) return unchanged(rollout.name);
  refuseIf(objectionToApproval(rollout, wave));
  const progress = rollout.progress.map((own, index) =>
    members[index]?.wave === wave ? { ...own, approved: true } : own,
  );
  return amended({ ...rollout, progress }, deed);
}

/** The scope is paused too: the next commit might be unrelated, and would carry the aborted change on. */
export function abort(situation: Situation, rollout: Rollout, deed: Deed): Decision {
  const { now, members } = situation;
  if (rollout.reason.code === 'AbortedBy') return unchanged(rollout.name);
  refuseIf(hasEnded(rollout) ? `${rollout.name} has ended already.` : undefined);
  const aborted = ended(rollout, 'Aborted', reason('AbortedBy', deed.by), now);
  // A claimed sync may yet be on its way, from a replica that is frozen. It cannot land on a newer version.
  const actions = rollout.claims.flatMap(({ member: index, resourceVersion }) => {
    const member = members.get(rollout.plan?.members[index]?.uid ?? '');
    return member?.resourceVersion === resourceVersion ? touching(member) : [];
  });
  return { ...amended(aborted, deed), scope: pausing(situation), actions };
}

export function retry(situation: Situation, rollout: Rollout, deed: Deed): Decision {
  refuseIf(objectionToRetry(situation, rollout));
  return ask(situation, { ...again(situation, rollout), action: 'retry', by: deed.by }, deed);
}

export function rollback(situation: Situation, rollout: Rollout, deed: Deed): Decision {
  refuseIf(objectionToRollback(situation, rollout));
  return ask(situation, { ...rollbackRequest(situation), after: rollout.name, action: 'rollback', by: deed.by }, deed);
}

export function skip(situation: Situation, rollout: Rollout, name: string, deed: Deed): Decision {
  const member = memberNamed(situation, name);
  const index = rollout.plan?.members.findIndex(({ uid, wave }) => uid === member.uid && wave !== undefined) ?? -1;
  const own = rollout.progress[index];
  if (own?.state === 'skipped') return unchanged(rollout.name);
  refuseIf(objectionToSkip(rollout, name, own));
  if (own && !skipOpensRollout(rollout, own)) {
    return amended(
      { ...rollout, progress: rollout.progress.with(index, { ...own, state: 'skipped', stopwatch: 0 }) },
      deed,
    );
  }
  refuseIf(objectionToRepeating(situation, isRollback(rollout)));
  const request = again(situation, rollout);
  const others = request.skip?.filter(({ uid }) => uid !== member.uid) ?? [];
  return ask(
    situation,
    { ...request, action: 'skip', by: deed.by, skip: [...others, skipOf(situation, rollout, member)] },
    deed,
  );
}

/** A rollout that failed before it had pins was about one of the revisions that Argo CD shows for those streams. */
function skipOf({ members }: Situation, { plan }: Rollout, { uid, spec, streams }: Member): Skip {
  const frozen = plan?.members.find((member) => member.uid === uid);
  if (plan && frozen) return { uid, spec: frozen.spec, revisions: pinsOf(plan, frozen) };
  const keys = new Set(streams.map(({ key }) => key));
  const shown = [...members.values()].flatMap((other) =>
    other.comparison.revisions.filter((_, source) => keys.has(other.streams[source]?.key ?? '')),
  );
  return { uid, spec, revisions: [...new Set(shown)].slice(0, MOST_REVISIONS) };
}

/** The terms of a rollout that tries this one again. One that was never frozen has only those that it was asked for. */
function again(situation: Situation, rollout: Rollout): Omit<Request, 'action' | 'by'> {
  const { plan, request, name } = rollout;
  if (isRollback(rollout)) return rollbackRequest(situation);
  if (!plan) return { ...request, after: name };
  return { after: name, samePins: true, pin: request?.pin && { ...request.pin, headOnly: false } };
}

/** Opens the rollout, or has the open one make way for it. */
export function ask(situation: Situation, request: Request, deed: Deed): Decision {
  const { latest } = situation;
  if (!latest || hasEnded(latest)) return amended(requested(situation, request), deed);
  return amended({ ...latest, next: request }, deed, nextName(situation));
}

export function nextName(situation: Situation): string {
  return opened(situation, reason('Starting')).name;
}
