import { listed } from '../../common/text';
import type { Diagnostic } from '../../config/config';
import type { Placement } from '../../plan/placement/plan';
import { table, type Colour, type Line } from '../terminal';
import type { ScopePlan } from './sets';
import { counted, placementRows, waveRows } from './tables';
import { describeDependency } from '../../config/dependencies';

const MOST_NAMED = 10;

const COLOURS: Record<Diagnostic['severity'], Colour> = { error: 'red', warning: 'yellow', info: 'dim' };
const INDENT = '  ';

export function planReport(plans: readonly ScopePlan[]): object {
  const namesIn = (placements: readonly Placement[]): string[] => placements.map(({ member }) => member.name);
  const scopes = plans.map(({ name, sets, managed, waves, leftOut, diagnostics }) => ({
    name,
    sets,
    managed,
    waves: waves.map((wave) => ({ weight: wave.weight, name: wave.name, applications: namesIn(wave.placements) })),
    leftOut: namesIn(leftOut),
    diagnostics: diagnostics.map(({ severity, code, message }) => ({ severity, code, message })),
  }));
  return { sets: scopes };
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
  ];
  return [
    [[{ text: `${name}: ${summaryOf(plan)}`, colour: 'bold' }], ...notes.map((note) => [INDENT, note])],
    drawn(waveRows(plan)),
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

function summaryOf({ managed, isComplete, waves, leftOut, diagnostics }: ScopePlan): string {
  if (!managed) return 'not managed (no rule in argocd-waves.io/syncset and no field in argocd-waves.io/policy)';
  if (diagnostics.some(({ severity }) => severity === 'error')) return 'invalid, so no rollout would start';
  const placed = waves.reduce((sum, { placements }) => sum + placements.length, 0);
  if (!isComplete) return `${counted(waves.length, 'wave')}, ${placed > 0 ? 'some ' : ''}Applications not known`;
  const summary = `${counted(placed, 'Application')} in ${counted(waves.length, 'wave')}`;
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
