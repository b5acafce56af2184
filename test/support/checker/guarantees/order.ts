import { sourcesOf } from '../../../../server/demo/argocd/requests';
import type { DeclaredWave } from '../declared';
import { underEveryFleet, type Guarantee, type Sent } from '../guarantee';
import type { History } from '../history';
import { UNLISTED, type Layout } from '../layout';
import type { MemberHistory } from '../member-history';
import { hasProvedChange, isAwaited, isMember, mayChange } from '../proof';
import { isCatchUp, isGivenUp, isReplaced } from '../records';

/**
 * No member gets a change before every earlier wave has passed on it, or unapproved, or while one is Degraded. A wave
 * may carry `maxFailures` members that were given up.
 */
export const order: Guarantee = {
  *onSync(sent, history) {
    const { member, rollout, revisions } = sent;
    yield* underEveryFleet(rollout, (layout) => {
      const skipped = firstUnproved(sent, layout, history);
      return skipped && `${member.name} was synced at ${revisions} before ${skipped} had passed on that change.`;
    });
    yield* underEveryFleet(rollout, (layout) => {
      const isAllowed = !layout.waveOf(member.name).approval || history.people.mayHaveApproved(member.name, rollout);
      return isAllowed ? undefined : `${member.name} was synced at ${revisions}, which nobody had approved for it.`;
    });
    yield* underEveryFleet(rollout, (layout) => {
      const relapsed = [...history.degraded].find((other) => holdsBack(other, sent, layout, history));
      return relapsed && `${member.name} was synced while ${relapsed.name}, of an earlier wave, was Degraded.`;
    });
  },
};

function holdsBack(degraded: MemberHistory, { member, rollout, horizon }: Sent, layout: Layout, history: History) {
  const { index, waitFor } = layout.waveOf(degraded.name);
  if (isCatchUp(rollout) || isReplaced(degraded.name, rollout, history)) return false;
  if (index === UNLISTED || index >= layout.waveOf(member.name).index || waitFor !== 'healthy') return false;
  if (degraded.degradedSince >= horizon.watched || isGivenUp(rollout, degraded.name)) return false;
  return isAwaited(degraded, rollout, layout, history);
}

/** How many waves have proved a change. A proof is never lost, and a large fleet cannot be gone through for each sync. */
const provedWaves = new WeakMap<Layout, Map<string, number>>();

function firstUnproved(sent: Sent, layout: Layout, history: History): string | undefined {
  const template = sourcesOf(sent.request.sync).map((source) => ({ ...source, path: undefined }));
  const change = JSON.stringify([sent.revisions, template, layout.shareOf(sent.member.name).set]);
  const proved = provedWaves.get(layout) ?? new Map<string, number>();
  provedWaves.set(layout, proved);
  for (const wave of layout.before(sent.member.name).slice(proved.get(change))) {
    const unproved = lacksProof(wave, sent, layout, history);
    if (unproved) return unproved.name;
    proved.set(change, wave.index + 1);
  }
  return undefined;
}

function lacksProof(wave: DeclaredWave, sent: Sent, layout: Layout, history: History): MemberHistory | undefined {
  const { rollout } = sent;
  const members = wave.names.map((name) => history.member(name));
  const lacking = members.filter(
    (other) => isMember(other, rollout, layout) && !hasProvedChange(other, sent, layout, history),
  );
  const failed = lacking.filter((other) => isAwaited(other, rollout, layout, history));
  const unexcused = failed.find(({ name }) => !isGivenUp(rollout, name)) ?? failed[wave.maxFailures];
  if (unexcused) return unexcused;

  // A wave lets nothing by if none that the change is for has passed, unless a person has skipped a member. In a group,
  // another set's pass says nothing of the change that this set is getting.
  const isChanging = (other: MemberHistory) =>
    lacking.includes(other) &&
    ((failed.includes(other) && mayChange(other, rollout, history)) ||
      !hasProvedChange(other, sent, layout, history, { ...layout.termsOf(other.name), waitFor: 'synced' }));
  const isSettled = (other: MemberHistory) =>
    other.wasDeletedSince(rollout.created.at) ||
    history.people.mayHaveSkipped(other.name, rollout) ||
    (!lacking.includes(other) && mayChange(other, rollout, history));
  const siblings = members.filter(({ name }) => layout.shareOf(name) === layout.shareOf(sent.member.name));
  for (const those of [members, siblings]) {
    const changing = those.find(isChanging);
    if (changing && !those.some(isSettled)) return changing;
  }
  return undefined;
}
