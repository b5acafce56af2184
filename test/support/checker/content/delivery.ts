import type { Source } from '../../../../server/argocd/objects';
import type { Command } from '../../../../server/contract/commands';
import type { Manifests } from '../../../../server/demo/render';
import type { SimulatedFleet } from '../../fleet-manifest';
import { isOptedIn } from '../declared';
import type { Sent } from '../guarantee';
import type { History } from '../history';

/** No history holds a watch for longer. */
export const LONGEST_WATCH_LAG = 45_000;

/** What a sync brings, and since when Git and the template have offered just that. */
export interface Delivery extends Sent {
  sources: Source[];
  manifests: Manifests;
  isChange: boolean;
  since: number;
  history: History;
}

/** Undefined where that takes a cap, a label or the backend's parser to tell. */
export function listsOf(fleet: SimulatedFleet): string[][] | undefined {
  if (fleet.annotations || !isOptedIn(fleet) || fleet.applicationsSync || fleet.sources === 'hydrated')
    return undefined;
  if (!fleet.rules) return fleet.waves;
  const isByName = fleet.rules.every(({ applications, ...rest }) => applications && Object.keys(rest).length === 0);
  return isByName ? fleet.rules.map(({ applications }) => applications) : undefined;
}

export function indexIn(fleet: SimulatedFleet, name: string): number | undefined {
  return listsOf(fleet)?.findIndex((names) => names.includes(name));
}

export function wasAsked(
  { people }: History,
  since: number,
  isMeant: (command: Command & { accept?: string; wave?: number; application?: string }) => boolean,
) {
  return people.log.some(({ command, at }) => at >= since && isMeant(command));
}
