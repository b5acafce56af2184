import { listed } from '../../common/text';
import type { Diagnostic } from '../../config/config';
import type { Placement, Plan } from '../../plan/placement/plan';
import { table, type Colour, type Line } from '../terminal';
import { laneNotes, laneRows, lanesOf } from './lanes';
import type { ScopePlan } from './sets';
import { counted, placementRows, waveRows } from './tables';
import { describeDependency } from '../../config/dependencies';

const MOST_NAMED = 10;

const COLOURS: Record<Diagnostic['severity'], Colour> = { error: 'red', warning: 'yellow', info: 'dim' };
const INDENT = '  ';

export function planReport(plans: readonly ScopePlan[]): object {
  const scopes = plans.map((plan) => ({
    name: plan.name,
    sets: plan.sets,
    managed: plan.managed,
    ...placementsReport(plan),
    lanes: plan.lanes && lanesOf(plan).map((lane) => ({ name: lane.name, ...placementsReport(lane) })),
    diagnostics: plan.diagnostics.map(({ severity, code, message }) => ({ severity, code, message })),
  }));
  return { sets: scopes };
}

function placementsReport({ waves, leftOut }: Plan): object {
  const namesIn = (placements: readonly Placement[]): string[] => placements.map(({ member }) => member.name);
  return {
    waves: waves.map(({ weight, name, placements }) => ({ weight, name, applications: namesIn(placements) })),
    leftOut: namesIn(leftOut),
  };
}

export function planLines(plans: readonly ScopePlan[]): Line[] {
  const paragraphs = plans.flatMap(paragraphsOf).filter((lines) => lines.length > 0);
  return paragraphs.flatMap((lines) => [[], ...lines]).slice(1);
}

function paragraphsOf(plan: ScopePlan): Line[][] {
  const { name, sets, config, expanded, diagnostics } = plan;
  const notes = [
    ...noteOn('sets in this group', sets),
    ...(config ? [...noteOn('expanded from a list generator', expanded), ...policyLines(config)] : []),
    ...laneNotes(plan),
  ];
  return [
    [[{ text: `${name}: ${summaryOf(plan)}`, colour: 'bold' }], ...notes.map((note) => [INDENT, note])],
    drawn(waveRows(plan)),
    drawn(laneRows(plan)),
    drawn(placementRows(plan)),
    diagnostics.map(({ severity, code, message }) => [
      INDENT,
      { text: `${severity} [${code}]`, colour: COLOURS[severity] },
      ` ${message}`,
    ]),
  ];
}

/** A column that is empty below its heading is not drawn, and so neither is an empty table. */
function drawn([heading = [], ...body]: readonly string[][]): Line[] {
  if (body.length === 0) return [];
  const isUsed = heading.map((_title, column) => body.some((row) => row[column]));
  const used = (row: readonly string[]): string[] => row.filter((_cell, column) => isUsed[column]);
  return table([used(heading).map((text) => ({ text, colour: 'bold' as const })), ...body.map(used)], INDENT);
}

function summaryOf({ managed, isComplete, waves, lanes, leftOut, diagnostics }: ScopePlan): string {
  if (!managed) return 'not managed (no rule in argocd-waves.io/syncset and no field in argocd-waves.io/policy)';
  if (diagnostics.some(({ severity }) => severity === 'error')) return 'invalid, so no rollout would start';
  const placed = waves.reduce((sum, { placements }) => sum + placements.length, 0);
  if (!isComplete) return `${counted(waves.length, 'wave')}, ${placed > 0 ? 'some ' : ''}Applications not known`;
  const split = lanes ? ` and ${counted(lanes.size, 'lane')}` : '';
  const summary = `${counted(placed, 'Application')} in ${counted(waves.length, 'wave')}${split}`;
  return leftOut.length > 0 ? `${summary}, ${leftOut.length} left out` : summary;
}

function noteOn(subject: string, names: readonly string[] = []): string[] {
  return names.length > 0 ? [`${subject}: ${listed(names, MOST_NAMED)}`] : [];
}

function policyLines({ policy, sets }: NonNullable<ScopePlan['config']>): string[] {
  const selfHeal = [...sets].flatMap(([name, { policy: own }]) =>
    own.selfHeal === undefined ? [] : `${own.selfHeal ? 'on' : 'off'}${policy.group ? ` in ${name}` : ''}`,
  );
  return [
    ...noteOn('depends on', policy.dependsOn?.map(describeDependency)),
    ...(policy.onFailure === 'rollback' ? ['on failure: roll back'] : []),
    ...noteOn('self-heal', selfHeal),
    ...noteOn('notify', policy.notify),
  ];
}
