import { listed } from '../argocd/excerpt';
import type { Diagnostic, Policy } from '../config/config';
import type { Placement } from '../plan/plan';
import type { SetPlan } from './plan-sets';
import { counted, placementRows, waveRows } from './plan-tables';
import { printable } from './printable';

/** A terminal's codes for bold, red, yellow and faint. */
const STYLES = { heading: 1, error: 31, warning: 33, info: 2 };

/** Takes text that is already printable. */
type Paint = (style: keyof typeof STYLES, text: string) => string;

export function plansAsJson(plans: readonly SetPlan[]): string {
  const namesIn = (placements: readonly Placement[]): string[] => placements.map(({ member }) => member.name);
  const sets = plans.map(({ name, managed, waves, leftOut, diagnostics }) => ({
    name,
    managed,
    waves: waves.map((wave) => ({ weight: wave.weight, name: wave.name, applications: namesIn(wave.placements) })),
    leftOut: namesIn(leftOut),
    diagnostics: diagnostics.map(({ severity, code, message }) => ({ severity, code, message })),
  }));
  return `${JSON.stringify({ sets }, null, 2).split('\n').map(printable).join('\n')}\n`;
}

export function plansAsText(plans: readonly SetPlan[], hasColour = false): string {
  const paint: Paint = (style, text) => (hasColour ? `\u001b[${STYLES[style]}m${text}\u001b[0m` : text);
  return plans.map((plan) => textOf(plan, paint)).join('\n');
}

function textOf(plan: SetPlan, paint: Paint): string {
  const { name, config, expanded, diagnostics } = plan;
  const notes = config ? [...expansionNote(expanded), ...policyLines(config.policy)] : [];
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

function summaryOf({ managed, isComplete, waves, leftOut, diagnostics }: SetPlan): string {
  if (!managed) return 'not managed (no rule in argocd-waves.io/syncset and no field in argocd-waves.io/policy)';
  if (diagnostics.some(({ severity }) => severity === 'error')) return 'invalid, so no rollout would start';
  const placed = waves.reduce((sum, { placements }) => sum + placements.length, 0);
  if (!isComplete) return `${counted(waves.length, 'wave')}, ${placed > 0 ? 'some ' : ''}Applications not known`;
  const summary = `${counted(placed, 'Application')} in ${counted(waves.length, 'wave')}`;
  return leftOut.length > 0 ? `${summary}, ${leftOut.length} left out` : summary;
}

function expansionNote(sets: readonly string[]): string[] {
  return sets.length > 0 ? [`expanded from a list generator: ${listed(sets)}`] : [];
}

function policyLines({ onFailure, selfHeal, notify = [] }: Policy): string[] {
  return [
    ...(onFailure === 'rollback' ? ['on failure: roll back'] : []),
    ...(selfHeal === undefined ? [] : [`self-heal: ${selfHeal ? 'on' : 'off'}`]),
    ...(notify.length > 0 ? [`notify: ${notify.join(', ')}`] : []),
  ];
}
