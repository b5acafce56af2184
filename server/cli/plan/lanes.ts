import { byName } from '../../common/text';
import { nearest } from '../../config/diagnostics';
import { DEFAULT_LANE } from '../../plan/lanes';
import type { Plan } from '../../plan/placement/plan';
import { laneTitle } from '../lane-name';
import type { ScopePlan } from './sets';

/** By name, whatever the order of the input. */
export function lanesOf({ lanes }: Plan): (Plan & { name: string })[] {
  return [...(lanes ?? [])].map(([name, plan]) => ({ ...plan, name })).sort(byName);
}

/** What splits the set, and where that may not do what was meant. */
export function laneNotes(plan: ScopePlan): string[] {
  const { by, maxParallel } = plan.config?.policy.lanes ?? {};
  if (by === undefined) return [];
  const limit = maxParallel === undefined ? '' : `, ${maxParallel} at once in all lanes together`;
  const remark = by === 'cluster' ? remarkOnClusters(plan) : remarkOnLabel(plan, by.label);
  return [`lanes: by ${by === 'cluster' ? by : `the label ${by.label}`}${limit}`, ...(remark ? [remark] : [])];
}

function remarkOnLabel({ lanes, waves, leftOut }: Plan, label: string): string | undefined {
  if (lanes?.size !== 1 || !lanes.has(DEFAULT_LANE)) return undefined;
  const placements = [...waves.flatMap((wave) => wave.placements), ...leftOut];
  const meant = nearest(label, [...new Set(placements.flatMap(({ member }) => Object.keys(member.labels)))], 2);
  const hint = meant && meant !== label ? ` (did you mean ${meant}?)` : '';
  return `no Application has a value for the label ${label}${hint}, so all share one lane`;
}

function remarkOnClusters({ lanes, hasClusters }: ScopePlan): string | undefined {
  const hasAddress = [...(lanes?.keys() ?? [])].some((name) => name.includes('://'));
  return hasAddress && !hasClusters
    ? "the input has no cluster Secrets, so a server's address stands for its cluster's name"
    : undefined;
}

/** A heading and a row for each lane, with the number of its Applications in each wave. */
export function laneRows(plan: Plan): string[][] {
  const rows = lanesOf(plan).map(({ name, waves, leftOut }) => [
    laneTitle(name),
    ...plan.waves.map(({ weight }) => String(waves.find((own) => own.weight === weight)?.placements.length || '-')),
    leftOut.length > 0 ? String(leftOut.length) : '',
  ]);
  return [['LANE', ...plan.waves.map(({ name }) => name), '(left out)'], ...rows];
}

/** By UID. Empty for a set without lanes. */
export function laneTitlesByMember(plan: Plan): Map<string, string> {
  return new Map(
    lanesOf(plan).flatMap(({ name, waves, leftOut }) =>
      [...waves.flatMap(({ placements }) => placements), ...leftOut].map(({ member }) => [member.uid, laneTitle(name)]),
    ),
  );
}
