import { SET_NAME, type SimulatedFleet } from '../../../support/fleet-manifest';
import type { SetsHistory } from './draw';

/** Writes a history's drawn sets as fleets. */

/** Not in order, so that the order of the names is not that of the dependencies. */
export const SETS = [SET_NAME, 'web', 'db', 'mesh'];

export function namesIn(set: string): string[] {
  return ['m', 'c', 'x', 'a', 'r'].map((letter) => `${set}-${letter}`);
}

export function fleetsOf(history: SetsHistory): SimulatedFleet[] {
  const { sets, settings, policy, isCounted, healthy } = history;
  const dependencies = sets.map(({ dependsOn, group }, place) => {
    const places = place === 0 ? [] : dependsOn.map((other) => place - 1 - (other % place));
    return [...new Set(places)].filter((other) => group === undefined || sets[other].group !== group);
  });
  return sets.map(({ weights, size, style, sources, prune, group, syncedBy, isSilent, isPerLabel }, place) => {
    const names = namesIn(SETS[place]);
    const isFree = !group && dependencies[place].length === 0 && dependencies.flat().includes(place);
    const count = sets.filter((other) => other.group === group).length;
    const { selfHeal, ...shared } = policy;
    const isCanary = style === 'canary' && weights.length > 1;
    const entryFor = (other: number) => (isPerLabel ? { set: SETS[other], per: { label: 'env' } } : SETS[other]);
    const labels = Object.fromEntries(names.map((name, index) => [name, { env: index % 2 ? 'prod' : 'dev' }]));
    return {
      ...(sets.some((each) => each.isPerLabel) && { labels }),
      waves: weights.map((_, wave) => names.splice(0, wave === 0 ? size : 1)),
      weights,
      ...(isCanary && { rules: [{ maxTargets: 1 }, {}] }),
      style: style === 'canary' ? 'matches' : style,
      sources,
      parameter: 'p0',
      settings: weights.map((weight) => (isSilent ? {} : settings[weight - 1])),
      policy: {
        ...(!isSilent && shared),
        timeout: healthy ? '1h' : '3m',
        prune,
        selfHeal,
        group: group && isCounted && !isSilent ? { name: group, sets: count } : group,
        dependsOn: dependencies[place].length > 0 ? dependencies[place].map(entryFor) : undefined,
      },
      ...(isFree && syncedBy !== 'backend' && { managed: false }),
      // Nobody here ends an operation of Argo CD's that hangs.
      ...(isFree && syncedBy === 'Argo CD' && healthy && { syncPolicy: { automated: { selfHeal: true } } }),
    };
  });
}
