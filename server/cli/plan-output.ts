import { listed } from '../argocd/excerpt';
import type { Diagnostic } from '../config/config';
import type { Placement } from '../plan/plan';
import type { ScopePlan } from './plan-sets';
import { counted, placementRows, waveRows } from './plan-tables';
import { printable } from './printable';

const MOST_NAMED = 10;

/** A terminal's codes for bold, red, yellow and faint. */
const STYLES = { heading: 1, error: 31, warning: 33, info: 2 };

/** Takes text that is already printable. */
type Paint = (style: keyof typeof STYLES, text: string) => string;

export function plansAsJson(plans: readonly ScopePlan[]): string {
  const namesIn = (placements: readonly Placement[]): string[] => placements.map(({ member }) => member.name);
  const scopes = plans.map(({ name, sets, managed, waves, leftOut, diagnostics }) => ({
    name,
    sets,
    managed,
    waves: waves.map((wave) => ({ weight: wave.weight, name: wave.name, applications: namesIn(wave.placements) })),
    leftOut: namesIn(leftOut),
    diagnostics: diagnostics.map(({ severity, code, message }) => ({ severity, code, message })),
  }));
  return `${JSON.stringify({ sets: scopes }, null, 2).split('\n').map(printable).join('\n')}\n`;
}

export function plansAsText(plans: readonly ScopePlan[], hasColour = false): string {
  const paint: Paint = (style, text) => (hasColour ? `\u001b[${STYLES[style]}m${text}\u001b[0m` : text);
  return plans.map((plan) => textOf(plan, paint)).join('\n');
}

function textOf(plan: ScopePlan, paint: Paint): string {
  const { name, sets, config, expanded, diagnostics } = plan;
  const notes = [
    ...noteOn('sets in this group', sets),
    ...(config ? [...noteOn('expanded from a list generator', expanded), ...policyLines(config)] : []),
  ];
  const heading = [paint('heading', printable(`${name}: ${summaryOf(plan)}`)), ...notes.map(printable)];
  const finding = ({ severity, code, message }: Diagnostic): string =>
    `${paint(severity, `${severity} [${code}]`)} ${printable(message)}`;
  const parts = [heading, table(waveRows(plan), paint), table(placementRows(plan), paint), diagnostics.map(finding)];
  return `${parts
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n  '))
    .join('\n\n  ')}\n`;
}

/** The first row is the heading. A column that is empty below it is not drawn, and so neither is an empty table. */
function table(rows: readonly string[][], paint: Paint): string[] {
  const [heading = [], ...body] = rows.map((row) => row.map(printable));
  if (body.length === 0) return [];
  const columns = heading.flatMap((title, index) => {
    const widest = body.reduce((width, row) => Math.max(width, row[index]?.length ?? 0), 0);
    return widest > 0 ? [{ index, width: Math.max(widest, title.length) }] : [];
  });
  const line = (row: readonly string[]): string =>
    columns
      .map(({ index, width }) => (row[index] ?? '').padEnd(width))
      .join('  ')
      .trimEnd();
  return [paint('heading', line(heading)), ...body.map(line)];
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
    ...noteOn('depends on', policy.dependsOn),
    ...(policy.onFailure === 'rollback' ? ['on failure: roll back'] : []),
    ...noteOn('self-heal', selfHeal),
    ...noteOn('notify', policy.notify),
  ];
}
