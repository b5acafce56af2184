import { append } from '../common/lists';
import type { PastWaveView } from '../contract/history';
import { MOST_WAVE_ENDS } from '../engine/model/counts';
import { shownPins } from '../engine/model/pins';
import type { Entry } from '../engine/model/plan-index';
import { hasReceived, pinsOf, type FrozenPlan, type FrozenRollout } from '../engine/model/rollout';
import type { WaveRollout } from './objects';

/** What a WaveRollout has in place of the progress, so that the history needs no plan. No decision rests on it. */

export type Approval = NonNullable<PastWaveView['approvals']>[number];

/** Most of a wave's Applications go the same way, and every kept WaveRollout is held in memory. */
interface Syncs {
  project: string;
  from: string[];
  to: string[];
  failed?: true;
  names: string[];
}

export interface WaveSummary extends NonNullable<PastWaveView['counts']> {
  /** It has passed with something new on it. */
  released?: true;
  syncs?: Syncs[];
  /** Those that it took over from an earlier rollout. Its own are among its actions. */
  approvals?: Approval[];
}

const MOST_APPLICATIONS = 50;
/** Together with the counts, less than the progress and the claims that a WaveRollout leaves out. */
const MOST_BYTES = { applications: 32 * 1024, approvals: 16 * 1024 };

/** One for each of the first waves. `earlier` are the lane's WaveRollouts, newest first, from its own on. */
export function summaryOf(rollout: FrozenRollout, earlier: readonly WaveRollout[]): WaveSummary[] {
  const { plan, progress } = rollout;
  const waves = plan.waves.slice(0, MOST_WAVE_ENDS).map((): Entry[] => []);
  plan.members.forEach((frozen, index) => {
    const own = progress[index];
    if (own && own.state !== 'unaffected') waves[frozen.wave ?? -1]?.push({ frozen, progress: own });
  });
  const syncs = sampled(
    waves.map((entries) =>
      failedFirst(entries.filter((entry) => entry.progress.synced)).map((entry) => syncOf(plan, entry)),
    ),
    MOST_BYTES.applications,
    MOST_APPLICATIONS,
  );
  const approvals = sampled(
    waves.map((entries, index) => approvalsTakenOver(rollout, index, entries, earlier)),
    MOST_BYTES.approvals,
  );
  return waves.map((entries, index) => {
    const passed = entries.filter((entry) => entry.progress.state === 'passed');
    const isReleased = index < rollout.wave && plan.undoes === undefined && passed.some(hasReceived);
    return {
      members: entries.length,
      passed: passed.length,
      failed: entries.filter(hasFailed).length,
      synced: entries.filter((entry) => entry.progress.synced).length,
      released: isReleased || undefined,
      syncs: unlessEmpty(joined(syncs[index] ?? [])),
      approvals: unlessEmpty(approvals[index] ?? []),
    };
  });
}

/** Who approved the wave of this weight, in this rollout or in one that it took the approval from. Oldest first. */
export function approvalsOf({ metadata, status }: WaveRollout, weight: number): Approval[] {
  const own = (status.actions ?? []).filter(({ action, wave }) => action === 'approve' && wave === weight);
  const index = status.waves?.findIndex((wave) => wave.weight === weight) ?? -1;
  const all = [
    ...(status.summary?.[index]?.approvals ?? []),
    ...own.map(({ by, at }) => ({ by, at, rollout: metadata.name })),
  ];
  return all.filter(({ by }, place) => all.findLastIndex((other) => other.by === by) === place);
}

/** They are copied, because the rollout that they were given to is dropped sooner. */
function approvalsTakenOver(
  { name, plan, audit }: FrozenRollout,
  index: number,
  entries: readonly Entry[],
  earlier: readonly WaveRollout[],
): Approval[] {
  const { weight = NaN, approval = false } = plan.waves[index] ?? {};
  if (!approval || !entries.some(({ progress }) => progress.approved)) return [];
  // An approval of its own marks the Applications in the same way, so only the first summary can tell.
  const known = earlier.find(({ metadata }) => metadata.name === name)?.status.summary;
  if (known ?? audit.some(({ action, wave }) => action === 'approve' && wave === weight))
    return known?.[index]?.approvals ?? [];
  const before = earlier.find(({ metadata, status }) => metadata.name !== name && status.plan && !status.catchesUp);
  // Otherwise the Applications have brought the approval from another lane.
  const isSameChange = shownPins(plan.pins).some((pin) =>
    before?.status.pins?.some(({ revision }) => revision === pin.revision),
  );
  return before && isSameChange ? approvalsOf(before, weight) : [];
}

function hasFailed({ progress }: Entry): boolean {
  return progress.state === 'failed';
}

function failedFirst(entries: readonly Entry[]): Entry[] {
  return [...entries.filter(hasFailed), ...entries.filter((entry) => !hasFailed(entry))].slice(0, MOST_APPLICATIONS);
}

function syncOf(plan: FrozenPlan, entry: Entry): Syncs {
  const { name, project, deployed, offered } = entry.frozen;
  const to = pinsOf(plan, entry.frozen);
  // Argo CD's history lacks a sync that failed, which is what a rollback then takes back.
  const isUnrecorded =
    deployed?.revisions.join() === to.join() && offered !== undefined && offered.revisions.length > 0;
  const from = isUnrecorded ? offered.revisions : (deployed?.revisions ?? []);
  return { project, from, to, failed: hasFailed(entry) || undefined, names: [name] };
}

function joined(syncs: readonly Syncs[]): Syncs[] {
  const alike = new Map<string, Syncs[]>();
  for (const sync of syncs) append(alike, JSON.stringify({ ...sync, names: undefined }), sync);
  return [...alike.values()].flatMap((all) => (all[0] ? { ...all[0], names: all.flatMap(({ names }) => names) } : []));
}

/** As many as fit, taking one of each wave in turn from the last, so that a large wave does not crowd out production. */
function sampled<Item>(waves: readonly Item[][], mostBytes: number, most = Infinity): Item[][] {
  const turns = waves
    .flatMap((items, wave) => items.map((item, rank) => ({ item, wave, rank })))
    .sort((a, b) => a.rank - b.rank || b.wave - a.wave);
  const kept = waves.map((): Item[] => []);
  let bytes = 0;
  for (const { item, wave } of turns.slice(0, most)) {
    bytes += Buffer.byteLength(JSON.stringify(item));
    if (bytes > mostBytes) break;
    kept[wave]?.push(item);
  }
  return kept;
}

function unlessEmpty<Item>(items: Item[]): Item[] | undefined {
  return items.length > 0 ? items : undefined;
}
