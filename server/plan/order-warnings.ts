import type { Member } from '../argocd/member';
import { streamOf, type Stream } from '../argocd/sources';
import type { Diagnostic } from '../config/config';
import { describeSome, quoted } from '../config/diagnostics';
import { about } from './naming';
import type { Placement, Wave } from './plan';

const AUTO_SYNC_FIX =
  'Set automated.enabled: false under spec.template.spec.syncPolicy of the ApplicationSet; its prune still applies.';

/** For a set whose `strategy.type` is RollingSync. */
export function rollingSyncDiagnostic(): Diagnostic {
  const message =
    'This set is only observed: its strategy.type is RollingSync, so Argo CD orders its syncs. To have these waves ' +
    'carried out, set automated.enabled: false in its template if it has auto-sync, then remove spec.strategy.';
  return { severity: 'warning', code: 'rolling-sync', message };
}

export function autoSyncWarnings(
  waves: readonly Wave[],
  leftOut: readonly Placement[],
  hasDependencies: boolean,
): Diagnostic[] {
  const syncsItself = ({ member }: Placement): boolean => member.autoSync;
  const [first, ...later] = waves.filter(({ placements }) => placements.length > 0);
  const gates = { dependsOn: hasDependencies, approval: first?.approval, before: first?.before.length };
  const gate = Object.entries(gates).find(([, isSet]) => isSet)?.[0];
  return [
    ...about(
      first && gate ? first.placements.filter(syncsItself) : [],
      'warning',
      'auto-sync',
      (names) =>
        `Order is not kept: auto-sync is on for ${names}, and does not wait for ${gate ?? ''}. ${AUTO_SYNC_FIX}`,
    ),
    ...about(
      later.flatMap(({ placements }) => placements.filter(syncsItself)),
      'warning',
      'auto-sync',
      (names) => `Order is not kept: auto-sync is on for ${names}, past the first wave. ${AUTO_SYNC_FIX}`,
    ),
    ...about(
      leftOut.filter(syncsItself),
      'warning',
      'auto-sync',
      (names) => `Argo CD syncs ${names} although left out, because auto-sync is on. ${AUTO_SYNC_FIX}`,
    ),
  ];
}

interface Use {
  wave: Wave;
  member: Member;
  stream: Stream;
}

/** One warning per repository or chart that a later wave takes at a revision that no earlier wave tracks. */
export function branchWarnings(waves: readonly Wave[]): Diagnostic[] {
  const seen = new Set<string>();
  const firstUses = new Map<string, Use>();
  const splits = new Map<string, [Use, Use]>();
  for (const wave of waves) {
    for (const { member } of wave.placements) {
      for (const stream of member.streams) {
        if (seen.has(stream.key)) continue;
        seen.add(stream.key);
        const origin = streamOf({ repoURL: stream.repoURL, chart: stream.chart }).key;
        const use = { wave, member, stream };
        const first = firstUses.get(origin) ?? use;
        firstUses.set(origin, first);
        if (first.wave !== wave && !splits.has(origin)) splits.set(origin, [first, use]);
      }
    }
  }
  const tracks = ({ wave, member, stream }: Use): string =>
    `${member.name} (${wave.name}) tracks ${quoted(stream.targetRevision)}`;
  return describeSome([...splits.values()], ([first, later]) => ({
    severity: 'warning',
    code: 'different-branches',
    message:
      `Waves track different revisions of ${quoted(first.stream.chart ?? first.stream.repoURL)}: ${tracks(first)} ` +
      `and ${tracks(later)}, so the earlier wave does not prove what the later one gets. ` +
      'If it should, give them the same targetRevision.',
    applications: [first.member.name, later.member.name],
  }));
}
