import type { Member } from '../../argocd/application/member';
import { policyOf, type Snapshot } from '../model/snapshot';
import { wasDeployedAtPins } from '../sync/evidence';
import type { MemberRun } from '../sync/member-run';
import { runsIn, type WaveMembers } from './wave-members';

/**
 * Argo CD sees no change in a hook, and does not show one that has never run. So any sync may run a hook that no earlier
 * wave has. Hence a member's counterpart in the first wave must have been synced at the same pins before it is, and so
 * must its counterpart in the first wave that is known to have hooks, if it has some itself.
 */

/** The members of `wave` that have to run their hooks before `syncing`, of later waves, run theirs. */
export function owedHooks(
  snapshot: Snapshot,
  waves: readonly WaveMembers[],
  wave: WaveMembers,
  syncing: readonly MemberRun[],
): MemberRun[] {
  const passed = wave.runs.filter(({ progress }) => progress.state === 'passed');
  if (passed.every(hasRunHooks)) return [];
  const earlier = runsIn(waves.slice(0, wave.index));
  const hasHooks = ({ member }: MemberRun): boolean => member.hooks.length > 0;
  return [...new Set(passed.map(({ frozen }) => frozen.set))].flatMap((set) => {
    const isOwn = ({ frozen }: MemberRun): boolean => frozen.set === set;
    const [before, own, later] = [earlier.filter(isOwn), passed.filter(isOwn), syncing.filter(isOwn)];
    const hooked = before.some(hasHooks) ? [] : own.filter(hasHooks);
    const known = firstOfUnsynced(
      counterpartsOf(
        later.filter(({ member }) => mayHaveHooks(member)),
        hooked,
      ).flat(),
    );
    const unknown =
      before.length > 0 ? [] : later.filter(({ member }) => policyOf(snapshot, member)?.newHooks !== 'ignore');
    const alike = counterpartsOf(unknown, own).map((lists) =>
      lists.flat().sort((a, b) => Number(hasHooks(a)) - Number(hasHooks(b))),
    );
    return [...known, ...firstOfUnsynced(alike.filter((runs) => !runs.some((run) => known.includes(run))))];
  });
}

function firstOfUnsynced(lists: readonly MemberRun[][]): MemberRun[] {
  return lists.filter((runs) => !runs.some(hasRunHooks)).flatMap((runs) => runs.slice(0, 1));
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
function counterpartsOf(later: readonly MemberRun[], candidates: readonly MemberRun[]): MemberRun[][][] {
  const named = candidates.map((run) => ({ run, words: wordsOf(run.member) }));
  const known = new Set(named.flatMap(({ words }) => words));
  const wanted = new Set(
    later.map(({ member }) =>
      wordsOf(member)
        .filter((word) => known.has(word))
        .join(' '),
    ),
  );
  return [...wanted].map((text) => {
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
