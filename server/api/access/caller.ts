import { excerpt } from '../../common/text';
import type { Policy } from './policy';

export const USER_ID_HEADER = 'Argocd-User-Id';
export const USERNAME_HEADER = 'Argocd-Username';
export const GROUPS_HEADER = 'Argocd-User-Groups';

const LONGEST_NAME = 128;

export interface Caller {
  /** The subject of the policy's lines. */
  id: string;
  /** For the record of who did what. */
  name: string;
  /** Joined with commas, as Argo CD sends them. Undefined if the header cannot be believed. */
  groups?: string;
}

/** A client can have Argo CD's proxy drop any header, and can supply one that Argo CD has no value for. */
export function identify(
  valuesOf: (header: string) => readonly string[],
  { believesGroups }: Pick<Policy, 'believesGroups'>,
): Caller | { refused: string } {
  const headers = [USER_ID_HEADER, USERNAME_HEADER, GROUPS_HEADER];
  const repeated = headers.find((header) => valuesOf(header).length > 1);
  if (repeated) return { refused: `The ${repeated} header is repeated, and Argo CD sends it once.` };

  const [id, username, groups] = headers.map((header) => valuesOf(header)[0]);
  if (!id) {
    return {
      refused: `The ${USER_ID_HEADER} header is missing. Argo CD sends it from version 3.2, unless its authentication is disabled.`,
    };
  }
  if (believesGroups && !groups) {
    return { refused: `The ${GROUPS_HEADER} header is missing, though Argo CD always sends it while scopes has iss.` };
  }
  // Whenever Argo CD sets the id it sets the name too, so a name that arrives is never the client's.
  return { id, name: excerpt(username || id, LONGEST_NAME), groups: believesGroups ? groups : undefined };
}

/** A group's own name may hold commas, as an LDAP name does, so any run of the header's parts counts as a group. */
export function isInGroup({ groups }: Caller, group: string): boolean {
  return groups !== undefined && `,${groups},`.includes(`,${group},`);
}
