import { isDeepStrictEqual } from 'node:util';
import type { Config } from '../config/config';
import { DEFAULT_TIMEOUT } from '../plan/placement/settings';
import { ANNOTATIONS, KEYS } from './annotations';
import { autoSyncWarnings } from './auto-sync';
import { retryWarnings } from './retries';
import { about, type Located, type LocatedFinding, type Source } from './source';
import { warning, type Finding } from './translation';

interface Terms {
  prepare: boolean;
  /** The set had rules already. */
  keepsOwn: boolean;
  /** What the source stands for. */
  translated: Config;
  /** What the set will have. */
  config: Config;
}

/** What the user should know before applying a converted set. */
export function changeOverFindings(set: Located, source: Source, terms: Terms): LocatedFinding[] {
  const { rules, policy } = terms.config;
  const isSettled = ({ code }: Finding): boolean =>
    (code === 'prune-off' && (terms.keepsOwn || policy.prune === true)) ||
    (code === 'deletion-order' && policy.deletion !== 'reverse') ||
    (code === 'self-heal' && policy.selfHeal !== undefined);
  const differences = source.translation.findings.filter((finding) => !isSettled(finding));
  const timeout = Math.min(...rules.map((rule) => rule.timeout ?? policy.timeout ?? DEFAULT_TIMEOUT));
  return [
    ...about(source.holder, [...differences, ...stepWarnings(source, terms.prepare)]),
    ...about(set, [
      ...ownWarnings(source, terms),
      ...autoSyncWarnings(set.value),
      ...retryWarnings(set.value, timeout),
    ]),
  ];
}

function stepWarnings({ kind, path }: Source, prepare: boolean): Finding[] {
  const text = 'Delete the live ProgressiveSync before you apply the set, or both will sync its Applications.';
  return kind === 'ProgressiveSync' && !prepare ? [warning('two-controllers', path, text)] : [];
}

function ownWarnings({ kind }: Source, { prepare, translated, config }: Terms): Finding[] {
  const findings: Finding[] = [];
  // Whether RollingSync prunes follows from the template, so there it is nothing to compare with.
  const gistOf = ({ rules, policy }: Config): unknown => [
    policy.unmatched,
    kind === 'ProgressiveSync' && policy.prune,
    rules.map(({ weight, matches, requirements, clusters, maxTargets, maxParallel, approval }) => {
      return [weight, matches, requirements, clusters, maxTargets, maxParallel, approval];
    }),
  ];
  if (!isDeepStrictEqual(gistOf(config), gistOf(translated))) {
    const text = `The set's own annotations are kept, and they do not do what ${kind} does. To have them written anew, remove them.`;
    findings.push(warning('annotations-kept', ANNOTATIONS, text));
  }
  if (translated.policy.deletion === 'reverse' && config.policy.deletion !== 'reverse') {
    const text = 'Deletions lose their order, because the set\'s own policy is kept. Give it "deletion: reverse".';
    findings.push(warning('deletion-order', ANNOTATIONS, text));
  }
  if (!prepare && config.policy.mode === 'observe') {
    const text = "The set's own policy has mode: observe, so nothing will sync it. Remove that line.";
    findings.push(warning('only-observed', [...ANNOTATIONS, KEYS.policy], text));
  }
  return findings;
}
