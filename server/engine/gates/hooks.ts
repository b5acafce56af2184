import type { Member } from '../../argocd/application/member';
import { append } from '../../common/lists';
import { laneOf } from '../../plan/lanes';
import { isAway } from '../model/rollout';
import { policyOf, type Snapshot } from '../model/snapshot';
import { wasDeployedAtPins } from '../sync/evidence';
import type { MemberRun } from '../sync/member-run';
import { isProver } from './confirm';
import { runsIn, type WaveMembers } from './wave-members';

/**
 * Argo CD sees no change in a hook, and does not show one that has never run. So any sync may run a hook that no earlier
 * wave has. Hence, before a member is synced, the one most like it in the first wave must have been synced at the same
 * pins. If it is known to have hooks, so must the one most like it in the first wave that has any.
 */

/** The members of `wave` that have to run their hooks before `syncing`, of later waves, run theirs. */
export function owedHooks(
  snapshot: Snapshot,
  waves: readonly WaveMembers[],
  wave: WaveMembers,
  syncing: readonly MemberRun[],
): MemberRun[] {
  const passed = wave.runs.filter(({ progress }) => progress.state === 'passed');
  return owedAmong(snapshot, waves.slice(0, wave.index), passed, syncing);
}

/** A member of `wave` that is held, deferred or failed without a sync, and would have to run its hooks, since no other can in its place. */
export function findAbsentHooks(
  snapshot: Snapshot,
  waves: readonly WaveMembers[],
  wave: WaveMembers,
  syncing: readonly MemberRun[],
): MemberRun | undefined {
  const isUnfit = ({ progress }: MemberRun): boolean => progress.state === 'failed' && !progress.synced;
  const away = [...wave.aside.filter(({ progress }) => isAway(progress.state)), ...wave.runs.filter(isUnfit)];
  const absent = [...new Set(away.map(({ frozen }) => frozen.set))].flatMap((set) => {
    const isOwn = ({ frozen }: MemberRun): boolean => frozen.set === set;
    return withoutStandIn(
      snapshot,
      away.filter(isOwn),
      wave.runs.filter((run) => isOwn(run) && !isUnfit(run)),
      syncing.filter(isOwn),
    );
  });
  return owedAmong(snapshot, waves.slice(0, wave.index), absent, syncing)[0];
}

/**
 * Words cannot tell another service, as web-dev is beside api-dev, from another cluster, as dev-eu is beside dev-us. So one
 * that alone shares a word with a later member is taken for a service, unless its wave has proved the change on other clusters.
 */
function withoutStandIn(
  { setting }: Snapshot,
  away: MemberRun[],
  present: MemberRun[],
  later: MemberRun[],
): MemberRun[] {
  if (present.length === 0) return away;
  const wordsIn = (runs: MemberRun[]): Set<string> => new Set(runs.flatMap(({ member }) => wordsOf(member)));
  const [known, wanted] = [wordsIn(present), wordsIn(later)];
  const clusterOf = ({ member }: MemberRun): string => laneOf(member, 'cluster', setting.clusters);
  const [rendered, clusters] = [new Set(present.map(renderingOf)), new Set(present.map(clusterOf))];
  const isProved = present.some(isProver);
  return away.filter((run) => {
    if (rendered.has(renderingOf(run)) || (isProved && !clusters.has(clusterOf(run)))) return false;
    return wordsOf(run.member).some((word) => wanted.has(word) && !known.has(word));
  });
}

function renderingOf({ member: { paths, hooks } }: MemberRun): string {
  return [paths, ...hooks].join(' ');
}

function owedAmong(
  snapshot: Snapshot,
  earlierWaves: readonly WaveMembers[],
  among: readonly MemberRun[],
  syncing: readonly MemberRun[],
): MemberRun[] {
  if (among.every(hasRunHooks)) return [];
  const earlier = runsIn(earlierWaves);
  const provesNew = ({ member }: MemberRun): boolean => policyOf(snapshot, member)?.newHooks !== 'ignore';
  return [...new Set(among.map(({ frozen }) => frozen.set))].flatMap((set) => {
    const isOwn = ({ frozen }: MemberRun): boolean => frozen.set === set;
    const [before, own, later] = [earlier.filter(isOwn), among.filter(isOwn), syncing.filter(isOwn)];
    const [hooked, plain] = [own.filter(hasHooks), own.filter((run) => !hasHooks(run))];
    const lists = [
      ...(before.some(hasHooks) ? [] : mostAlike(later.filter(mayHaveHooks), hooked)),
      ...(before.length > 0 ? [] : mostAlike(later.filter(provesNew), [...plain, ...hooked])),
    ];
    const owed = new Set<MemberRun>();
    for (const alike of lists) {
      if (alike[0] && !alike.some((run) => owed.has(run) || hasRunHooks(run))) owed.add(alike[0]);
    }
    return [...owed];
  });
}

function hasRunHooks(run: MemberRun): boolean {
  return run.progress.applied || wasDeployedAtPins(run);
}

function hasHooks({ member }: MemberRun): boolean {
  return member.hooks.length > 0;
}

function mayHaveHooks(run: MemberRun): boolean {
  return hasHooks(run) || !run.member.deployed;
}

/**
 * A set may hold several services, and only words tell them apart: web-dev is more like web-prod than api-dev is. No word
 * is known to be the service's, so a candidate is passed over only for one that shares all the words that it does, and more.
 * Returns lists of candidates that nothing tells apart. One of each list will do.
 */
function mostAlike(later: readonly MemberRun[], candidates: MemberRun[]): MemberRun[][] {
  if (candidates.length === 0) return [];
  const holders = new Map<string, MemberRun[]>();
  for (const run of candidates) for (const word of wordsOf(run.member)) append(holders, word, run);
  const tellsApart = (word: string): boolean => (holders.get(word) ?? candidates).length < candidates.length;
  const wanted = new Set(later.map(({ member }) => wordsOf(member).filter(tellsApart).join(' ')));

  return [...wanted].flatMap((text) => {
    const shared = new Map<MemberRun, string[]>();
    for (const word of text.split(' ')) for (const run of holders.get(word) ?? []) append(shared, run, word);
    const alike = new Map<string, MemberRun[]>();
    for (const [run, words] of shared) append(alike, words.join(' '), run);
    const all = [...alike.keys()].map((words) => words.split(' '));
    const isOutdone = (words: string[]): boolean =>
      all.some((other) => other.length > words.length && words.every((word) => other.includes(word)));
    const best = [...alike].flatMap(([words, runs]) => (isOutdone(words.split(' ')) ? [] : [runs]));
    return best.length > 0 ? best.flatMap(byLengthOfName) : byLengthOfName(candidates);
  });
}

/** web-dev and web-admin-dev share the same word with web-prod, and are not one service. */
function byLengthOfName(runs: readonly MemberRun[]): MemberRun[][] {
  const lists = new Map<number, MemberRun[]>();
  for (const run of runs) append(lists, split(run.member.name).length, run);
  return [...lists.values()];
}

function wordsOf({ name, paths, hooks }: Member): string[] {
  const marked = (mark: string, text: string): string[] => split(text).map((word) => `${mark}:${word}`);
  return [...new Set([...split(name), ...marked('path', paths), ...marked('hook', hooks.join(' '))])].sort();
}

function split(text: string): string[] {
  return text.toLowerCase().match(/[a-z0-9]+/g) ?? [];
}
