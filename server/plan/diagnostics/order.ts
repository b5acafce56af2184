import type { Member } from '../../argocd/application/member';
import { streamOf, type Stream } from '../../argocd/sources';
import type { Diagnostic } from '../../config/config';
import { describeSome, quoted } from '../../config/diagnostics';
import type { Wave } from '../placement/plan';

/** For a set whose `strategy.type` is RollingSync. */
export function rollingSyncDiagnostic(): Diagnostic {
  const message =
    'This set is only observed: its strategy.type is RollingSync, so Argo CD orders its syncs. To have these waves ' +
    'carried out, remove spec.strategy.';
  return { severity: 'warning', code: 'rolling-sync', message };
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
