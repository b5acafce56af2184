import type { Member } from '../../argocd/application/member';
import { wasDeployedAtPins } from '../sync/evidence';
import type { MemberRun } from '../sync/member-run';
import { runsIn, type WaveMembers } from './wave-members';

/**
 * Argo CD sees no change in a hook, so a sync may run one that no earlier wave has. Hence, before a member with hooks is
 * synced, its counterpart in the first wave that has any must have been synced at the same pins.
 */

/** The members of `wave` that have to run their hooks before `syncing`, of later waves, run theirs. */
export function owedHooks(
  waves: readonly WaveMembers[],
  wave: WaveMembers,
  syncing: readonly MemberRun[],
): MemberRun[] {
  const hooked = wave.runs.filter(({ member, progress }) => member.hooks.length > 0 && progress.state === 'passed');
  if (hooked.every(hasRunHooks)) return [];
  const earlier = runsIn(waves.slice(0, wave.index)).filter(({ member }) => member.hooks.length > 0);
  const sets = new Set(hooked.map(({ frozen }) => frozen.set));
  for (const { frozen } of earlier) sets.delete(frozen.set);
  return [...sets].flatMap((set) => {
    const isOwn = ({ frozen }: MemberRun): boolean => frozen.set === set;
    return counterpartsOf(
      syncing.filter((run) => isOwn(run) && mayHaveHooks(run.member)),
      hooked.filter(isOwn),
    )
      .filter((alike) => !alike.some(hasRunHooks))
      .flatMap((alike) => alike.slice(0, 1));
  });
}

export function hasRunHooks(run: MemberRun): boolean {
  return run.progress.applied || wasDeployedAtPins(run);
}

function mayHaveHooks({ hooks, deployed }: Member): boolean {
  return hooks.length > 0 || !deployed;
}

/**
 * A set may hold several services, and only names tell them apart: web-dev is more like web-prod than api-dev is. Returns
 * lists of members that share the same words with one of `later`, and no fewer than any other. One of each list will do.
 */
function counterpartsOf(later: readonly MemberRun[], candidates: readonly MemberRun[]): MemberRun[][] {
  const named = candidates.map((run) => ({ run, words: wordsOf(run.member) }));
  const known = new Set(named.flatMap(({ words }) => words));
  const wanted = new Set(
    later.map(({ member }) =>
      wordsOf(member)
        .filter((word) => known.has(word))
        .join(' '),
    ),
  );
  return [...wanted].flatMap((text) => {
    const own = new Set(text.split(' '));
    const alike = new Map<string, MemberRun[]>();
    let most = 0;
    for (const { run, words } of named) {
      const shared = words.filter((word) => own.has(word));
      if (shared.length > most) alike.clear();
      most = Math.max(most, shared.length);
      if (shared.length < most) continue;
      const key = shared.join(' ');
      if (!alike.has(key)) alike.set(key, []);
      alike.get(key)?.push(run);
    }
    return [...alike.values()];
  });
}

/** Of its name and of its hooks' names. Words with digits number clusters and runs, and name no service. */
function wordsOf({ name, hooks }: Member): string[] {
  const split = (text: string): string[] => text.split(/[.-]/).filter((word) => /^[a-z]+$/.test(word));
  return [...new Set([...split(name), ...hooks.flatMap(split).map((word) => `hook:${word}`)])].sort();
}
