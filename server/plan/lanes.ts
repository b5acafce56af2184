import { fingerprint } from '../argocd/fingerprint';
import { shortName } from '../argocd/identity';
import type { Member } from '../argocd/application/member';
import { clustersOf, type Clusters } from '../argocd/clusters';
import { append } from '../common/lists';
import type { Per } from '../config/config';
import { labelOf } from '../config/labels';

/** The only lane of a scope that is not split, and the one that Applications without the label share. */
export const DEFAULT_LANE = '';

export const MOST_LANES = 1000;

const IN_CLUSTER_ONLY = clustersOf([]);
const PLAIN_NAME = /^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/;
const LONGEST_SCOPE = 120;

export function laneOf({ labels, destination }: Member, by: Per, clusters: Clusters = IN_CLUSTER_ONLY): string {
  if (by !== 'cluster') return labelOf(labels, by.label) ?? DEFAULT_LANE;
  const server = destination.server?.replace(/\/+$/, '');
  return clusters(destination)?.name || destination.name || server || DEFAULT_LANE;
}

export function splitIntoLanes(members: readonly Member[], by: Per, clusters?: Clusters): Map<string, Member[]> {
  const lanes = new Map<string, Member[]>();
  for (const member of members) append(lanes, laneOf(member, by, clusters), member);
  return lanes;
}

/** The name of a lane's WaveLane, which those of its rollouts begin with. It is stored. */
export function laneObjectName(scope: string, lane = DEFAULT_LANE): string {
  if (lane === DEFAULT_LANE) return scope;
  const words = lane.toLowerCase().match(/[a-z0-9]+/g) ?? [];
  const name = PLAIN_NAME.test(lane) ? lane : `${words.join('-').slice(0, 40)}-${fingerprint(lane)}`.replace(/^-/, '');
  return `${shortName(scope, LONGEST_SCOPE)}.${name}.lane`;
}
